"""The `logitproof` command.

Each subcommand is a module here with `add_arguments(parser)` and `run(args) -> exit status`, and
only the chosen one is imported. Bad input, or a lack of memory or disk, gives one message and
exit status 2.
"""

import argparse
import errno
import sys
from collections.abc import Sequence
from importlib import import_module

from ._streams import lasting_streams

COMMANDS = {
    "verify": "prove the hand-derived gradient against JAX, on generated or real data",
    "train": "fit a logistic regression to a data file",
    "predict": "apply a saved model to a data file",
    "check": "say what is wrong with a learner's own logistic regression",
    "prove": "check each step of your own derivation, in Markdown, LaTeX or a notebook",
    "study": "build the chapters of the derivation as an offline site",
    "vectors": "write test vectors for a port to another language, or judge its answers",
    "examples": "copy out the sample files that the documentation uses; none is replaced",
}


def _parser(argv: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="logitproof",
        description="Logistic regression derived by hand and proven against JAX.",
        epilog="Exit status: 0 all is well; 1 a claim or check failed, or no fit was reached; "
        "2 bad usage or input.",
    )
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(
            name, help=summary, description=f"{summary[0].upper()}{summary[1:]}."
        )
        if name in argv[:1]:
            module = import_module(f".{name}", __name__)
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    argv = sys.argv[1:] if argv is None else argv
    with lasting_streams():
        try:
            args = _parser(argv).parse_args(argv)
            status: int = args.run(args)
            sys.stdout.flush()
        except (ValueError, OSError, MemoryError) as error:
            print(f"logitproof {argv[0]}: {_message(error)}", file=sys.stderr)
            return 2
        except KeyboardInterrupt:
            return 130
    return status


def _message(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "out of memory; close other programs, or use fewer rows or columns"
    if isinstance(error, OSError) and error.strerror:
        remedy = "; free some, or write somewhere else" * (error.errno == errno.ENOSPC)
        return f"{error.filename}: " * bool(error.filename) + error.strerror + remedy
    return str(error)
