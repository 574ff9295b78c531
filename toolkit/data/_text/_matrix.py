"""X, put together with one copy of the numbers.

Plain numbers go straight from Arrow to the rows of X that they are likely to end in. That is a
guess until the other columns are encoded, and a wrong one costs only a second copy.
"""

from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate
from typing import Any

import numpy as np
import pyarrow as pa

from ..._types import Array
from .._dataset import Column, check_size

FEW = 12  # A column with more texts than this is guessed to hold dates or numbers, in one row.


class Matrix:
    """Room for X, in which the plain numbers already stand, with NaN where one is missing."""

    def __init__(self, texts: Sequence[int | None], numbers: Any) -> None:
        """`texts` counts each feature's distinct cells, and is None for those in `numbers`."""
        self._heights = [count - 1 if count and count <= FEW else 1 for count in texts]
        starts = accumulate(self._heights, initial=0)
        rows = [start for start, count in zip(starts, texts, strict=False) if count is None]
        self._X = X = np.empty((sum(self._heights), numbers.num_rows))
        self.numbers = [X[row] for row in rows]

        def copy(batch: Any, start: int) -> None:
            tensor = batch.to_tensor(null_to_nan=True, row_major=False)
            X[rows, start : start + len(batch)] = np.asarray(tensor).T

        batches = [batch for batch in numbers.to_batches() if rows and len(batch)]
        with ThreadPoolExecutor(pa.cpu_count()) as pool:
            each = pool.map if len(batches) > 4 else map
            list(each(copy, batches, accumulate(map(len, batches), initial=0)))

    def of(self, encoded: dict[Column, Any], m: int) -> Array:
        """X, with a row for each column of numbers, and one for each indicator of a category."""
        if not (names := [name for column in encoded for name in column.feature_names]):
            raise ValueError("every feature column is constant; there is nothing to learn from")
        if twice := [name for name, count in Counter(names).items() if count > 1]:
            raise ValueError(
                f"a column and a category's indicator are both {twice[0]!r}; rename one"
            )
        check_size(len(names), m)
        heights = [len(column.feature_names) for column in encoded]
        as_guessed = heights == self._heights and m == self._X.shape[1]
        rows = iter(X := self._X if as_guessed else np.empty((len(names), m)))
        for column, values in encoded.items():
            if column.kind != "category":
                next(rows)[:] = values  # NumPy skips a copy onto itself.
            for place in range(1, len(column.categories)):
                np.equal(values, place, out=next(rows))
        return X
