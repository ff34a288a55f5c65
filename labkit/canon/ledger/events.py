"""The ledger's storage: an append-only chain of events, each sealed with the digest of the one before."""

import hashlib
import json
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from typing import Any, NamedTuple

from labkit.canon.cases import Word
from labkit.errors import BadInput, LabkitError
from labkit.files.reading import FilePath
from labkit.files.sqlite import Database
from labkit.i18n import N_, _

FORMAT = 1

_SCHEMA = (
    """CREATE TABLE events (seq INTEGER PRIMARY KEY, at TEXT NOT NULL, kind TEXT NOT NULL,
       actor TEXT NOT NULL, item TEXT NOT NULL, other TEXT NOT NULL, data TEXT NOT NULL,
       previous TEXT NOT NULL, digest TEXT NOT NULL)""",
    "CREATE TABLE head (seq INTEGER NOT NULL, at TEXT NOT NULL, digest TEXT NOT NULL)",
    "INSERT INTO head VALUES (0, '', '')",
    "CREATE TRIGGER no_update BEFORE UPDATE ON events BEGIN SELECT RAISE(ABORT, 'append-only'); END",
    "CREATE TRIGGER no_delete BEFORE DELETE ON events BEGIN SELECT RAISE(ABORT, 'append-only'); END",
)

# Made by the first write and not with the tables, so that a file that lacks them gains them.
_INDEXES = (
    "CREATE INDEX IF NOT EXISTS by_item_kind ON events (item, kind, other)",
    "CREATE INDEX IF NOT EXISTS by_other_kind ON events (other, kind, item)",
)

_as_json = json.JSONEncoder(default=repr).encode


class Refused(BadInput):
    """The ledger did not accept an event, and wrote nothing."""


class EventKind(Word):
    """What an event does. Each but the founding is named after the `Ledger` method that writes it."""

    FOUND = "found"
    RECORD = "record"
    DELEGATE = "delegate"
    PROMOTE = "promote"
    OPEN_CONFLICT = "open_conflict"
    RESOLVE = "resolve"
    SUPERSEDE = "supersede"


_SENTENCES = {
    EventKind.RECORD: N_("`{actor}` recorded `{item}`, from `{origin}`."),
    EventKind.DELEGATE: N_("`{actor}` delegated authority to `{item}` in `{scope}`."),
    EventKind.PROMOTE: N_("`{actor}` promoted `{item}` in `{scope}`, citing `{provenance}`."),
    EventKind.OPEN_CONFLICT: N_(
        "`{actor}` reported a conflict between `{item}` and `{other}`, for `{owner}` to resolve."
    ),
    EventKind.RESOLVE: N_("`{actor}` resolved the conflict for `{item}` and against `{other}`."),
    EventKind.SUPERSEDE: N_("`{actor}` named `{item}` as the successor of `{other}`."),
}


@dataclass(frozen=True)
class Event:
    """One thing that somebody did.

    seq: its place in the ledger, from 1
    at: when, in the zone that it was written in
    kind: what was done
    actor: who did it
    item: the item that it was done to: in a ruling the winner, in a supersession the successor
    other: the second item of a conflict, a ruling or a supersession; otherwise empty
    data: the other arguments of the method that wrote it
    """

    seq: int
    at: datetime
    kind: EventKind
    actor: str
    item: str
    other: str
    data: dict[str, Any]

    def __str__(self) -> str:
        words = _(_SENTENCES[self.kind], actor=self.actor, item=self.item, other=self.other, **self.data)
        return f"`{self.at.date()}` {words}"


class ChainHead(NamedTuple):
    """The `seq`, `at` and `digest` of the newest event."""

    seq: int
    at: datetime
    digest: str


class EventLog:
    """The events in an SQLite file, or in memory. Reading one that was altered raises an error."""

    def __init__(self, path: FilePath | None) -> None:
        self.db = Database(path, b"LKAL", FORMAT, _SCHEMA)
        self._indexes_to_make = list(_INDEXES)

    def head(self) -> ChainHead:
        """Where the chain ends. Its `seq` is 0 in a log with no events."""
        [(seq, at, digest)] = self.db.query("SELECT seq, at, digest FROM head")
        return ChainHead(seq, _moment(at), digest)

    def append(
        self, last: ChainHead, at: datetime, kind: EventKind, actor: str, item: str, other: str, data: object
    ) -> tuple[Event, ChainHead]:
        """Seal an event after `last`, the head in the caller's transaction. Gives it, and the new head."""
        while self._indexes_to_make:
            self.db.query(self._indexes_to_make.pop())
        seq, stamp = last.seq + 1, "" if kind is EventKind.FOUND else at.isoformat(timespec="microseconds")
        row = (seq, stamp, kind, actor, item, other, json.dumps(data, ensure_ascii=False), last.digest)
        digest = _digest(row)
        self.db.query("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", *row, digest)
        self.db.query("UPDATE head SET seq = ?, at = ?, digest = ?", seq, stamp, digest)
        event = _event(*row)
        return event, ChainHead(seq, event.at, digest)

    def founding(self) -> Event | None:
        """The first event, which names the promoters."""
        return next(map(_unaltered, self.db.query("SELECT * FROM events WHERE seq = 1")), None)

    def __iter__(self) -> Iterator[Event]:
        """Every event after the founding, oldest first."""
        return map(_unaltered, self.db.query("SELECT * FROM events WHERE seq > 1 ORDER BY seq"))

    def select(self, kinds: Collection[EventKind], item: str | None, other: str | None) -> list[Event]:
        """The events of some kinds with this `item` and this `other`, oldest first. None matches any."""
        sql = _selecting(len(kinds), item is not None, other is not None)
        names = [name for name in (item, other) if name is not None]
        return list(map(_unaltered, self.db.query(sql, *kinds, *names)))

    def audit(self, trusted_head: str | None) -> list[str]:
        """A sentence for each event that was altered or removed, and for a head that is not in the chain."""
        findings, digests = [], {""}
        last_seq, last_digest = 0, ""
        with self.db.snapshot():
            rows = self.db.query("SELECT * FROM events ORDER BY seq")
            head = self.db.query("SELECT seq, digest FROM head")
        for *row, digest in rows:
            if _digest(row) != digest:
                findings.append(_("Event {seq} was altered after it was written.", seq=row[0]))
            elif (row[0], row[-1]) != (last_seq + 1, last_digest):
                findings.append(_("The event before event {seq} was removed or rewritten.", seq=row[0]))
            last_seq, last_digest = row[0], digest
            digests.add(digest)
        if [(last_seq, last_digest)] != head:
            findings.append(
                _("The chain ends at event {seq}, which is not where it should end.", seq=last_seq)
            )
        if trusted_head is not None and trusted_head not in digests:
            findings.append(_("The head that you kept is not in this chain: history was rewritten."))
        return findings


@cache
def _selecting(kinds: int, by_item: bool, by_other: bool) -> str:
    tests = f"kind IN ({', '.join('?' * kinds)}){' AND item = ?' * by_item}{' AND other = ?' * by_other}"
    return f"SELECT * FROM events WHERE {tests} ORDER BY seq"


def _moment(stamp: str) -> datetime:
    """A stored time. The founding has none, and precedes every date."""
    return datetime.fromisoformat(stamp) if stamp else datetime.min.replace(tzinfo=UTC)


def _digest(row: Any) -> str:
    return hashlib.sha256(_as_json(row).encode()).hexdigest()


def _unaltered(stored: tuple[Any, ...]) -> Event:
    *row, digest = stored
    if _digest(row) != digest:
        raise LabkitError(_("Event {seq} was altered after it was written.", seq=row[0]))
    return _event(*row)


def _event(seq: int, at: str, kind: str, actor: str, item: str, other: str, data: str, _after: str) -> Event:
    return Event(seq, _moment(at), EventKind(kind), actor, item, other, json.loads(data))
