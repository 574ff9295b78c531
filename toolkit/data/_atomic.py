"""Write a file so that it is either whole or untouched."""

import os
import shutil
import uuid
from pathlib import Path


def write_atomically(path: Path, content: bytes) -> None:
    """Write beside the destination, then rename over it."""
    real = path.resolve()  # Write through a link, and keep it.
    if real.exists() and not real.is_file():
        raise ValueError(f"{path} is a folder or a device; name a file")
    draft = real.with_name(f".logitproof-{uuid.uuid4().hex}")
    try:
        with draft.open("xb") as file:
            if real.exists():
                shutil.copymode(real, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(real)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)
