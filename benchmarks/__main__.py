"""Run the benchmarks: `python -m benchmarks` for all of them, or name the ones you want."""

import argparse
from importlib import import_module
from pathlib import Path

NAMES = sorted(
    path.stem
    for path in Path(__file__).parent.glob("[!_]*.py")
    if "\ndef main(" in path.read_text(encoding="utf-8")
)

if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(NAMES))
    names = parser.parse_args().names or NAMES
    if unknown := set(names) - set(NAMES):
        parser.error(f"no benchmark named {', '.join(unknown)}; choose from {', '.join(NAMES)}")
    for name in names:
        print(f"\n## {name}\n", flush=True)
        import_module(f"benchmarks.{name}").main()
