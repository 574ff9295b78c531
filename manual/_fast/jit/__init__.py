"""Compile a Python loop over arrays, by running it once on stand-ins for them.

Numba would do this too, on the same LLVM, but takes half a second more to start in each process.
"""

import ctypes
import os
import threading
from collections.abc import Callable, Hashable
from functools import cache, lru_cache
from typing import Any

import numpy as np
from llvmlite import binding as llvm
from llvmlite import ir

from .memory import ADDRESS, Layout, Memory

Loop = Callable[..., None]

MAX_FIXED_STRIDE = 256  # Bytes. Each such stride is compiled for afresh.

_COMPILING = threading.Lock()  # Or each thread that meets a new loop would compile it.
if hasattr(os, "register_at_fork"):  # A child must not begin with another thread's lock held.
    os.register_at_fork(
        before=_COMPILING.acquire,
        after_in_parent=_COMPILING.release,
        after_in_child=_COMPILING.release,
    )

try:
    llvm.check_jit_execution()
    ALLOWED = True
except OSError:  # As under SELinux, or systemd's MemoryDenyWriteExecute.
    ALLOWED = False


@lru_cache(maxsize=256)  # A quick look-up. Many kinds of array share one entry of `_compile`.
def compile_for(loop: Loop, constants: tuple[Hashable, ...], *kinds: Any) -> Loop:
    """`loop` with its constants filled in, for arrays of these (dtype, strides)."""
    if not ALLOWED:
        raise PermissionError("this system forbids running compiled code")
    if any(dtype != np.float64 for dtype, _ in kinds):
        raise TypeError("compiled code takes arrays of float64")
    with _COMPILING:
        return _compile(loop, constants, *(_layout(strides) for _, strides in kinds))


def _layout(strides: tuple[int, ...]) -> Layout:
    """The strides that let whole vectors be loaded: of one number, or of a narrow X in F order."""
    if len(strides) == 2 and strides[0] == 8 and 0 < strides[1] <= MAX_FIXED_STRIDE:
        return strides
    return tuple(8 if stride == 8 else None for stride in strides)


@cache
def _compile(loop: Loop, constants: tuple[Hashable, ...], *layouts: Layout) -> Loop:
    kind = ir.FunctionType(ir.VoidType(), [ADDRESS] * len(layouts))
    function = ir.Function(ir.Module(), kind, "loop")
    code = ir.IRBuilder(function.append_basic_block())
    arrays = [Memory.of(code, *pair) for pair in zip(function.args, layouts, strict=True)]
    loop(*constants, *arrays)
    code.ret_void()

    engine = _machine_code(function.module)
    signature = ctypes.CFUNCTYPE(None, *[ctypes.py_object] * len(layouts))
    compiled = signature(engine.get_function_address("loop"))
    vars(compiled)["engine"] = engine  # It owns the code.
    return compiled


def _machine_code(source: ir.Module) -> llvm.ExecutionEngine:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(
        cpu=llvm.get_host_cpu_name(), features=llvm.get_host_cpu_features().flatten(), jit=True
    )
    source.triple, source.data_layout = machine.triple, str(machine.target_data)
    module = llvm.parse_assembly(str(source), llvm.create_context())
    passes = llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options(speed_level=2))
    passes.getModulePassManager().run(module, passes)
    engine = llvm.create_mcjit_compiler(module, machine)
    engine.finalize_object()
    return engine
