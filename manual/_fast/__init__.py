"""Speed on large data. Nothing here knows a loss: it runs the mathematics of the folder above.

blocks.py, threads.py   take the samples in blocks that fit in cache, on several cores
products.py             `@`, steered around its slow cases
fused.py                a loss as one compiled loop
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
    """`loop(*constants, *arrays)` as machine code, which runs without the interpreter's lock."""
    kinds = [(array.dtype, array.strides) for array in arrays]
    return partial(_jit().compile_for(loop, constants, *kinds), *arrays)


@cache
def _jit() -> Any:
    """LLVM takes longer to load than a small problem takes to solve."""
    from . import jit

    return jit
