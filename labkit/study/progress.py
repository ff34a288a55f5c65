"""A student's progress: one SQLite file of entries. Only a draft is ever replaced, by its next state."""

import hashlib
import json
from collections.abc import Collection, Iterable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from contextvars import ContextVar
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from labkit.files.sqlite import Database
from labkit.paths import home, make_home

FORMAT = 1

# Each kind of entry, and what its data must hold.
KINDS: dict[str, dict[str, Any]] = {
    "exercise": {"right": bool, "misconceptions": list[str]},
    "drill": {"right": bool, "misconceptions": list[str]},
    "draft": {"text": str},
    "answer": {"text": str, "variant": int, "aids": list[str], "package": str},
    "mark": {"answer": str, "got_it": bool, "met": list[str]},
    "project": {"done": list[str], "missing": list[str]},
}
PROJECT_TEXTS = ("workflows", "drawing", "writing")

# What it may hold besides.
OPTIONAL: dict[str, dict[str, Any]] = {
    "draft": {"aids": list[str], "sitting": str, "edit": int, "follows": str, "variant": int},
    "answer": {"asked": str},
    "project": dict.fromkeys(PROJECT_TEXTS, dict[str, str]) | {"decisions": list[dict[str, str]]},
}

_SCHEMA = (
    """CREATE TABLE entries (id TEXT NOT NULL UNIQUE, at TEXT NOT NULL, kind TEXT NOT NULL,
       subject TEXT NOT NULL, data TEXT NOT NULL)""",
)


_held: ContextVar[Database] = ContextVar("progress")


class Entry(NamedTuple):
    """One thing that a student did.

    at: what the student's clock said, with its offset.
    subject: the exercise, question or text box that it concerns.
    after: the moment that it follows, if the clock had been set back behind an earlier entry.
    """

    id: str
    at: datetime
    kind: str
    subject: str
    data: dict[str, Any]
    after: datetime | None = None

    @property
    def order(self) -> datetime:
        """What entries are sorted by."""
        return self.after or self.at


def now() -> datetime:
    return datetime.now().astimezone()


def path() -> Path:
    return home() / "progress.sqlite"


def entries(subject: str | None = None) -> list[Entry]:
    """Everything recorded, or all about one subject, oldest first. Reading creates no file."""
    if not path().exists():
        return []
    with _open() as db:
        rows = db.query("SELECT * FROM entries WHERE subject = coalesce(?, subject) ORDER BY rowid", subject)
    return sorted((_entry(*row) for row in rows), key=lambda entry: entry.order)


def record(
    kind: str,
    subject: str,
    at: datetime,
    *,
    once: bool = False,
    replacing: Collection[str] = (),
    **data: object,
) -> Entry:
    """Add an entry after all the others, in place of those whose ids are in `replacing`.

    With `once`, the same news again (as from Run All) changes nothing.
    """
    key = json.dumps([kind, subject, data, None if once else at.isoformat()], sort_keys=True)
    with locked() as db:
        stamps = db.query("SELECT coalesce(json_extract(data, '$._after'), at) FROM entries")
        latest = max((datetime.fromisoformat(stamp) for (stamp,) in stamps), default=at)
        after = latest + timedelta(microseconds=1) if latest > at else None
        for old in replacing:
            db.query("DELETE FROM entries WHERE id = ?", old)
        _insert(
            db, entry := Entry(hashlib.sha256(key.encode()).hexdigest()[:24], at, kind, subject, data, after)
        )
    return entry


def add(new: Iterable[Entry]) -> int:
    """Store the entries that are not there yet, all or none, and say how many those were."""
    with locked() as db:
        for entry in new:
            _insert(db, entry)
        return int(db.query("SELECT total_changes()")[0][0])


@contextmanager
def locked() -> Iterator[Database]:
    """Inside, nobody else writes, and what is recorded is stored all or none."""
    make_home()
    with _open() as db, db.transaction():
        token = _held.set(db)
        try:
            yield db
        finally:
            _held.reset(token)


def _insert(db: Database, entry: Entry) -> None:
    data = entry.data | ({"_after": entry.after.isoformat()} if entry.after else {})
    values = (entry.id, entry.at.isoformat(), entry.kind, entry.subject, json.dumps(data))
    db.query("INSERT OR IGNORE INTO entries VALUES (?, ?, ?, ?, ?)", *values)


def _entry(key: str, stamp: str, kind: str, subject: str, text: str) -> Entry:
    at, data = datetime.fromisoformat(stamp), json.loads(text)
    after = datetime.fromisoformat(data.pop("_after")) if "_after" in data else None
    # Version 1.0.0 stored every time as UTC. This machine's zone is the student's.
    return Entry(key, at if at.utcoffset() else at.astimezone(), kind, subject, data, after)


def _open() -> AbstractContextManager[Database]:
    if held := _held.get(None):
        return nullcontext(held)
    # Open for one call only: Windows cannot move or delete a file that a kernel holds.
    return closing(Database(path(), b"LKPR", FORMAT, _SCHEMA))
