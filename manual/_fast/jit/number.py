"""A stand-in for a float, which writes down as LLVM code whatever is done to it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from llvmlite import ir
from numpy.lib.mixins import NDArrayOperatorsMixin

from . import series

FLOAT, INTEGER = ir.DoubleType(), ir.IntType(64)

# A float64 is a sign, a field that holds its exponent plus 1023, and 52 bits of fraction.
# So the fraction of 2⁵² + k, read as an integer, is k.
BIAS, FRACTION, WHOLE = 1023, INTEGER(52), 2.0**52

_ARITHMETIC = {np.add: "fadd", np.subtract: "fsub", np.multiply: "fmul", np.divide: "fdiv"}
_CHOICES = {np.minimum: ">", np.maximum: "<"}  # When the second argument is chosen.
_INTRINSICS = {np.absolute: "llvm.fabs", np.power: "llvm.pow", np.rint: "llvm.rint"}
_COMPOSITES: dict[Any, Callable[[Any], Any]] = {
    np.exp: series.exp,
    np.log1p: series.log1p,
    np.negative: lambda x: -1 * x,
}


@dataclass(eq=False)
class Number(NDArrayOperatorsMixin):
    """A float64. Operators and NumPy's functions on it all arrive at `__array_ufunc__`."""

    code: ir.IRBuilder
    value: ir.Value

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **_: Any) -> Any:
        code, values = self.code, [value_of(x) for x in inputs]
        if ufunc in _ARITHMETIC:  # "contract" lets a·b + c round once, not twice.
            return Number(code, getattr(code, _ARITHMETIC[ufunc])(*values, flags=["contract"]))
        if ufunc in _CHOICES:  # A NaN in the first argument comes through.
            beyond = code.fcmp_ordered(_CHOICES[ufunc], *values)
            return Number(code, code.select(beyond, values[1], values[0]))
        if ufunc in _INTRINSICS:
            kind = ir.FunctionType(FLOAT, [FLOAT] * len(values))
            function = code.module.declare_intrinsic(_INTRINSICS[ufunc], [FLOAT], kind)
            return Number(code, code.call(function, values))
        return _COMPOSITES[ufunc](*inputs) if ufunc in _COMPOSITES else NotImplemented

    def __bool__(self) -> bool:
        raise TypeError("compiled code cannot branch on a number; use np.minimum or np.maximum")

    def power_of_two(self) -> "Number":
        """2ᵏ for a whole k from −1022 to 1023."""
        return self._from_bits(self.code.shl((self + (WHOLE + BIAS))._bits(), FRACTION))

    def exponent_and_scale(self) -> tuple[Any, "Number"]:
        """k = ⌊log₂ x⌋ and 2⁻ᵏ, for 1 ≤ x < 2¹⁰²³."""
        code = self.code
        field = code.lshr(self._bits(), FRACTION)
        k = self._from_bits(code.or_(field, FLOAT(WHOLE).bitcast(INTEGER))) - (WHOLE + BIAS)
        return k, self._from_bits(code.shl(code.sub(INTEGER(2 * BIAS), field), FRACTION))

    def _bits(self) -> ir.Value:
        return self.code.bitcast(self.value, INTEGER)

    def _from_bits(self, bits: ir.Value) -> "Number":
        return Number(self.code, self.code.bitcast(bits, FLOAT))


def value_of(x: Any) -> ir.Value:
    """A `Number` or a constant, as LLVM knows it."""
    return x.value if isinstance(x, Number) else FLOAT(float(x))
