"""Keep a learner's code from changing files outside a scratch folder. This is no sandbox.

A write goes to a copy, and a deletion is skipped, so the code goes on as if it had worked.
"""

import builtins
import io
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np

WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
SKIPPED = [(os, name) for name in ("remove", "unlink", "rmdir", "truncate", "chmod", "utime")]
COPIED = ("rename", "replace", "link", "symlink")
Patch = tuple[Any, str, Any]  # A module, a name in it, and a new value.


@contextmanager
def patched(patches: Iterable[Patch]) -> Iterator[None]:
    """Set attributes of modules, for as long as this lasts."""
    with ExitStack() as stack:
        for module, name, replacement in patches:
            if name in vars(module):
                stack.callback(setattr, module, name, getattr(module, name))
            else:
                stack.callback(delattr, module, name)
            setattr(module, name, replacement)
        yield


def confined(scratch: str) -> AbstractContextManager[None]:
    """Redirect Python's file functions for as long as this lasts."""
    folder = Path(scratch).resolve()
    io_open, os_open, mkdir, stat, savetxt = io.open, os.open, os.mkdir, os.stat, np.savetxt

    def inside(path: Any, writing: object) -> Any:
        """The path to use in place of this one. The first write to a file makes a copy of it."""
        if not isinstance(path, str | bytes | os.PathLike) or path == os.devnull:
            return path
        real = Path(os.fsdecode(path)).resolve()
        copy = real if real.parent == folder else folder / sha256(bytes(real)).hexdigest()
        if writing and not os.path.lexists(copy) and real.is_file():
            with suppress(OSError), io_open(real, "rb") as old, io_open(copy, "wb") as new:
                shutil.copyfileobj(old, new)
        return copy if writing or os.path.lexists(copy) else path

    def open_file(file: Any, mode: str = "r", *args: Any, **options: Any) -> Any:
        return io_open(inside(file, {*mode} & {*"wax+"}), mode.replace("x", "w"), *args, **options)

    def open_descriptor(path: Any, flags: int, *args: Any, **options: Any) -> int:
        return os_open(inside(path, flags & WRITING), flags, *args, **options)

    def make_folder(path: Any, *_: Any, **__: Any) -> None:
        with suppress(FileExistsError):  # The code is called many times over.
            mkdir(inside(path, True))

    patches: list[Patch] = [
        *[(builtins, "open", open_file), (io, "open", open_file), (os, "open", open_descriptor)],
        (os, "mkdir", make_folder),
        (os, "stat", lambda path, **options: stat(inside(path, False), **options)),
        (np, "savetxt", lambda fname, *args, **kw: savetxt(inside(fname, True), *args, **kw)),
    ]
    patches += [(m, name, lambda *_, **__: None) for m, name in [*SKIPPED, (shutil, "rmtree")]]
    patches += [(os, name, lambda src, dst, *_: shutil.copyfile(src, dst)) for name in COPIED]
    return patched(patches)


def refuse_other_writes(folder: Path) -> None:
    """For the rest of the process, stop shell commands, and writes that were not redirected."""
    sys.dont_write_bytecode, folder = True, folder.resolve()

    def audit(event: str, args: tuple[Any, ...]) -> None:
        writes = event == "sqlite3.connect" or (event == "open" and args[2] & WRITING)
        if writes and not isinstance(args[0], int) and args[0] != os.devnull:
            if not Path(os.fsdecode(args[0])).resolve().is_relative_to(folder):
                raise PermissionError(f"the check does not let it write to {args[0]}")
        elif event == "os.system":
            raise PermissionError("the check runs no shell command")

    sys.addaudithook(audit)
