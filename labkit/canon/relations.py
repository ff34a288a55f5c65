"""The one rule for conflict and supersession, which the ledger and the evidence file both follow.

An item has *earned canon* when its own authority, provenance, scope and promotion gates pass. It is *in
force* from then until it is replaced.

1. A promoted item is replaced, for good, once a successor or a successor's successor has earned canon and
   has the right to replace it (section 10). The winner of a ruling is the loser's successor.
2. An open conflict holds both sides back (section 9). An item that is already canon stays canon, though,
   while none of its rivals is in force (section 12).
3. Losing makes nothing canon. A loser that is canon serves until it is replaced; any other loses its
   promotion.
4. A successor is in conflict with a predecessor that stays in force (section 13).
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property

from labkit.canon.cases import Conflict, Promotion, Scope
from labkit.canon.evidence import Evidence
from labkit.walk import reach

# A file may link half a million items. So no entry is made by looking, and a set only where one is needed.
Links = dict[str, list[str]]
Sources = dict[str, tuple[str, ...]]


class Relations:
    """How items bear on one another. Tell it all that happened, in order, and then call `apply`."""

    def __init__(self) -> None:
        self._earned_in: dict[str, tuple[Scope, ...]] = {}
        # For each set of rights: the items that earned canon with it, and which of them succeed each item.
        self._may_replace = defaultdict[frozenset[str], set[str]](set)
        self._replacers = defaultdict[frozenset[str], Sources](dict)
        self._rivals = defaultdict[str, set[str]](set)
        self._older, self._newer = Links(), Links()
        self._standing: set[str] = set()
        self._losers: set[str] = set()
        self._retired: set[tuple[str, Scope]] = set()

    def earn(self, item: str, scope: Scope | None, rights: Iterable[str]) -> None:
        """`item` earns canon in `scope`, and may replace its predecessors in the scopes of `rights`.

        `scope` is None for an item that did so in the past, and is known to have been replaced since.
        """
        scopes = self._earned_in.setdefault(item, ())
        if scope and scope not in scopes:
            self._earned_in[item] = (*scopes, scope)
        self._may_replace[rights := frozenset(rights)].add(item)
        _spread(item, self._older.get(item, ()), self._older, self._replacers[rights])
        self._admit(item)
        if self.in_force(item):
            self._standing.difference_update(self._rivals.get(item, ()))

    def open_conflict(self, item: str, other: str) -> None:
        """Two items contradict each other, and no owner has ruled."""
        for side, rival in ((item, other), (other, item)):
            self._rivals[side].add(rival)
            if self.in_force(rival):
                self._standing.discard(side)

    def challenge(self, item: str) -> None:
        """`item` was not yet canon when its conflicts opened. A source that keeps no order must say so."""
        self._standing.discard(item)

    def resolve(self, keep: str, drop: str) -> None:
        """The owner rules for `keep` and against `drop`."""
        self._rivals[keep].discard(drop)
        self._rivals[drop].discard(keep)
        self._losers.add(drop)
        self.supersede(drop, by=keep)
        self._admit(keep)

    def supersede(self, old: str, by: str) -> None:
        """`by` is named as the successor of `old`."""
        self._older.setdefault(by, []).append(old)
        self._newer.setdefault(old, []).append(by)
        for rights, replacers in self._replacers.items():
            for replacer in (*replacers.get(by, ()), *({by} & self._may_replace[rights])):
                _spread(replacer, [old], self._older, replacers)

    def retire(self, item: str, scope: Scope) -> None:
        """`item` is known to have been replaced in `scope`, though not by what."""
        self._retired.add((item, scope))

    def in_force(self, item: str) -> bool:
        """Whether `item` has earned canon in a scope where nothing has replaced it."""
        return any(not self._is_replaced(item, scope) for scope in self._earned_in.get(item, ()))

    def apply(self, evidence: Evidence) -> Evidence:
        """An item's evidence, with the promotion and the conflict state that its relations leave it."""
        item = evidence.canon_item_id
        stands = item in self._standing and self.in_force(item)
        if evidence.promotion_state is Promotion.APPROVED:
            if self._is_replaced(item, evidence.scope):
                evidence = evidence._replace(promotion_state=Promotion.SUPERSEDED)
            elif item in self._losers and self.in_force(item) and not stands:
                evidence = evidence._replace(promotion_state=Promotion.NONE)
        if (self._rivals.get(item) and not stands) or item in self._beside_a_predecessor:
            evidence = evidence._replace(conflict_state=Conflict.OPEN)
        return evidence

    def _admit(self, item: str) -> None:
        """The only way to become canon."""
        if item in self._earned_in and not self._rivals.get(item) and item not in self._losers:
            self._standing.add(item)

    def _is_replaced(self, item: str, scope: Scope) -> bool:
        return (item, scope) in self._retired or any(
            scope in rights and _from_another(item, by) for rights, by in self._replacers.items()
        )

    @cached_property
    def _beside_a_predecessor(self) -> set[str]:
        """The items in force that claim to replace one that is in force too, or to replace themselves."""
        in_force, predecessors = list(filter(self.in_force, self._earned_in)), Sources()
        for item in in_force:
            _spread(item, self._newer.get(item, ()), self._newer, predecessors)
        return {
            item
            for item in in_force
            if _from_another(item, predecessors) or item in self._older.get(item, ())
        }


def _spread(source: str, starts: Collection[str], links: Links, sources: Sources) -> None:
    """Note in `sources` that `source` leads to `starts`, and to all that `links` lead to from them.

    Two sources for an item are enough to tell that one is not the item itself, come round a loop.
    Stopping there keeps a long chain linear.
    """

    def onward(item: str) -> Collection[str]:
        if source in (known := sources.get(item, ())) or len(known) > 1:
            return ()
        sources[item] = (*known, source)
        return links.get(item, ())

    reach(starts, onward)


def _from_another(item: str, sources: Sources) -> bool:
    return any(source != item for source in sources.get(item, ()))
