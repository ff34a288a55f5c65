"""What a ledger's events say about an item at one moment."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache

from labkit.canon.cases import Authority, Case, Conflict, Lifetime, Origin, Promotion, Scope
from labkit.canon.evidence import Evidence, Promoters, judge, stands
from labkit.canon.ledger.events import Event
from labkit.errors import BadInput
from labkit.i18n import _
from labkit.walk import reach


@dataclass
class Item:
    """One item's own events, folded. Its neighbours have not been consulted yet."""

    evidence: Evidence
    events: list[Event]
    open_conflicts: dict[str, str] = field(default_factory=dict)  # the other item, and the owner
    successors: list[str] = field(default_factory=list)
    predecessors: list[str] = field(default_factory=list)

    @property
    def promoted(self) -> bool:
        return self.evidence.promotion_state is Promotion.APPROVED


class History:
    def __init__(self, events_about: Callable[[str], list[Event]], promoters: Promoters) -> None:
        self.promoters = promoters
        self.find = cache(lambda item_id: _fold(item_id, events_about(item_id)))

    def __getitem__(self, item_id: str) -> Item:
        if (item := self.find(item_id)) is None:
            raise BadInput(_("The ledger has no item `{item}` at that time.", item=item_id))
        return item

    def evidence(self, item_id: str) -> Evidence:
        item = self[item_id]
        evidence = item.evidence._replace(conflicts_with=tuple(item.open_conflicts))
        if item.promoted and any(map(self._stands, self._successors(item_id))):
            evidence = evidence._replace(promotion_state=Promotion.SUPERSEDED)
        if item.open_conflicts and (not self._stands(item_id) or any(map(self._stands, item.open_conflicts))):
            return evidence._replace(conflict_state=Conflict.OPEN)
        return evidence._replace(conflict_state=Conflict.RESOLVED if evidence.resolved_by else Conflict.NONE)

    def case(self, evidence: Evidence) -> Case:
        # The ledger checked the conflict's owner when it took the event.
        return judge(evidence, self.promoters)._replace(conflict=evidence.conflict_state)

    def story(self, item_id: str) -> tuple[str, ...]:
        """Its events in words, with the promotions of the items that challenge or replace it."""
        item = self[item_id]
        events = list(item.events)
        for other in {*self._successors(item_id), *item.open_conflicts}:
            events += [event for event in self[other].events if event.kind == "promote"]
        return tuple(map(str, sorted(events, key=lambda event: event.seq)))

    def displaced_by(self, item_id: str) -> list[Evidence]:
        """The promoted items, still in force, that would give way if this one earned canon."""
        earlier = map(self.evidence, self._reach(item_id, lambda item: item.predecessors))
        return [evidence for evidence in earlier if evidence.promotion_state is Promotion.APPROVED]

    def _successors(self, item_id: str) -> list[str]:
        return self._reach(item_id, lambda item: item.successors)

    def _reach(self, start: str, links: Callable[[Item], list[str]]) -> list[str]:
        """Along the links, through items that never earned canon, as far as the first that did."""
        return reach(
            [start], lambda name: links(self[name]) if name == start or not self._stands(name) else ()
        )[1:]

    def _stands(self, item_id: str) -> bool:
        return stands(self[item_id].evidence, self.promoters)


def _fold(item_id: str, events: list[Event]) -> Item | None:
    if not events:
        return None
    data = events[0].data
    evidence = Evidence(
        canon_item_id=item_id,
        content=data["content"],
        content_hash=data["content_hash"],
        source_origin=Origin(data["origin"]),
        authority_level=Authority(data["authority"]),
        provenance_ref=data["provenance"],
        scope=Scope(data["scope"]),
        lifetime=Lifetime(data["lifetime"]),
        conflict_state=Conflict.NONE,
    )
    item, delegations = Item(evidence, events), {}
    for event in events[1:]:
        neighbour = event.other if event.item == item_id else event.item
        if event.kind == "delegate":
            delegations[event.data["scope"]] = event.actor
        elif event.kind == "promote":
            evidence = evidence._replace(
                promotion_state=Promotion.APPROVED,
                promotion_authority=event.actor,
                scope=Scope(event.data["scope"]),
                lifetime=Lifetime.DURABLE,
            )
        elif event.kind == "open_conflict":
            item.open_conflicts[neighbour] = event.data["owner"]
        elif event.kind == "resolve":
            del item.open_conflicts[neighbour]
            evidence = evidence._replace(resolved_by=event.actor)
        elif event.item == item_id:
            evidence = evidence._replace(supersedes_ref=neighbour)
        if event.kind in ("resolve", "supersede"):
            (item.successors if event.other == item_id else item.predecessors).append(neighbour)
    item.evidence = evidence._replace(delegated_by=delegations.get(evidence.scope, ""))
    return item
