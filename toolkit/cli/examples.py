"""`logitproof examples`: copy out the files that the documentation's examples use."""

import argparse
from importlib import resources
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", type=Path, default="examples", metavar="DIR", help="default: %(default)s")


def run(args: argparse.Namespace) -> int:
    files = [file for file in resources.files("logitproof.examples").iterdir() if file.is_file()]
    args.out.mkdir(parents=True, exist_ok=True)
    for file in sorted(files, key=lambda file: file.name):
        try:
            with (args.out / file.name).open("xb") as copy:
                copy.write(file.read_bytes())
            print(f"Wrote {args.out / file.name}")
        except FileExistsError:
            print(f"Left {args.out / file.name} as it is")
    return 0
