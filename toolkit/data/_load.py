"""The one way in for data files."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Literal

from ._dataset import Dataset, Request, Schema

Names = str | int | Sequence[str | int]

_HDF5_SIGNATURE = b"\x89HDF\r\n\x1a\n"


def load(
    path: str | PathLike[str],
    *,
    target: str | int | None = None,
    features: Names | None = None,
    ignore: Names = (),
    categorical: Names = (),
    like: Dataset | Schema | None = None,
    target_kind: Literal["classes", "number", "none"] = "classes",
    stream: bool = False,
    encoding: str | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
) -> Dataset:
    """Read delimited text or HDF5, with samples as rows, into `X` (n, m) and `Y` (m,).

    target, features, ignore: columns or HDF5 datasets, by name; or columns by number from 1.
        The target defaults to the last column, and the features to all the others.
    categorical: columns whose cells are categories exactly as written, even if they are numbers.
    like: the training data. A test file takes its columns, categories and classes from there.
    target_kind: "number" allows any real target, for linear regression; "none" reads no target.
    stream: leave a large HDF5 file on disk, to be read in blocks.
    encoding, delimiter, decimal, header: say how a text file is written, where that is not clear.

    A file that cannot be read beyond doubt raises a ValueError that names the cause.
    """
    path = Path(path)
    if not isinstance(header, bool | None):  # To pandas, header=0 means that there is one.
        raise ValueError(f"header must be True, False or None, not {header!r}")
    request = Request(
        None if target is None else str(target),
        None if features is None else _names(features),
        _names(ignore),
        _names(categorical),
        like.schema if isinstance(like, Dataset) else like,
        target_kind,
    )
    if _is_hdf5(path):  # Each reader imports its own libraries, and a command needs only one.
        from ._hdf5 import load_hdf5

        return load_hdf5(path, request, stream)
    from ._text import load_text

    with naming(path):
        return load_text(path, request, encoding, delimiter, decimal, header)


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Begin each complaint with the file that it is about."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def _names(names: Names) -> list[str]:
    return [str(name) for name in ([names] if isinstance(names, str | int) else names)]


def _is_hdf5(path: Path) -> bool:
    if not path.is_file():  # A pipe can be read only once.
        return False
    with path.open("rb") as file:
        start = file.read(520)  # MATLAB puts 512 bytes of its own first.
    return path.suffix.lower() in (".h5", ".hdf5") or _HDF5_SIGNATURE in (start[:8], start[512:])
