"""Files that labkit writes and a student may then edit. An edited one is kept beside the new one."""

from hashlib import sha256
from itertools import count
from pathlib import Path

from labkit.text import MB, read_text

MAX_FILE = 5 * MB


def save(path: Path, text: str) -> None:
    if path.exists() and not untouched(read_text(path, MAX_FILE)):
        names = (path.with_stem(f"{path.stem}.old{number}") for number in count(1))
        path.rename(next(name for name in names if not name.exists()))
    path.write_text(_stamped(text), encoding="utf-8")


def untouched(text: str) -> bool:
    return text == _stamped(text.rpartition("\n<!-- labkit 1 ")[0])


def _stamped(text: str) -> str:
    return f"{text}\n<!-- labkit 1 {sha256(text.encode()).hexdigest()[:16]} -->\n"
