"""Speed on large data. Nothing here knows a loss: it runs the mathematics of the folder above.

blocks.py, threads.py   take the samples in blocks that fit in cache, on several cores
products.py             `@`, steered around its slow cases
fused.py                an elementwise function as one compiled loop
one_pass.py             a loss and the chain rule as one compiled loop
jit/                    compiles those loops
"""

from collections.abc import Callable, Hashable
from functools import cache, partial
from typing import Any

from .._validation import Array


def compiled(
    loop: Callable[..., None], constants: tuple[Hashable, ...], *arrays: Array
) -> Callable[[], None]:
    """`loop(*constants, *arrays)` as machine code, which runs without the interpreter's lock.

    Python runs `loop` just once, on stand-ins that record what it does. So the body of a
    `for i in array.indices()` is run once too: it must keep its results in arrays, not in Python
    variables, and cannot `break` or branch on a value. Scalars that vary go in an array as well.
    """
    kinds = [(array.dtype, array.strides) for array in arrays]
    return partial(_jit().compile_for(loop, constants, *kinds), *arrays)


def can_compile() -> bool:
    """Whether this system lets a program run code that it has made. If not, NumPy does it all."""
    return bool(_jit().ALLOWED)


@cache
def _jit() -> Any:
    """LLVM takes longer to load than a small problem takes to solve."""
    from . import jit

    return jit
