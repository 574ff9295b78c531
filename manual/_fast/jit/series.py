"""`exp` and `log1p` as plain arithmetic, which a compiler can do for several numbers at once.

The C library's take one number at a time, and would be most of the time that a sample takes.
"""

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

LN2 = math.log(2)
LN2_HEAD = round(LN2 * 2**32) / 2**32  # Short, so that its product with an exponent is exact.
LN2_TAIL = -4.2009150726810846e-11  # ln 2 less its head.


def exp(x: Any) -> Any:
    """eˣ = 2ᵏ·eʳ, for x ≤ 660. With |r| ≤ ½ ln 2, Taylor's series is past rounding at r¹⁴."""
    x = np.maximum(x, -746.0)  # From here down it rounds to 0.
    k = np.rint(x * (1 / LN2))
    r = x - k * LN2_HEAD - k * LN2_TAIL
    rest = _polynomial(r, [1 / math.factorial(power) for power in range(2, 14)])
    scale = (k + 64).power_of_two()  # 2ᵏ itself may be subnormal.
    return (scale + scale * (r + r * r * rest)) * 2.0**-64


def log1p(x: Any) -> Any:
    """log(1 + x) = k ln 2 + log(1 + f), for 0 ≤ x < 2¹⁰²², with 1 + f within a factor √2 of 1.

    Let s = f/(2 + f). Then log(1 + f) = 2s + 2s³/3 + 2s⁵/5 + …, which is past rounding at s²³.
    """
    k, scale = (math.sqrt(2) * x + math.sqrt(2)).exponent_and_scale()
    f = x * scale + (scale - 1)  # Not (1 + x)·scale − 1, which would lose a tiny x.
    s = f / (2 + f)
    rest = _polynomial(s * s, [2 / power for power in range(3, 23, 2)])
    return k * LN2 + (f - s * (f - s * s * rest))  # 2s = f − sf, and f has the smaller error.


def _polynomial(x: Any, coefficients: Sequence[float]) -> Any:
    """c₀ + c₁x + c₂x² + …, by Horner's rule on the even and the odd terms side by side."""
    even, odd = (
        functools.reduce(lambda total, c: total * (x * x) + c, reversed(coefficients[first::2]))
        for first in (0, 1)
    )
    return even + x * odd
