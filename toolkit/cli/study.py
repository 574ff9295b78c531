"""`logitproof study`: build the chapters as an offline site, and say what to open."""

import argparse
from pathlib import Path

from ._output import progress


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out",
        type=Path,
        default="logitproof-study",
        metavar="DIR",
        help="the folder for the site; your own files in it are left alone (default: %(default)s)",
    )


def run(args: argparse.Namespace) -> int:
    from logitproof.derivations import CHAPTERS, PAGES
    from logitproof.derivations.site import build

    with progress(len(PAGES), "page") as advance:
        index = build(args.out, advance)
    print(f"Built {len(CHAPTERS)} chapters and a glossary. Open this in a browser:")
    print(index.resolve().as_uri())
    return 0
