"""Files that labkit writes and a student may then edit. An edited one is kept beside the new one."""

from hashlib import sha256
from pathlib import Path

from labkit.files.reading import MB, read_text
from labkit.files.writing import keep_aside, write_whole

MAX_FILE = 5 * MB


def save(path: Path, text: str) -> None:
    """Write a file, or remove it if there is no text for it."""
    if path.exists() and not untouched(read_text(path, MAX_FILE)):
        keep_aside(path)
    if text:
        write_whole(path, _stamped(text).encode())
    else:
        path.unlink(missing_ok=True)


def untouched(text: str) -> bool:
    return text == _stamped(text.rpartition("\n<!-- labkit 1 ")[0])


def _stamped(text: str) -> str:
    return f"{text}\n<!-- labkit 1 {sha256(text.encode()).hexdigest()[:16]} -->\n"
