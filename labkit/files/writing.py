"""Writing a file so that a crash leaves the old one or the new one, never a part."""

import os
import time
from contextlib import suppress
from itertools import count
from pathlib import Path


def write_whole(path: Path, data: bytes) -> None:
    """Write a file, and any folder above it that is missing. One that is replaced keeps its permissions."""
    if path.is_char_device():  # such as /dev/null, which must stay what it is
        path.write_bytes(data)
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    part = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        with part.open("wb") as file:
            if os.name != "nt" and path.exists():
                part.chmod(path.stat().st_mode)
            file.write(data)
        _replace(part, path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        part.unlink(missing_ok=True)


def _replace(part: Path, path: Path) -> None:
    """Windows refuses while an antivirus or OneDrive has either file open, which lasts a moment."""
    for wait in (0.02, 0.1, 0.3, 0.6, 1):
        with suppress(PermissionError):
            part.replace(path)
            return
        time.sleep(wait)
    part.replace(path)


def keep_aside(path: Path) -> Path:
    """Copy a file that is about to be replaced to a free name beside it, such as `graph.old1.md`."""
    kept = next(name for n in count(1) if not (name := path.with_stem(f"{path.stem}.old{n}")).exists())
    write_whole(kept, path.read_bytes())
    return kept
