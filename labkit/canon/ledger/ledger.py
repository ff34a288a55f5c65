"""The Authority Ledger: which events it accepts, and what can be asked of it. No state is ever stored."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from datetime import UTC, date, datetime
from functools import cached_property
from typing import Self

from labkit.canon.cases import LOCAL_SCOPES, Authority, Lifetime, Origin, Scope
from labkit.canon.evidence import Evidence, Promoters, judge, may
from labkit.canon.evidence_file import read_promoters
from labkit.canon.gates import Explanation
from labkit.canon.identity import content_hash, first_difference
from labkit.canon.ledger.dates import When, as_precise_as, next_moment, read_when, same_moment
from labkit.canon.ledger.events import Event, EventKind, EventLog, Refused
from labkit.canon.ledger.history import History, WholeHistory
from labkit.canon.ledger.rights import Rights, no_right
from labkit.canon.rules import is_canon
from labkit.files.reading import FilePath
from labkit.i18n import _
from labkit.walk import reach


class Ledger:
    """An append-only record of items and of what people did to them, in memory or in the file at `path`.

    `promoters` says who may promote in which scopes. It is the ledger's first event, and cannot change.
    `clock` dates the events that are given no `at`. A question with an `at` is answered as of that instant,
    or as of the end of that day.
    """

    def __init__(
        self,
        path: FilePath | None = None,
        *,
        promoters: Promoters | None = None,
        clock: Callable[[], datetime] = lambda: datetime.now(UTC),
    ) -> None:
        given = read_promoters(dict(promoters or {}))
        self._log, self._clock = EventLog(path), clock
        # What this object saw or wrote last, and what it has worked out of the chain up to there.
        self._head, self._rights = self._log.head(), Rights()
        self._in_transaction = self._has_moment = False
        if not self._head.seq:
            with self.transaction():
                if not (head := self._log.head()).seq:
                    self._log.append(head, head.at, EventKind.FOUND, "", "", "", given)
        if promoters is not None and given != self.promoters:
            self.close()
            raise Refused(_("This ledger was founded with other promoters. Open it without naming any."))

    @property
    def promoters(self) -> dict[str, list[str]]:
        """The scopes in which each actor may promote, delegate and resolve."""
        return deepcopy(self._promoters)

    def record(
        self,
        item: str,
        content: str,
        *,
        origin: str,
        authority: str = "NO_AUTHORITY",
        provenance: str | None = None,
        scope: str = "SESSION",
        lifetime: str = "SESSION",
        actor: str = "recorder",
        at: When | None = None,
    ) -> Event:
        """Note that an item exists. Recording the very same item again changes nothing."""
        _require(
            item=item, content=content, actor=actor, **({"provenance": provenance} if provenance else {})
        )
        data = {
            "content": content,
            "content_hash": content_hash(content),
            "origin": Origin.read(origin),
            "authority": Authority.read(authority),
            "provenance": (provenance or "").strip(),
            "scope": Scope.read(scope),
            "lifetime": Lifetime.read(lifetime),
        }
        if data["authority"] is Authority.DELEGATED:
            raise Refused(_("An item cannot claim delegation. Record it, then call `delegate`."))
        with self._checking() as history:
            if (known := history.find(item)) is None:
                return self._append(at, EventKind.RECORD, actor, item, **data)
            first = known.events[0]
            if first.data | {"content": content} == data:
                return first
            message = _("`{item}` is already recorded, and cannot change. Use a new id.", item=item)
            raise Refused(f"{message} {first_difference(first.data['content'], content) or ''}".strip())

    def delegate(self, item: str, *, actor: str, scope: str, at: When | None = None) -> Event:
        """Lend an item authority in one scope. It still needs a promotion."""
        with self._checking(item) as history:
            scope = self._authorized(actor, scope)
            if history.successors(item):
                raise _replaced(item)
            if history[item].promoted:  # so this may be its last step to canon
                self._rights.check_displacing(history, actor, item)
            return self._append(at, EventKind.DELEGATE, actor, item, scope=scope)

    def promote(self, item: str, *, actor: str, provenance: str, scope: str, at: When | None = None) -> Event:
        """Approve an item as durable in `scope`. `provenance` says where the approval can be checked."""
        _require(provenance=provenance)
        if Scope.read(scope) in LOCAL_SCOPES:
            raise Refused(_("Nothing is durable in `{scope}`. Promote into a shared scope.", scope=scope))
        with self._checking(item) as history:
            scope = self._authorized(actor, scope)
            if history.successors(item):
                raise _replaced(item)
            if history[item].promoted:
                raise Refused(_("`{item}` is already promoted. To change it, supersede it.", item=item))
            self._rights.check_displacing(history, actor, item)
            for owner in history.open_conflicts(item).values():
                if not may(history.promoters, owner, scope):
                    message = _("`{owner}` must first resolve its open conflict, and could not in `{scope}`.")
                    raise Refused(message.format(owner=owner, scope=scope))
            return self._append(at, EventKind.PROMOTE, actor, item, scope=scope, provenance=provenance)

    def open_conflict(
        self, item: str, other: str, *, owner: str, actor: str = "recorder", at: When | None = None
    ) -> Event:
        """Report that two items conflict, as anyone may. `owner` must be able to rule on both."""
        _require(actor=actor)
        with self._checking(item, other) as history:
            if history.owner(item, other):
                raise Refused(_("That conflict is already open."))
            if owner not in history.promoters:
                raise Refused(_("`{actor}` may not promote anywhere, so cannot own a conflict.", actor=owner))
            for side in (item, other):
                self._rights.check_overruling(history, owner, side)
            return self._append(at, EventKind.OPEN_CONFLICT, actor, item, other, owner=owner)

    def resolve(self, *, keep: str, drop: str, actor: str, at: When | None = None) -> Event:
        """Record the owner's ruling. It promotes nothing: `drop` gives way once `keep` has earned canon."""
        with self._checking(keep, drop) as history:
            if (owner := history.owner(keep, drop)) is None:
                raise Refused(_("No conflict is open between `{item}` and `{other}`.", item=keep, other=drop))
            if actor != owner:
                raise Refused(_("Only `{owner}`, who owns this conflict, may resolve it.", owner=owner))
            if drop in reach([keep], history.successors):
                raise _replaced(keep)
            self._rights.check_overruling(history, actor, drop)
            self._rights.note_successor(history, drop, by=keep)
            return self._append(at, EventKind.RESOLVE, actor, keep, drop)

    def supersede(self, old: str, *, by: str, actor: str, at: When | None = None) -> Event:
        """Name `old`'s successor. `old` is DEPRECATED from the moment that the successor has earned canon."""
        _require(actor=actor)
        with self._checking(old, by) as history:
            if not history[old].promoted:
                raise Refused(_("`{item}` was never promoted, so there is nothing to supersede.", item=old))
            self._rights.check_overruling(history, actor, old)
            if history.successors(by):
                raise _replaced(by)
            self._rights.note_successor(history, old, by=by)
            return self._append(at, EventKind.SUPERSEDE, actor, by, old)

    def explain(self, item: str, at: When | None = None) -> Explanation:
        """One item's verdict and the events behind it."""
        with self.history(at) as history:
            return _explain(history, item)

    def evidence(self, item: str, at: When | None = None) -> Evidence:
        """One item's row, in the lesson's fields."""
        with self.history(at) as history:
            return history.evidence(item)

    def replay(self, at: When | None = None) -> dict[str, Explanation]:
        """Every item that was known at that time, with its verdict then."""
        history = WholeHistory(self.events(at), self._promoters)
        return {item: _explain(history, item) for item in history.items}

    def canon(self, at: When | None = None) -> list[str]:
        """The ids that were CANONICAL at that time, in the order that they were recorded."""
        history = WholeHistory(self.events(at), self._promoters)
        return [item for item in history.items if is_canon(judge(history.evidence(item), history.promoters))]

    def events(self, at: When | None = None) -> list[Event]:
        """The events up to that time, oldest first."""
        return _up_to(None if at is None else read_when(at), self._log)

    @property
    def head(self) -> str:
        """The newest event's digest. Kept somewhere else, it lets `audit` notice a rewritten chain."""
        return self._log.head().digest

    def audit(self, head: str | None = None) -> list[str]:
        """What was altered or removed. An empty list means that the chain is whole."""
        return self._log.audit(head)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Store the events of a `with` block together or not at all, and all at the first one's moment."""
        with self._log.db.transaction():
            outer, self._in_transaction = self._in_transaction, True
            try:
                yield
            finally:
                self._in_transaction, self._has_moment = outer, outer and self._has_moment

    @contextmanager
    def history(self, at: When | None = None) -> Iterator[History]:
        """A view of the ledger at one time, which another process's writes cannot change halfway."""
        until = None if at is None else read_when(at)
        with self._log.db.snapshot():
            yield History(lambda *wanted: _up_to(until, self._log.select(*wanted)), self._promoters)

    def close(self) -> None:
        """Let go of the file."""
        self._log.db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @cached_property
    def _promoters(self) -> dict[str, list[str]]:
        founding = self._log.founding()
        return founding.data if founding else {}

    @contextmanager
    def _checking(self, *items: str) -> Iterator[History]:
        """A transaction in which to check and write an event about `items`, which must be recorded."""
        if len(set(items)) < len(items):
            raise Refused(_("Name two different items."))
        with self.transaction():
            if (head := self._log.head()) != self._head:  # another writer, or a transaction that was undone
                self._head, self._rights = head, Rights()
            history = History(self._log.select, self._promoters)
            for item in items:
                history[item]
            yield history

    def _authorized(self, actor: str, scope: str) -> Scope:
        _require(actor=actor)
        if not may(self._promoters, actor, known := Scope.read(scope)):
            raise no_right(actor, known)
        return known

    def _append(
        self, at: When | None, kind: EventKind, actor: str, item: str, other: str = "", **data: str
    ) -> Event:
        last = self._head
        moment = same_moment(at, last.at) if self._has_moment else next_moment(at, self._clock(), last.at)
        event, self._head = self._log.append(last, moment, kind, actor, item, other, data)
        self._has_moment = True
        return event


def build_context(ledger: Ledger, at: When | None = None) -> list[str]:
    """The texts that an agent may rely on: those of the CANONICAL items, in the order recorded."""
    with ledger.history(at) as history:
        return [history[item].evidence.content for item in ledger.canon(at)]


def _up_to(until: date | datetime | None, events: Iterable[Event]) -> list[Event]:
    return [event for event in events if until is None or as_precise_as(until, event.at) <= until]


def _explain(history: History, item: str) -> Explanation:
    return Explanation(judge(history.evidence(item), history.promoters), history.story(item))


def _replaced(item: str) -> Refused:
    return Refused(_("`{item}` has lost a conflict or has a successor. Record a new item.", item=item))


def _require(**values: object) -> None:
    for name, value in values.items():
        if not isinstance(value, str) or not value.strip():
            raise Refused(_("It must be text, and not empty."), f"`{name}`")
        if value.encode(errors="ignore").decode() != value:
            raise Refused(_("It holds half of a character, and cannot be stored."), f"`{name}`")
