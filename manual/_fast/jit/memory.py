"""Stand-ins for an array and for a loop over it, which write LLVM code as `Number` does."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from llvmlite import ir

from .number import FLOAT, INTEGER, Number, value_of

ADDRESS, INT32, BYTE = ir.PointerType(), ir.IntType(32), ir.IntType(8)
HEADER = object.__basicsize__  # After it, an array holds its data, rank, shape and strides.

Layout = tuple[int | None, ...]  # An array's strides, with None for those that are left open.


@dataclass(frozen=True)
class Range:
    """A `range` that Python goes round once, and the compiled code once for each index."""

    code: ir.IRBuilder
    start: int
    stop: ir.Value
    step: int
    vectors: int = 1  # To work on at once. More keep a core busy where steps wait for one another.

    def __iter__(self) -> Iterator[ir.Value]:
        code, before = self.code, self.code.block
        test, body, after = (code.append_basic_block() for _ in range(3))
        code.branch(test)
        code.position_at_end(test)
        index = code.phi(INTEGER)
        index.add_incoming(INTEGER(self.start), before)
        code.cbranch(code.icmp_signed("<", index, self.stop), body, after)
        code.position_at_end(body)
        yield index
        index.add_incoming(code.add(index, INTEGER(self.step)), code.block)
        hint = code.module.add_metadata(["llvm.loop.interleave.count", INT32(self.vectors)])
        hints = code.module.add_metadata([test.name])
        hints.operands = hints, hint  # LLVM wants a loop's list to begin with itself.
        code.branch(test).set_metadata("llvm.loop", hints)
        code.position_at_end(after)

    def summing_into(self, sums: "Memory") -> Iterator[tuple[Any, Callable[[int, Any], None]]]:
        """Each index, and `add(k, term)`. That is `sums[k] += term`, in the compiler's order."""
        code, before, partial_sums = self.code, self.code.block, []

        def add(k: int, term: Number) -> None:
            cell = sums.empty(1)
            with code.goto_block(before):
                cell[0] = 0
            more = code.fadd(cell[0].value, term.value, flags=["contract", "reassoc"])
            cell[0] = Number(code, more)
            partial_sums.append((k, cell))

        yield from ((index, add) for index in self)
        for k, cell in partial_sums:
            sums[k] += cell[0]


@dataclass(frozen=True)
class Memory:
    """An array of float64. An index is not checked against its shape."""

    code: ir.IRBuilder
    address: ir.Value
    shape: Sequence[ir.Value]
    strides: Sequence[ir.Value]  # In bytes.

    @classmethod
    def of(cls, code: ir.IRBuilder, array: ir.Value, layout: Layout) -> "Memory":
        """The data of a NumPy array, found as NumPy's `PyArray_DATA` and its like find them."""

        def read(start: ir.Value, offset: int, kind: ir.Type) -> ir.Value:
            return code.load(code.gep(start, [INTEGER(offset)], source_etype=BYTE), typ=kind)

        data, _, shape, strides = (read(array, HEADER + 8 * k, ADDRESS) for k in range(4))
        lengths = [read(shape, 8 * k, INTEGER) for k in range(len(layout))]
        steps = [INTEGER(s) if s else read(strides, 8 * k, INTEGER) for k, s in enumerate(layout)]
        return cls(code, data, lengths, steps)

    def indices(self, *, start: int = 0, step: int = 1, vectors: int = 1) -> Range:
        """`range(start, len(self), step)`."""
        return Range(self.code, start, self.shape[0], step, vectors)

    @property
    def T(self) -> "Memory":
        """The transpose."""
        return Memory(self.code, self.address, self.shape[::-1], self.strides[::-1])

    def empty(self, *shape: int) -> "Memory":
        """A small new array, on the stack."""
        with self.code.goto_entry_block():
            address = self.code.alloca(FLOAT, math.prod(shape))
        address.type, address.align = ADDRESS, 64
        strides = [INTEGER(stride) for stride in np.empty(shape).strides]
        return Memory(self.code, address, [INTEGER(length) for length in shape], strides)

    def zeros(self, length: int) -> "Memory":
        """A short new row."""
        row = self.empty(length)
        for k in range(length):
            row[k] = 0
        return row

    def tiles(self, width: int, *others: "Memory") -> Iterator[list["Memory"]]:
        """`a[..., i : i + width]` of this array and the others, for i = 0, width, …"""
        code, length = self.code, self.shape[-1]
        for start in Range(code, 0, length, width):
            left = code.sub(length, start)
            size = code.select(code.icmp_signed("<", left, INTEGER(width)), left, INTEGER(width))
            yield [
                Memory(code, a._address(start, -1), [*a.shape[:-1], size], a.strides)
                for a in (self, *others)
            ]

    def __getitem__(self, index: Any) -> Any:
        """A slice `start:stop`, a row, or of a row a number."""
        if isinstance(index, slice):
            assert index.step is None
            start = _index(0 if index.start is None else index.start)
            stop = self.shape[0] if index.stop is None else _index(index.stop)
            shape = [self.code.sub(stop, start), *self.shape[1:]]
            return Memory(self.code, self._address(start), shape, self.strides)
        if len(self.shape) > 1:
            return Memory(self.code, self._address(index), self.shape[1:], self.strides[1:])
        return Number(self.code, self.code.load(self._address(index), align=1, typ=FLOAT))

    def __setitem__(self, index: Any, number: Any) -> None:
        self.code.store(value_of(number), self._address(index), align=1)

    def __matmul__(self, other: "Memory") -> Any:
        total = self.zeros(1)
        for i, add in self.indices(vectors=2).summing_into(total):
            add(0, self[i] * other[i])
        return total[0]

    def _address(self, index: Any, axis: int = 0) -> ir.Value:
        offset = self.code.mul(_index(index), self.strides[axis])
        return self.code.gep(self.address, [offset], inbounds=True, source_etype=BYTE)


def _index(i: Any) -> ir.Value:
    assert not isinstance(i, int) or i >= 0
    return INTEGER(i) if isinstance(i, int) else i
