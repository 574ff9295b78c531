"""Find the numbers inside whatever a function returns or keeps: tuples, dicts, objects, tensors."""

from collections.abc import Hashable, Iterator, MutableMapping
from contextlib import suppress
from numbers import Real
from types import FunctionType, ModuleType, NoneType
from typing import Any

import numpy as np

from ..._types import Array

Path = tuple[Hashable, ...]
Leaves = dict[Path, Array]

MAX_DEPTH, MAX_ITEMS, MAX_NUMBERS = 4, 64, 10_000
OPAQUE = (str, type, FunctionType, ModuleType, NoneType)


class Count(int):
    """A size that the check has made up, because it comes from the script's data."""


class Unset:
    """A value that only the script would have set. Its shape is made up."""

    shape = (Count(2), Count(2))

    def __len__(self) -> int:
        return 2


UNSET = Unset()


def leaves(value: Any, path: Path = ()) -> Iterator[tuple[Path, Array]]:
    """Each array or number within `value`, copied as flat float64, by its path."""
    if type(value) in (float, np.float64) or (type(value) is np.ndarray and value.dtype == float):
        if np.size(value) <= MAX_NUMBERS:
            yield path, np.array(value).ravel()
    elif value is not UNSET and not isinstance(value, OPAQUE):
        if (array := _numbers(value)) is not None:
            yield path, array.ravel()
        if len(path) <= MAX_DEPTH and (array is None or isinstance(value, tuple)):
            for key, part in _parts(value):
                yield from leaves(part, (*path, key))


def _numbers(value: Any) -> Array | None:
    with suppress(ValueError, TypeError, OverflowError, RuntimeError):
        if isinstance(value, (list, tuple)) and 0 < len(value) <= MAX_NUMBERS:
            if all(isinstance(x, Real) or getattr(x, "size", 0) == 1 for x in value):
                return np.array([np.asarray(item).item() for item in value], dtype=float)
            if isinstance(value, list):  # It may hold itself.
                return np.array(value, dtype=float, ndmax=MAX_DEPTH)
        if hasattr(value, "__array__") or isinstance(value, Real):
            array = np.asarray(value.detach() if hasattr(type(value), "detach") else value)
            return array.astype(float) if array.dtype.kind in "fiubO" else None
    return None


def _mapping(value: Any) -> MutableMapping[Any, Any]:
    if hasattr(type(value), "named_parameters"):
        return dict(value.named_parameters())
    is_optimiser = hasattr(type(value), "add_param_group")  # It repeats its module's parameters.
    own = {} if is_optimiser else getattr(value, "__dict__", {})
    return value if isinstance(value, dict) else own


def _parts(value: Any) -> list[tuple[Hashable, Any]]:
    if isinstance(value, (list, tuple)):
        return list(zip(getattr(value, "_fields", range(MAX_ITEMS)), value, strict=False))
    return list(_mapping(value).items())[:MAX_ITEMS]


def overwrite(value: Any, path: Path, numbers: Array) -> Any:
    """`value` with the leaf at `path` set to `numbers`. Where it can, it writes in place."""
    if path:
        key: Any = path[0]
        if isinstance(value, tuple):
            return tuple(overwrite(list(value), path, numbers))
        holder = value if isinstance(value, list) else _mapping(value)
        holder[key] = overwrite(holder[key], path[1:], numbers)
        return value
    if isinstance(value, Real):
        return numbers.item()
    numbers = numbers.reshape(np.shape(value)).copy()
    if isinstance(value, np.ndarray):
        value = value.astype(float, copy=not value.flags.writeable)
        value[...] = numbers
    elif hasattr(value, "copy_"):
        value.data.copy_(value.new_tensor(numbers))
    elif isinstance(value, (list, tuple)):
        return type(value)(numbers if isinstance(value[0], np.ndarray) else numbers.tolist())
    else:
        return value * 0 + numbers
    return value


def changes(before: Leaves, after: Leaves) -> Leaves:
    """The leaves that are new or different."""
    return {p: x for p, x in after.items() if p not in before or x.tobytes() != before[p].tobytes()}


def name_in(path: Path) -> str:
    """The innermost name on a path."""
    return next((key for key in reversed(path) if isinstance(key, str)), "")
