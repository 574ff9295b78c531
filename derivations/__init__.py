"""The chapters, and the code that keeps them true.

The Markdown files are the only source. README.md is the way in for a reader; for a maintainer:

    proofs/         reads each displayed equation out of the chapters and proves it with SymPy
    experiments/    the numbers, tables and figures, one module for each chapter
    site/           `logitproof study`
    refresh.py      `python -m logitproof.derivations.refresh` rewrites what the chapters quote
"""

from pathlib import Path

FOLDER = Path(__file__).parent
CHAPTERS = sorted(FOLDER.glob("[0-9][0-9]-*.md"))
PAGES = [FOLDER / "README.md", *CHAPTERS, FOLDER / "glossary.md"]
