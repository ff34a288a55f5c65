"""The Authority Ledger: which events it accepts, and what can be asked of it. No state is ever stored."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import UTC, datetime, time
from typing import Self

from labkit.canon.cases import LOCAL_SCOPES, Authority, Lifetime, Origin, Scope
from labkit.canon.evidence import Evidence, Promoters, may
from labkit.canon.evidence_file import read_promoters
from labkit.canon.gates import Explanation
from labkit.canon.identity import content_hash, first_difference
from labkit.canon.ledger.events import Event, EventLog, When, moment
from labkit.canon.ledger.history import History
from labkit.canon.rules import State
from labkit.errors import BadInput
from labkit.files.reading import FilePath
from labkit.i18n import _


class Refused(BadInput):
    """The ledger did not accept an event, and wrote nothing."""


class Ledger:
    """In memory, or in the SQLite file at `path`.

    `promoters` says who may promote in which scopes. It is the ledger's first event, and cannot change.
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
        if not self._log.head()[0]:
            with self.transaction():
                if not self._log.head()[0]:
                    self._log.append(None, "found", "", "", "", given)
        if promoters is not None and given != self.promoters:
            self.close()
            raise Refused(_("This ledger was founded with other promoters. Open it without naming any."))

    @property
    def promoters(self) -> dict[str, list[str]]:
        founding = self._log.founding()
        return founding.data if founding else {}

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
                return self._append(at, "record", actor, item, **data)
            first = known.events[0]
            if first.data | {"content": content} == data:
                return first
            message = _("`{item}` is already recorded, and cannot change. Use a new id.", item=item)
            raise Refused(f"{message} {first_difference(first.data['content'], content) or ''}".strip())

    def delegate(self, item: str, *, actor: str, scope: str, at: When | None = None) -> Event:
        """Lend an item authority in one scope. It still needs a promotion."""
        with self._checking(item) as history:
            scope = self._authorized(actor, scope)
            if history[item].successors:
                raise _replaced(item)
            if history[item].promoted:  # so this may be its last step to canon
                self._may_overrule(actor, *history.displaced_by(item))
            return self._append(at, "delegate", actor, item, scope=scope)

    def promote(self, item: str, *, actor: str, provenance: str, scope: str, at: When | None = None) -> Event:
        """Approve an item as durable in `scope`. `provenance` says where the approval can be checked."""
        _require(provenance=provenance)
        if Scope.read(scope) in LOCAL_SCOPES:
            raise Refused(_("Nothing is durable in `{scope}`. Promote into a shared scope.", scope=scope))
        with self._checking(item) as history:
            scope = self._authorized(actor, scope)
            if history[item].successors:
                raise _replaced(item)
            if history[item].promoted:
                raise Refused(_("`{item}` is already promoted. To change it, supersede it.", item=item))
            self._may_overrule(actor, *history.displaced_by(item))
            for owner in history[item].open_conflicts.values():
                if not may(history.promoters, owner, scope):
                    message = _("`{owner}` must first resolve its open conflict, and could not in `{scope}`.")
                    raise Refused(message.format(owner=owner, scope=scope))
            return self._append(at, "promote", actor, item, scope=scope, provenance=provenance)

    def open_conflict(
        self, item: str, other: str, *, owner: str, actor: str = "recorder", at: When | None = None
    ) -> Event:
        """Anyone may report a conflict. Its `owner` must be able to rule on both items."""
        _require(actor=actor)
        with self._checking(item, other) as history:
            if other in history[item].open_conflicts:
                raise Refused(_("That conflict is already open."))
            if owner not in history.promoters:
                raise Refused(_("`{actor}` may not promote anywhere, so cannot own a conflict.", actor=owner))
            for side in (item, other):
                self._may_overrule(owner, history[side].evidence, *history.displaced_by(side))
            return self._append(at, "open_conflict", actor, item, other, owner=owner)

    def resolve(self, *, keep: str, drop: str, actor: str, at: When | None = None) -> Event:
        """The owner's ruling. It promotes nothing: `drop` gives way once `keep` has earned canon."""
        with self._checking(keep, drop) as history:
            if (owner := history[keep].open_conflicts.get(drop)) is None:
                raise Refused(_("No conflict is open between `{item}` and `{other}`.", item=keep, other=drop))
            if actor != owner:
                raise Refused(_("Only `{owner}`, who owns this conflict, may resolve it.", owner=owner))
            if drop in history[keep].successors:
                raise _replaced(keep)
            self._may_overrule(actor, history[drop].evidence, *history.displaced_by(drop))
            return self._append(at, "resolve", actor, keep, drop)

    def supersede(self, old: str, *, by: str, actor: str, at: When | None = None) -> Event:
        """Name `old`'s successor. `old` is DEPRECATED from the moment that the successor has earned canon."""
        with self._checking(old, by) as history:
            if not history[old].promoted:
                raise Refused(_("`{item}` was never promoted, so there is nothing to supersede.", item=old))
            self._may_overrule(actor, history[old].evidence, *history.displaced_by(old))
            if history[by].successors:
                raise _replaced(by)
            return self._append(at, "supersede", actor, by, old)

    def explain(self, item: str, at: When | None = None) -> Explanation:
        """One item's verdict and the events behind it: now, or as of `at` (the end of that day, in UTC)."""
        with self.history(at) as history:
            return _explain(history, item)

    def evidence(self, item: str, at: When | None = None) -> Evidence:
        with self.history(at) as history:
            return history.evidence(item)

    def replay(self, at: When | None = None) -> dict[str, Explanation]:
        """Every item that was known at that time, with its verdict then."""
        about = defaultdict(list)
        for event in self.events(at):
            about[event.item].append(event)
            if event.other:
                about[event.other].append(event)
        history = History(about.__getitem__, self.promoters)
        return {item: _explain(history, item) for item in about}

    def canon(self, at: When | None = None) -> list[str]:
        """The ids that were CANONICAL at that time."""
        return [item for item, verdict in self.replay(at).items() if verdict.state is State.CANONICAL]

    def events(self, at: When | None = None) -> list[Event]:
        return self._log.until(_end_of(at))

    @property
    def head(self) -> str:
        """The newest event's digest. Kept somewhere else, it lets `audit` notice a rewritten chain."""
        return self._log.head()[2]

    def audit(self, head: str | None = None) -> list[str]:
        """What was altered or removed. An empty list means that the chain is whole."""
        return self._log.audit(head)

    def transaction(self) -> AbstractContextManager[None]:
        """The events written inside a `with` block are stored together, or not at all."""
        return self._log.db.transaction()

    @contextmanager
    def history(self, at: When | None = None) -> Iterator[History]:
        """A consistent view, which another process's writes cannot change halfway."""
        until = _end_of(at)
        with self._log.db.snapshot():
            yield History(lambda item: self._log.about(item, until), self.promoters)

    def close(self) -> None:
        self._log.db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    @contextmanager
    def _checking(self, *items: str) -> Iterator[History]:
        if len(set(items)) < len(items):
            raise Refused(_("Name two different items."))
        with self.transaction(), self.history() as history:
            for item in items:
                history[item]
            yield history

    def _authorized(self, actor: str, scope: str) -> Scope:
        _require(actor=actor)
        if not may(self.promoters, actor, known := Scope.read(scope)):
            raise Refused(_("`{actor}` has no right to decide in `{scope}`.", actor=actor, scope=known))
        return known

    def _may_overrule(self, actor: str, *items: Evidence) -> None:
        for item in items:
            if item.scope not in LOCAL_SCOPES:
                try:
                    self._authorized(actor, item.scope)
                except Refused as error:
                    raise error.at(f"`{item.canon_item_id}`") from None

    def _append(
        self, at: When | None, kind: str, actor: str, item: str, other: str = "", **data: str
    ) -> Event:
        now = moment(self._clock(), time.min)
        when, latest = (
            moment(at or now, time.min),
            moment(at or now, time.max),
        )  # these differ for a bare date
        if when > now:
            # East of Greenwich, today's date begins before its day does in UTC.
            if when == latest or when.date() != now.astimezone().date():
                raise Refused(_("`{when}` is in the future. Check the date and the clock.", when=at))
            when = now
        if stamp := self._log.head()[1]:
            last = datetime.fromisoformat(stamp)
            if at and latest < last:
                message = _("`{when}` is before the newest event, of `{last}`. The past cannot be changed.")
                raise Refused(message.format(when=at, last=f"{last:%Y-%m-%d %H:%M}"))
            when = max(when, last)
        return self._log.append(when, kind, actor, item, other, data)


def _explain(history: History, item: str) -> Explanation:
    return Explanation(history.case(history.evidence(item)), history.story(item))


def _end_of(at: When | None) -> datetime | None:
    return None if at is None else moment(at, time.max)


def _replaced(item: str) -> Refused:
    return Refused(_("`{item}` has lost a conflict or has a successor. Record a new item.", item=item))


def _require(**values: object) -> None:
    for name, value in values.items():
        if not isinstance(value, str) or not value.strip():
            raise Refused(_("It must be text, and not empty."), f"`{name}`")
        if value.encode(errors="ignore").decode() != value:
            raise Refused(_("It holds half of a character, and cannot be stored."), f"`{name}`")
