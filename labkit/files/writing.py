"""Writing a file so that a crash leaves the old one or the new one, never a part."""

import os
from itertools import count
from pathlib import Path


def write_whole(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    part = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        part.write_bytes(data)
        part.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        part.unlink(missing_ok=True)


def keep_aside(path: Path) -> Path:
    """Copy a file that is about to be replaced to a free name beside it, such as `graph.old1.md`."""
    kept = next(name for n in count(1) if not (name := path.with_stem(f"{path.stem}.old{n}")).exists())
    write_whole(kept, path.read_bytes())
    return kept
