"""Between the user's nested parameters and one flat float64 vector.

JAX arrays and PyTorch tensors are handled through their own methods, so neither is imported.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Indices = NDArray[np.intp]
Mask = NDArray[np.bool_]

EPS = float(np.finfo(np.float64).eps)
TINY = float(np.finfo(np.float64).tiny)  # Below this, numbers lose digits or are flushed to 0.
_SHORT_EPS = {"float32": 2.0**-23, "float16": 2.0**-10, "bfloat16": 2.0**-7}


def numbers(name: str, value: Any) -> Array:
    """A number, array or tensor as a new float64 array."""
    if hasattr(value, "detach"):
        value = (
            value.detach().cpu().tolist() if value.is_complex() else value.detach().cpu().double()
        )
    elif isinstance(value, list | tuple) and any(hasattr(item, "detach") for item in value):
        value = [numbers(name, item) for item in value]
    try:
        array = np.asarray(value)
        if value is not None and array.dtype.kind not in "cSU":
            return array.astype(np.float64)
    except (TypeError, ValueError):
        pass
    kind = getattr(value, "dtype", type(value).__name__)
    raise ValueError(f"{name} must hold real numbers, not {kind}")


def precision(value: Any) -> float:
    """The relative spacing of the numbers that `value` is stored in."""
    return _SHORT_EPS.get(str(getattr(value, "dtype", "")).removeprefix("torch."), EPS)


@dataclass(frozen=True)
class Block:
    """One array of x0, and the span that it takes in the flat vector."""

    name: str
    shape: tuple[int, ...]
    span: slice

    def entry(self, index: int) -> str:
        """The name of a flat index, such as `w[3, 0]`."""
        place = np.unravel_index(index - self.span.start, self.shape)
        return f"{self.name}[{', '.join(map(str, place))}]" if place else self.name


class Layout:
    """The structure of x0. Blocks follow in the order given, and each is flattened row by row."""

    def __init__(self, x0: Any) -> None:
        self._x0 = x0
        self.blocks: list[Block] = []
        self.rebuild = self._builder(x0, "")
        if not self.blocks or not self.blocks[-1].span.stop:
            raise ValueError("x0 is empty: there is no gradient to check")

    def flatten(self, what: str, tree: Any) -> tuple[Array, Array]:
        """The entries of `tree`, which must be laid out as x0 is, and the precision of each."""
        values, precisions = [], []
        for block, leaf in zip(self.blocks, _leaves(what, self._x0, tree, ""), strict=True):
            label = what if len(self.blocks) == 1 else f"{what} for {block.name}"
            array = numbers(label, leaf)
            if array.shape != block.shape and not array.size == np.prod(block.shape) == 1:
                remedy = "transpose" if array.shape == block.shape[::-1] else "reshape"
                raise ValueError(
                    f"{label} has shape {array.shape}, but {block.name} has shape {block.shape}; "
                    + (f"{remedy} it" if array.size == np.prod(block.shape) else "they must match")
                )
            values.append(array.ravel())
            precisions.append(np.full(array.size, precision(leaf)))
        return np.concatenate(values), np.concatenate(precisions)

    def block_of(self, index: int) -> Block:
        return next(block for block in self.blocks if index < block.span.stop)

    def name(self, index: int) -> str:
        return self.block_of(index).entry(index)

    def _builder(self, node: Any, path: str) -> Callable[[Array], Any]:
        """A function from the flat vector to a fresh copy of `node`, with the same types."""
        if isinstance(node, Mapping):
            named = {key: self._builder(node[key], _child(path, node, key)) for key in node}
            return lambda x: {key: build(x) for key, build in named.items()}
        if _is_sequence(node):
            parts = [self._builder(item, _child(path, node, i)) for i, item in enumerate(node)]
            pack = getattr(node, "_make", type(node))
            return lambda x: pack([build(x) for build in parts])
        array = numbers(path or "x0", node)
        start = self.blocks[-1].span.stop if self.blocks else 0
        shape, span = array.shape, slice(start, start + array.size)
        self.blocks.append(Block(path or "x", shape, span))
        convert = _converter(node)
        return lambda x: convert(x[span].reshape(shape))


def _converter(leaf: Any) -> Callable[[Array], Any]:
    """A function that copies an array into the type of `leaf`. Integers become floats."""
    if hasattr(leaf, "new_tensor"):
        like = leaf if leaf.is_floating_point() else leaf.double()
        return lambda array: like.new_tensor(array, requires_grad=like.requires_grad)
    dtype = leaf.dtype if precision(leaf) > EPS else np.float64
    if hasattr(leaf, "__array_namespace__") and not isinstance(leaf, np.ndarray | np.generic):
        asarray = leaf.__array_namespace__().asarray
        return lambda array: asarray(array.astype(dtype))
    if np.isscalar(leaf):
        return lambda array: array.astype(dtype)[()]
    return lambda array: array.astype(dtype)


def _is_sequence(node: Any) -> bool:
    """Whether `node` is a list or tuple of blocks. Plain numbers make an array, as in SciPy."""
    return hasattr(node, "_make") or (isinstance(node, list | tuple) and _plain_shape(node) is None)


def _plain_shape(node: Any) -> tuple[int, ...] | None:
    if np.isscalar(node):
        return ()
    shapes = set(map(_plain_shape, node)) if type(node) in (list, tuple) else {None}
    shape = shapes.pop() if len(shapes) == 1 else None
    return None if shape is None else (len(node), *shape)


def _child(path: str, node: Any, key: Any) -> str:
    label = node._fields[key] if hasattr(node, "_fields") else key
    if isinstance(label, str) and label.replace(".", "_").isidentifier():
        return f"{path}.{label}" if path else label
    return f"{path or 'x'}[{label!r}]"


def _leaves(what: str, node: Any, tree: Any, path: str) -> Iterator[Any]:
    """The parts of `tree` that stand where `node` has its blocks."""
    where = path or "x0"
    if isinstance(node, Mapping):
        keys = list(node)
        if not isinstance(tree, Mapping) or set(tree) != set(keys):
            found = f"keys {list(tree)}" if isinstance(tree, Mapping) else type(tree).__name__
            raise ValueError(f"{what} must be a dict with the keys of {where}, {keys}; got {found}")
    elif _is_sequence(node):
        keys = list(range(len(node)))
        is_indexed = isinstance(tree, list | tuple) or getattr(tree, "ndim", 0) > 0
        if not is_indexed or len(tree) != len(keys):
            raise ValueError(f"{what} must be a tuple or list of {len(keys)} parts, as {where} is")
    else:
        yield tree
        return
    for key in keys:
        yield from _leaves(what, node[key], tree[key], _child(path, node, key))
