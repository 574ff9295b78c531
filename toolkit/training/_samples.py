"""One view of the training data, whether it is in memory or streamed."""

import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, Literal, Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from logitproof._types import Array
from logitproof.manual import _validation as valid

from ._scaling import Scaling

Indices = NDArray[np.intp]
Stored = tuple[NDArray[Any], NDArray[Any]]  # X and Y, in whatever type they came.

CHUNK_ENTRIES = 4_000_000  # 32 MB of float64: the most that is read or copied at once.
BLOCK_ENTRIES = 1_000_000  # A block that gave its logits is still in cache to give its gradient.
MIN_BLOCK, MAX_BLOCK = 512, 10_000  # Samples. Their logits and slopes must stay in cache too.
RUNS = 64  # A shuffled chunk is gathered from this many places, in case the file is sorted.


@runtime_checkable
class Source(Protocol):
    """Data that need not fit in memory."""

    @property
    def shape(self) -> tuple[int, int]:
        """(n features, m samples)."""

    def read(self, start: int, stop: int) -> Stored:
        """The k samples from `start` up to `stop`: X as (n, k) and Y as (k,)."""


@dataclass(frozen=True)
class Samples:
    """m samples of n features, handed out in pieces: as float64, and rescaled if asked."""

    source: Source | Stored
    n: int
    m: int
    binary: bool = True  # Whether a Source's labels must be 0 or 1.
    features: Indices | None = None  # Those of a Source that are in use, if not all.
    scaling: Scaling | None = None

    @classmethod
    def of(cls, X: ArrayLike | Source, Y: ArrayLike | None, *, binary: bool) -> Samples:
        """Check what a caller passed. The values of X are left to `check_finite`."""
        if not isinstance(X, np.ndarray) and isinstance(X, Source):
            if Y is not None:
                raise ValueError(
                    "X is a Source, which holds its own labels; leave Y out, and pass later "
                    "arguments by name, as in l2=0.1"
                )
            n, m = map(int, X.shape)
            if m == 0:
                raise ValueError("there are no samples; at least one is needed")
            return cls(X, n, m, binary).cached()
        if Y is None:
            raise ValueError("Y is missing; pass one label for each column of X")
        return cls.holding(*_checked(valid.features(X), Y, binary))

    @classmethod
    def holding(cls, X: NDArray[Any], Y: NDArray[Any]) -> Samples:
        """Arrays that need no checking."""
        return cls((X, Y), len(X), len(Y))

    @property
    def chunk(self) -> int:
        """How many samples to hold at once."""
        return max(CHUNK_ENTRIES // (self.n + 8), 1)  # A sample also has a label, a logit, ...

    @property
    def arrays(self) -> Stored | None:
        """All of X and Y, if they are in memory and in these units already."""
        return self.source if isinstance(self.source, tuple) and self.scaling is None else None

    def rescaled(self, scaling: Scaling | None) -> Samples:
        """The same samples in other units."""
        return replace(self, scaling=scaling)

    def only(self, kept: Indices) -> Samples:
        """The same samples with only these features."""
        scaling = self.scaling and Scaling(self.scaling.center[kept], self.scaling.scale[kept])
        features = kept if self.features is None else self.features[kept]
        if isinstance(self.source, tuple):
            return Samples.holding(self.source[0][kept], self.source[1]).rescaled(scaling)
        return replace(self, n=len(kept), features=features, scaling=scaling)

    def cached(self, order: Literal["K", "F"] = "K") -> Samples:
        """Data that fit in one chunk are read, converted and rescaled once and for all."""
        if self.m > self.chunk:
            return self
        X, Y = self.read(0, self.m)
        return Samples.holding(np.asarray(X, order=order), Y)

    def read(self, start: int, stop: int) -> tuple[Array, Array]:
        """The samples from `start` up to `stop`."""
        return self._prepared(*joined([(X, Y) for _, X, Y in self.stored(start, stop)]))

    def chunks(self) -> Iterator[tuple[Array, Array]]:
        """All the samples, in order."""
        return (self.read(start, start + self.chunk) for start in range(0, self.m, self.chunk))

    def labels(self) -> Array:
        """All of Y."""
        return np.concatenate([Y.astype(np.float64) for _, _, Y in self.stored(0, self.m)])

    def scattered(self, count: int) -> tuple[Array, Array]:
        """`count` samples from all over, unevenly spaced to miss no phase of periodic data."""
        if self.m <= count:
            return self.read(0, self.m)
        k, edges = np.arange(count), np.arange(count + 1) * self.m // count
        chosen = edges[:-1] + (k * k * 0.6180339887 % 1 * np.diff(edges)).astype(np.intp)
        parts = []
        for start, X, Y in self.stored(0, self.m):
            inside = chosen[slice(*np.searchsorted(chosen, [start, start + len(Y)]))] - start
            parts.append((picked(X, inside), Y[inside]))
        return self._prepared(*joined(parts))

    def shuffled(self, rng: np.random.Generator, multiple: int) -> Iterator[tuple[Array, Array]]:
        """Every sample once, in random order, in blocks whose sizes are multiples of `multiple`.

        The order depends on the shape and on `rng` alone, so a file and its arrays agree.
        """
        run = max(self.chunk // RUNS // multiple, 1) * multiple
        full = self.m - self.m % run
        starts = [*rng.permutation(range(0, full, run)).tolist(), *range(full, self.m, run)]
        size = -(-block_size(self.n) // multiple) * multiple
        for group in np.array_split(starts, min(-(-self.m // self.chunk), len(starts))):
            if self.arrays and self.arrays[0].flags.f_contiguous:
                X, Y = self.arrays
                order = np.concatenate([np.arange(i, min(i + run, self.m)) for i in group])
            else:
                X, Y = joined([self.read(start, start + run) for start in group.tolist()])
                X, order = np.asfortranarray(X), np.arange(len(Y))
            rng.shuffle(order)
            for part in np.split(order, range(size, len(order), size)):
                yield np.asarray(picked(X, part), np.float64), np.asarray(Y[part], np.float64)

    def map[T](self, work: Callable[[Array, Array, int], T]) -> Iterator[T]:
        """`work(X, Y, index of the first sample)` for each block of samples."""
        size = block_size(self.n)
        for start, X, Y in self.stored(0, self.m):
            for i in range(0, len(Y), size):
                yield work(*self._prepared(X[:, i : i + size], Y[i : i + size]), start + i)

    def sum(self, work: Callable[[Array, Array], tuple[Any, ...]]) -> tuple[Any, ...]:
        """Add up the tuples that `work(X, Y)` returns for each block."""
        if self.m <= MIN_BLOCK and self.arrays:
            return work(*self._prepared(*self.arrays))
        parts = self.map(lambda X, Y, _: work(X, Y))
        return reduce(lambda a, b: tuple(map(operator.add, a, b, strict=True)), parts)

    def check_finite(self) -> None:
        """Name the first NaN or inf in X. It costs a pass, so call it once a result shows one."""
        for start in range(0, self.m, self.chunk):
            X, _ = self.rescaled(None).read(start, start + self.chunk)
            if not np.isfinite(X).all():
                j, i = np.argwhere(~np.isfinite(X))[0]
                raise ValueError(
                    f"X contains NaN or inf, in feature {j} of sample {start + i} "
                    "(counting from 0); fill it in or drop that sample"
                )

    def stored(self, first: int, last: int) -> Iterator[tuple[int, NDArray[Any], NDArray[Any]]]:
        """The samples from `first` up to `last` as they are stored, with each piece's start."""
        if isinstance(self.source, tuple):
            yield first, self.source[0][:, first:last], self.source[1][first:last]
            return
        n, last = int(self.source.shape[0]), min(last, self.m)
        size = replace(self, n=n).chunk
        for start in range(first, last, size):
            stop = min(start + size, last)
            X, Y = self.source.read(start, stop)
            if (X := valid.features(X)).shape != (wanted := (n, stop - start)):
                raise ValueError(f"read({start}, {stop}) gave X of shape {X.shape}, not {wanted}")
            yield start, *_checked(X if self.features is None else X[self.features], Y, self.binary)

    def _prepared(self, X: NDArray[Any], Y: NDArray[Any]) -> tuple[Array, Array]:
        X = X.astype(np.float64, copy=False) if self.scaling is None else self.scaling.features(X)
        return X, Y.astype(np.float64, copy=False)


def block_size(n: int) -> int:
    """How many samples of n features to work on at once."""
    return min(max(BLOCK_ENTRIES // (n + 1), MIN_BLOCK), MAX_BLOCK)


def _checked(X: NDArray[Any], Y: ArrayLike, binary: bool) -> Stored:
    Y = valid.targets(Y, X)
    if binary:
        valid.labels(Y)
    else:
        valid.finite("Y", Y)
    return X, Y


def picked(X: NDArray[Any], indices: Indices) -> NDArray[Any]:
    """X[:, indices], by the quickest way for X's order in memory."""
    if not X.flags.f_contiguous:
        return X[:, indices]
    # JAX need not copy an array that starts at a multiple of 64 bytes.
    room = np.empty(len(indices) * len(X) * X.itemsize + 64, np.uint8)
    rows = np.ndarray((len(indices), len(X)), X.dtype, room, -room.ctypes.data % 64)
    return X.T.take(indices, axis=0, out=rows, mode="clip").T  # The default mode would buffer.


def joined(parts: list[tuple[Any, ...]]) -> tuple[Any, ...]:
    """Pieces of X, Y, ... put end to end."""
    if len(parts) == 1:
        return parts[0]
    return tuple(np.concatenate(pieces, axis=-1) for pieces in zip(*parts, strict=True))
