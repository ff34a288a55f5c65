"""The ledger's storage: an append-only chain of events, each sealed with the digest of the one before."""

import hashlib
import json
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from typing import Any

from labkit.errors import BadInput, LabkitError
from labkit.files.reading import FilePath
from labkit.files.sqlite import Database
from labkit.i18n import N_, _
from labkit.text import fold

FORMAT = 1

When = date | datetime | str

_SCHEMA = (
    """CREATE TABLE events (seq INTEGER PRIMARY KEY, at TEXT NOT NULL, kind TEXT NOT NULL,
       actor TEXT NOT NULL, item TEXT NOT NULL, other TEXT NOT NULL, data TEXT NOT NULL,
       previous TEXT NOT NULL, digest TEXT NOT NULL)""",
    "CREATE INDEX by_item ON events (item, at)",
    "CREATE INDEX by_other ON events (other, at)",
    "CREATE TABLE head (seq INTEGER NOT NULL, at TEXT NOT NULL, digest TEXT NOT NULL)",
    "INSERT INTO head VALUES (0, '', '')",
    "CREATE TRIGGER no_update BEFORE UPDATE ON events BEGIN SELECT RAISE(ABORT, 'append-only'); END",
    "CREATE TRIGGER no_delete BEFORE DELETE ON events BEGIN SELECT RAISE(ABORT, 'append-only'); END",
)

_SENTENCES = {
    "record": N_("`{actor}` recorded `{item}`, from `{origin}`."),
    "delegate": N_("`{actor}` delegated authority to `{item}` in `{scope}`."),
    "promote": N_("`{actor}` promoted `{item}` in `{scope}`, citing `{provenance}`."),
    "open_conflict": N_(
        "`{actor}` reported a conflict between `{item}` and `{other}`, for `{owner}` to resolve."
    ),
    "resolve": N_("`{actor}` resolved the conflict for `{item}` and against `{other}`."),
    "supersede": N_("`{actor}` named `{item}` as the successor of `{other}`."),
}


@dataclass(frozen=True)
class Event:
    seq: int
    at: datetime
    kind: str
    actor: str
    item: str
    other: str
    data: dict[str, Any]

    def __str__(self) -> str:
        words = _(_SENTENCES[self.kind], actor=self.actor, item=self.item, other=self.other, **self.data)
        return f"`{self.at:%Y-%m-%d}` {words}"


def moment(when: When, time_of_day: time) -> datetime:
    """`when` in UTC. A bare date gets `time_of_day`, and a time with no zone is local."""
    if isinstance(when, str):
        typed = fold(when).upper().replace("/", "-")
        with suppress(ValueError):
            when = date.fromisoformat(typed) if len(typed) <= 10 else datetime.fromisoformat(typed)
    if not isinstance(when, date) or when.year < 1900:  # 1405 is a Solar Hijri year
        raise BadInput(_("`{when}` is not a Gregorian date. Write it like `2026-09-15`.", when=when))
    if not isinstance(when, datetime):
        when = datetime.combine(when, time_of_day, UTC)
    return when.astimezone(UTC)


class EventLog:
    def __init__(self, path: FilePath | None) -> None:
        self.db = Database(path, b"LKAL", FORMAT, _SCHEMA)

    def head(self) -> tuple[int, str, str]:
        """The number, time and digest of the newest event."""
        return self.db.query("SELECT seq, at, digest FROM head")[0]

    def append(
        self, at: datetime | None, kind: str, actor: str, item: str, other: str, data: object
    ) -> Event:
        """Call it inside a transaction. The founding event has no time: it precedes every date."""
        seq, _last, previous = self.head()
        stamp = _stamp(at) if at else ""
        row = (seq + 1, stamp, kind, actor, item, other, json.dumps(data, ensure_ascii=False), previous)
        digest = _digest(row)
        self.db.query("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", *row, digest)
        self.db.query("UPDATE head SET seq = ?, at = ?, digest = ?", seq + 1, stamp, digest)
        return _event((*row, digest))

    def founding(self) -> Event | None:
        return next(map(_event, self.db.query("SELECT * FROM events WHERE seq = 1")), None)

    def until(self, at: datetime | None) -> list[Event]:
        rows = self.db.query("SELECT * FROM events WHERE seq > 1 AND at <= ? ORDER BY seq", _stamp(at))
        return list(map(_event, rows))

    def about(self, item: str, at: datetime | None) -> list[Event]:
        sql = "SELECT * FROM events WHERE item = ? AND at <= ? UNION ALL "
        sql += "SELECT * FROM events WHERE other = ? AND at <= ? ORDER BY seq"
        return list(map(_event, self.db.query(sql, item, _stamp(at), item, _stamp(at)))) if item else []

    def audit(self, trusted_head: str | None) -> list[str]:
        findings, digests = [], {""}
        last_seq, last_digest = 0, ""
        with self.db.snapshot():
            rows, head = self.db.query("SELECT * FROM events ORDER BY seq"), self.head()
        for *row, digest in rows:
            if _digest(row) != digest:
                findings.append(_("Event {seq} was altered after it was written.", seq=row[0]))
            elif (row[0], row[-1]) != (last_seq + 1, last_digest):
                findings.append(_("The event before event {seq} was removed or rewritten.", seq=row[0]))
            last_seq, last_digest = row[0], digest
            digests.add(digest)
        if (last_seq, last_digest) != (head[0], head[2]):
            findings.append(
                _("The chain ends at event {seq}, which is not where it should end.", seq=last_seq)
            )
        if trusted_head is not None and trusted_head not in digests:
            findings.append(_("The head that you kept is not in this chain: history was rewritten."))
        return findings


def _stamp(at: datetime | None) -> str:
    """Text that sorts as time does. No time at all sorts after every event."""
    return at.isoformat(timespec="microseconds") if at else "~"


def _digest(row: Any) -> str:
    return hashlib.sha256(json.dumps(row, default=repr).encode()).hexdigest()


def _event(stored: tuple[Any, ...]) -> Event:
    seq, at, kind, actor, item, other, data, _previous, digest = stored
    if _digest(stored[:-1]) != digest:
        raise LabkitError(_("Event {seq} was altered after it was written.", seq=seq))
    when = datetime.fromisoformat(at) if at else datetime.min.replace(tzinfo=UTC)
    return Event(seq, when, kind, actor, item, other, json.loads(data))
