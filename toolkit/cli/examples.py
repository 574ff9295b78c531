"""`logitproof examples`: copy out the files that the documentation's examples use."""

import argparse
from importlib import import_module
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", type=Path, default="examples", metavar="DIR", help="default: %(default)s")


def run(args: argparse.Namespace) -> int:
    (folder,) = import_module("logitproof.examples").__path__
    args.out.mkdir(parents=True, exist_ok=True)
    for file in sorted(Path(folder).glob("[!_.]*.*")):
        try:
            with (args.out / file.name).open("xb") as copy:
                copy.write(file.read_bytes())
            print(f"Wrote {args.out / file.name}")
        except FileExistsError:
            print(f"Left {args.out / file.name} as it is")
    return 0
