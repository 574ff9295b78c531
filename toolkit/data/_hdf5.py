"""HDF5: read X and Y whole, or a block of samples at a time."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from . import _labels
from ._dataset import (
    Array,
    Column,
    Dataset,
    Request,
    Schema,
    check_size,
    listing,
    numbered,
    quoted,
    spans,
)
from ._hdf5_names import choose, name_of
from ._load import naming

STREAM_ABOVE = 2**24  # Entries of X: 128 MiB. Anything smaller is faster in memory.
MAX_FEATURES = 2**22


def load_hdf5(path: Path, request: Request, stream: bool) -> Dataset:
    """The file's samples, left on disk if `stream` is set and they are large."""
    with _reading(path), ExitStack() as stack:
        if request.categorical:
            raise ValueError("--categorical is for text files; store indicators in HDF5")
        # The cache holds a band of compressed chunks, so that a pass unpacks each only once.
        file = stack.enter_context(h5py.File(path, "r", rdcc_nbytes=2**26))
        X_sets, Y_set = choose(file, request)
        parts = _orient(X_sets, Y_set, request.like)
        n, m = sum(part.n for part in parts), parts[0].m
        if n > MAX_FEATURES:
            raise ValueError(f"{n:,} features are over the limit of {MAX_FEATURES:,}; use fewer")
        if not stream:
            check_size(n, m)
        if request.like:
            _check_alike(parts, request.like)
        Y, classes = (np.empty(0), ()) if Y_set is None else _targets(Y_set, request)
        schema = request.like or _schema(parts, "" if Y_set is None else name_of(Y_set), classes)
        if stream and n * m > STREAM_ABOVE:
            stack.pop_all()  # The file closes when its last dataset is dropped.
            return Dataset(_reading(path)(lambda a, b: _read(parts, a, b)), Y, m, schema)
        return Dataset(_read(parts, 0, m), Y.astype(np.float64), m, schema)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    with naming(path):
        try:
            yield
        except (OSError, KeyError, RuntimeError, TypeError, UnicodeError) as error:
            raise ValueError(
                f"cannot be read as HDF5; if it is damaged or cut short, copy it again ({error})"
            ) from None


@dataclass(frozen=True)
class _Part:
    """One dataset of features."""

    dataset: h5py.Dataset
    transposed: bool  # Stored as (n, m), as the notation has it, and not with samples as rows.

    @property
    def m(self) -> int:
        return int(self.dataset.shape[self.transposed])

    @property
    def n(self) -> int:
        return int(self.dataset.size // self.m)

    @property
    def picture(self) -> tuple[int, ...]:
        is_picture = self.dataset.dtype == np.uint8 and self.dataset.ndim > 2
        return self.dataset.shape[1:] if is_picture else ()

    def read(self, start: int, stop: int) -> Array:
        """These samples as rows, flattened."""
        stored = self.dataset[:, start:stop].T if self.transposed else self.dataset[start:stop]
        rows: Array = stored.reshape(len(stored), -1)
        if self.picture:
            return rows / 255
        _check_finite(rows, self.dataset, start)
        return rows.astype(np.float64, copy=False)


def _read(parts: Sequence[_Part], start: int, stop: int) -> Array:
    blocks = [part.read(start, stop) for part in parts]
    return (blocks[0] if len(blocks) == 1 else np.hstack(blocks)).T


def _orient(
    features: Sequence[h5py.Dataset], target: h5py.Dataset | None, like: Schema | None
) -> list[_Part]:
    """Find each dataset's axis of samples, from the number of labels or else of features."""
    parts = []
    for dataset in features:
        name, shape = quoted(name_of(dataset)), dataset.shape
        if dataset.dtype.kind not in "fiub":
            raise ValueError(f"dataset {name} does not hold real numbers; save the table as CSV")
        if len(shape) != 2:
            transposed = False
        elif target is None:
            transposed = bool(like and shape[0] == len(like.columns) != shape[1])
        elif target.shape == (1, shape[0]) == (1, shape[1]) != (1, 1):
            raise ValueError(
                f"dataset {name} is square and the labels are a row, so its samples could be rows "
                "or columns; store them as rows, with labels of shape (m,)"
            )
        else:
            transposed = shape[1] == target.size != shape[0]
        parts.append(_Part(dataset, transposed))
    counts = [(part.dataset, part.m) for part in parts]
    counts += [] if target is None else [(target, target.size)]
    if len({count for _, count in counts}) > 1:
        shapes = listing([f"{quoted(name_of(d))} is {d.shape}" for d, _ in counts], quote=False)
        raise ValueError(f"each sample needs one row of features and one label, but {shapes}")
    return parts


def _schema(parts: Sequence[_Part], target: str, classes: tuple[str, ...]) -> Schema:
    first = parts[0]
    if len(parts) > 1:
        if any(part.picture for part in parts):
            raise ValueError("pictures cannot be joined to other features; name one dataset")
        names = [name for part in parts for name in _entries(name_of(part.dataset), part)]
    elif first.picture:
        names = _entries("pixel", first)
    else:
        names = [name_of(first.dataset)] if first.dataset.ndim == 1 else list(numbered(first.n))
    datasets = tuple(name_of(part.dataset) for part in parts)
    return Schema(tuple(map(Column, names)), target, classes, (), "", datasets, first.picture)


def _entries(stem: str, part: _Part) -> list[str]:
    shape = (part.n,) if part.transposed else part.dataset.shape[1:]
    return [f"{stem}[{','.join(map(str, i))}]" if i else stem for i in np.ndindex(shape)]


def _check_alike(parts: Sequence[_Part], like: Schema) -> None:
    def describe(n: int, picture: tuple[int, ...]) -> str:
        return f"uint8 pictures of shape {picture}" if picture else f"{n:,} plain features"

    if any(column.kind == "category" for column in like.columns):
        raise ValueError("the training data has text columns; give this data as a text file too")
    found = describe(sum(part.n for part in parts), parts[0].picture)
    wanted = describe(len(like.columns), like.picture)
    if found != wanted:
        raise ValueError(f"it has {found}, but the training data has {wanted}; store both alike")


def _targets(dataset: h5py.Dataset, request: Request) -> tuple[NDArray[Any], tuple[str, ...]]:
    """Y, at one byte a sample, and its two labels; or real targets as they are."""
    name, like = name_of(dataset), request.like
    words = h5py.check_string_dtype(dataset.dtype) is not None
    if not (words or dataset.dtype.kind in "fiub") or dataset.size != max(dataset.shape):
        raise ValueError(f"dataset {quoted(name)} must hold one number or word for each sample")

    def blocks() -> Iterator[NDArray[Any]]:
        source = dataset.asstr("utf-8") if words else dataset
        for start, stop in spans(0, dataset.size):
            block = source[tuple(slice(start, stop) if k > 1 else slice(1) for k in dataset.shape)]
            _check_finite(block.reshape(-1, 1), dataset, start)
            yield block.ravel()

    def spelled(values: NDArray[Any]) -> list[str]:
        return [str(v if words else int(v) if v == math.floor(v) else v) for v in values.tolist()]

    if not words and (not like.classes if like else request.target_kind == "number"):
        return np.concatenate(list(blocks())), ()
    if like:
        classes = like.classes
    else:
        counts: Counter[str] = Counter()
        for block in blocks():
            values, times = np.unique(block, return_counts=True)
            counts.update(dict(zip(spelled(values), times.tolist(), strict=True)))
            if len(counts) > 1000:  # Plainly not two labels.
                break
        classes = _labels.two_classes(counts, name)
    Y = []
    for block in blocks():
        values = np.unique(block)
        codes = _labels.positions(spelled(values), classes)
        if -1 in codes:
            raise ValueError(_labels.unknown_label(spelled(values)[codes.index(-1)], classes))
        Y.append(np.isin(block, values[np.array(codes) == 1]))
    return np.concatenate(Y), classes


def _check_finite(rows: NDArray[Any], dataset: h5py.Dataset, start: int) -> None:
    if rows.dtype.kind == "f" and not np.isfinite(rows).all():
        row, column = np.argwhere(~np.isfinite(rows))[0]
        raise ValueError(
            f"dataset {quoted(name_of(dataset))} has a missing or infinite value "
            f"({rows[row, column]}) in row {start + row + 1}, column {column + 1}, counting "
            "from 1; fill it in or remove the sample"
        )
