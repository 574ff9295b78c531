"""The chapters as a site: one self-contained HTML file for each page.

The text is the committed Markdown. The proofs are run and the figures are drawn as it is built.
"""

import hashlib
from collections.abc import Callable
from pathlib import Path

from .. import PAGES

__all__ = ["build"]


def build(folder: Path, on_page: Callable[[], object] = lambda: None) -> Path:
    """Write the site into `folder` and return its first page. Only its own pages are replaced."""
    from ._pages import file_name, render

    targets = {page: folder / file_name(page) for page in PAGES}
    if folder.exists() and not folder.is_dir():
        raise ValueError(f"{folder} is a file; choose a folder for the site")
    for target in targets.values():
        if target.is_symlink() or (target.exists() and not _is_sealed(target.read_bytes())):
            raise ValueError(
                f"{target} is not a page as this command wrote it, and would be lost; "
                "move it, or choose another folder"
            )
    folder.mkdir(parents=True, exist_ok=True)
    for page, target in targets.items():
        html = render(page).encode()
        target.write_bytes(html + _seal(html))
        on_page()
    return targets[PAGES[0]]


def _seal(html: bytes) -> bytes:
    """A last line that tells our pages from anyone else's, and from ours once edited."""
    return f"<!-- logitproof study {hashlib.sha256(html).hexdigest()} -->\n".encode()


def _is_sealed(content: bytes) -> bool:
    html = content[: -len(_seal(b""))]
    return content == html + _seal(html)
