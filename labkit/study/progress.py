"""A student's progress: one SQLite file of entries that are added and never changed."""

import hashlib
import json
from collections.abc import Iterable
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from labkit.files.sqlite import Database
from labkit.paths import home, make_home

FORMAT = 1

# Each kind of entry, and what its data holds. Every list is a list of strings.
KINDS: dict[str, dict[str, type]] = {
    "exercise": {"right": bool, "misconceptions": list},
    "drill": {"right": bool, "misconceptions": list},
    "draft": {"text": str},
    "answer": {"text": str, "variant": int, "aids": list, "package": str},
    "mark": {"answer": str, "got_it": bool, "met": list},
    "project": {"done": list, "missing": list},
}

_SCHEMA = (
    """CREATE TABLE entries (id TEXT NOT NULL UNIQUE, at TEXT NOT NULL, kind TEXT NOT NULL,
       subject TEXT NOT NULL, data TEXT NOT NULL)""",
)


class Entry(NamedTuple):
    id: str
    at: datetime
    kind: str
    subject: str
    data: dict[str, Any]


def now() -> datetime:
    return datetime.now(UTC)


def path() -> Path:
    return home() / "progress.sqlite"


def entries() -> list[Entry]:
    """Everything recorded, oldest first. Reading creates no file."""
    if not path().exists():
        return []
    with _open() as db:
        rows = db.query("SELECT * FROM entries ORDER BY at, rowid")
    return [
        Entry(key, datetime.fromisoformat(at), kind, subject, json.loads(data))
        for key, at, kind, subject, data in rows
    ]


def record(kind: str, subject: str, at: datetime, *, once: bool = False, **data: object) -> Entry:
    """Add an entry. With `once`, the same news again (as from Run All) changes nothing."""
    key = json.dumps([kind, subject, data, None if once else at.isoformat()], sort_keys=True)
    entry = Entry(hashlib.sha256(key.encode()).hexdigest()[:24], at, kind, subject, data)
    add([entry])
    return entry


def add(new: Iterable[Entry]) -> int:
    """Store the entries that are not there yet, all or none, and say how many those were."""
    make_home()
    with _open() as db, db.transaction():
        for entry in new:
            stamp = entry.at.astimezone(UTC).isoformat(timespec="microseconds")
            values = (entry.id, stamp, entry.kind, entry.subject, json.dumps(entry.data))
            db.query("INSERT OR IGNORE INTO entries VALUES (?, ?, ?, ?, ?)", *values)
        return int(db.query("SELECT total_changes()")[0][0])


def _open() -> closing[Database]:
    # Open for one call only: Windows cannot move or delete a file that a kernel holds.
    return closing(Database(path(), b"LKPR", FORMAT, _SCHEMA))
