"""What a ledger's events say about an item at one moment. Only the events that bear on it are read."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from labkit.canon.cases import SHARED_SCOPES, Authority, Conflict, Lifetime, Origin, Promotion, Scope
from labkit.canon.evidence import Evidence, Promoters, has_earned_canon, may_rule
from labkit.canon.ledger.events import Event, EventKind
from labkit.canon.relations import Relations
from labkit.errors import BadInput
from labkit.i18n import _
from labkit.walk import reach

_OWN = (EventKind.RECORD, EventKind.DELEGATE, EventKind.PROMOTE)
_DISPUTING = (EventKind.OPEN_CONFLICT, EventKind.RESOLVE)
_REPLACING = (EventKind.RESOLVE, EventKind.SUPERSEDE)
_LINKING = (EventKind.OPEN_CONFLICT, *_REPLACING)

# The events of some kinds with an `item` and an `other`, oldest first. None matches any.
Select = Callable[[Collection[EventKind], str | None, str | None], list[Event]]


class Item(NamedTuple):
    """What an item's own events say of it, before any other item is consulted.

    evidence: its row, with no conflict and no successor
    events: its record, its delegations and its promotion, oldest first
    earning: the one of those with which it earned canon, if it has
    """

    evidence: Evidence
    events: list[Event]
    earning: Event | None

    @property
    def promoted(self) -> bool:
        """Whether it was ever promoted."""
        return self.evidence.promotion_state is Promotion.APPROVED


class History:
    """Items as the events that `select` finds leave them. What it has read, it does not read again."""

    def __init__(self, select: Select, promoters: Promoters) -> None:
        self.promoters, self._select = promoters, select
        self._items: dict[str, Item | None] = {}
        self._linking: dict[str, list[Event]] = {}
        self._replacing: dict[str, list[Event]] = {}

    def __getitem__(self, item: str) -> Item:
        if (found := self.find(item)) is None:
            raise BadInput(_("The ledger has no item `{item}` at that time.", item=item))
        return found

    def find(self, item: str) -> Item | None:
        """An item by its id, or None if it had not been recorded."""
        if not isinstance(item, str):  # None would select the events of every item
            raise BadInput(_("It must be text, and not empty."), "`item`")
        if item not in self._items:
            events = self._select(_OWN, item, None)
            self._items[item] = _item(events, self.promoters) if events else None
        return self._items[item]

    def evidence(self, item: str) -> Evidence:
        """An item's row, with all that its conflicts and successors make of it."""
        evidence = self[item].evidence
        if not (links := self._links(item)):
            return evidence
        rulers = [event.actor for event in links if event.kind is EventKind.RESOLVE] or [""]
        replaced = [e.other for e in links if (e.kind, e.item) == (EventKind.SUPERSEDE, item)] or [""]
        # A ruling from before a promotion into a wider scope says nothing about that scope.
        resolved = may_rule(self.promoters, rulers[-1], evidence.scope)
        return self._relations(item).apply(
            evidence._replace(
                conflict_state=Conflict.RESOLVED if resolved else Conflict.NONE,
                conflicts_with=tuple(self.open_conflicts(item)),
                resolved_by=rulers[-1],
                supersedes_ref=replaced[-1],
            )
        )

    def story(self, item: str) -> tuple[str, ...]:
        """An item's events in words, with the promotions of the items that challenge or replace it."""
        if not self._links(item):
            return tuple(map(str, self[item].events))
        others = {*self._heirs(item), *self.open_conflicts(item)}
        promotions = [e for other in others for e in self[other].events if e.kind is EventKind.PROMOTE]
        return tuple(map(str, _in_order([*self[item].events, *self._links(item), *promotions])))

    def open_conflicts(self, item: str) -> dict[str, str]:
        """The owner of each conflict that an item has open, by the other item's id."""
        return _open_conflicts(item, self._links(item))

    def owner(self, item: str, other: str) -> str | None:
        """The owner of the conflict that is open between two items, if one is."""
        events = self._select(_DISPUTING, item, other) + self._select(_DISPUTING, other, item)
        return _open_conflicts(item, _in_order(events)).get(other)

    def successors(self, item: str) -> list[str]:
        """The items that were named to replace this one, or won a ruling against it."""
        return [event.item for event in self._successions(item)]

    def waiting_for(self, item: str) -> list[str]:
        """The items that this one succeeds, for as long as it has not earned canon."""
        return [] if self[item].earning else self._predecessors(item)

    def _predecessors(self, item: str) -> list[str]:
        return [event.other for event in self._select(_REPLACING, item, None)]

    def _heirs(self, item: str) -> list[str]:
        """The promoted items among `item`'s successors, as far as the first that has earned canon."""
        return [name for name in self._with_successors([item])[1:] if self[name].promoted]

    def _relations(self, item: str) -> Relations:
        """The rule, told every event that can change this item's verdict."""
        events, parties = list(self._links(item)), {item}
        # Which of its rivals were in force matters only to an item that may or may not have stood.
        if self[item].earning and (self.open_conflicts(item) or self.successors(item)):
            parties.update(name for e in events if e.kind in _DISPUTING for name in (e.item, e.other))
        for name in self._with_successors(parties):
            if earning := self[name].earning:
                events.append(earning)
            if name in parties or not earning:
                events += self._successions(name)
        return self._told(events)

    def _told(self, events: Iterable[Event]) -> Relations:
        """The rule, told of events that link two items or with which one earned canon."""
        relations = Relations()
        for event in _in_order(events):
            if event.kind is EventKind.OPEN_CONFLICT:
                relations.open_conflict(event.item, event.other)
            elif event.kind is EventKind.RESOLVE:
                relations.resolve(keep=event.item, drop=event.other)
            elif event.kind is EventKind.SUPERSEDE:
                relations.supersede(event.other, by=event.item)
            else:  # the ledger has refused every event whose actor lacked the right to replace
                relations.earn(event.item, self[event.item].evidence.scope, rights=SHARED_SCOPES)
        return relations

    def _with_successors(self, items: Collection[str]) -> list[str]:
        """`items`, and the successors of each as far as the first that has earned canon."""
        return reach(
            items, lambda name: self.successors(name) if name in items or not self[name].earning else ()
        )

    def _successions(self, item: str) -> list[Event]:
        if item not in self._replacing:
            self._replacing[item] = self._select(_REPLACING, None, item)
        return self._replacing[item]

    def _links(self, item: str) -> list[Event]:
        if item not in self._linking:
            events = self._select(_LINKING, item, None) + self._select(_LINKING, None, item)
            self._linking[item] = events and _in_order(events)
        return self._linking[item]


class WholeHistory(History):
    """A history for questions about every item, which tells the rule all the events once.

    items: the ids, in the order that they were recorded
    """

    def __init__(self, events: list[Event], promoters: Promoters) -> None:
        about = defaultdict[str | None, list[Event]](list)
        for event in events:
            for name in filter(None, (event.item, event.other)):
                about[name].append(event)

        def select(kinds: Collection[EventKind], item: str | None, other: str | None) -> list[Event]:
            found = about.get(item or other, ())
            return [
                e for e in found if e.kind in kinds and item in (None, e.item) and other in (None, e.other)
            ]

        super().__init__(select, promoters)
        self.items = [event.item for event in events if event.kind is EventKind.RECORD]
        links = [event for event in events if event.kind in _LINKING]
        earnings = (self[name].earning for event in links for name in (event.item, event.other))
        self._rule = self._told([*links, *filter(None, earnings)])

    def _heirs(self, item: str) -> list[str]:
        return self._all_heirs.get(item, [])

    @cached_property
    def _all_heirs(self) -> dict[str, list[str]]:
        heirs = defaultdict[str, list[str]](list)
        for heir in self.items:
            if self[heir].promoted and self._links(heir):
                for name in reach(self._predecessors(heir), self.waiting_for):
                    heirs[name].append(heir)
        return heirs

    def _relations(self, item: str) -> Relations:
        return self._rule


def _item(events: list[Event], promoters: Promoters) -> Item:
    """An item as its record, its delegations and its promotion leave it."""
    data = events[0].data
    evidence = Evidence(
        canon_item_id=events[0].item,
        content=data["content"],
        content_hash=data["content_hash"],
        source_origin=Origin(data["origin"]),
        authority_level=Authority(data["authority"]),
        provenance_ref=data["provenance"],
        scope=Scope(data["scope"]),
        lifetime=Lifetime(data["lifetime"]),
        conflict_state=Conflict.NONE,
    )
    recorded, delegators, earning = evidence, {}, None
    for event in events[1:]:
        if event.kind is EventKind.DELEGATE:
            delegators[event.data["scope"]] = event.actor
        else:
            evidence = recorded._replace(
                promotion_state=Promotion.APPROVED,
                promotion_authority=event.actor,
                scope=Scope(event.data["scope"]),
                lifetime=Lifetime.DURABLE,
            )
        if delegator := delegators.get(evidence.scope):
            evidence = evidence._replace(authority_level=Authority.DELEGATED, delegated_by=delegator)
        if not earning and has_earned_canon(evidence, promoters):
            earning = event
    return Item(evidence, events, earning)


def _in_order(events: Iterable[Event]) -> list[Event]:
    """The events oldest first, each once."""
    return sorted({event.seq: event for event in events}.values(), key=attrgetter("seq"))


def _open_conflicts(item: str, events: list[Event]) -> dict[str, str]:
    owners = {}
    for event in events:
        rival = event.other if event.item == item else event.item
        if event.kind is EventKind.OPEN_CONFLICT:
            owners[rival] = event.data["owner"]
        elif event.kind is EventKind.RESOLVE:
            del owners[rival]
    return owners
