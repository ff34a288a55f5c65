"""Who may rule against an item, and against all that would give way to it."""

from labkit.canon.cases import Promotion, Scope
from labkit.canon.evidence import may_rule
from labkit.canon.ledger.events import Refused
from labkit.canon.ledger.history import History
from labkit.i18n import _
from labkit.walk import reach


class Rights:
    """Refuses an actor who lacks a right. It must be told of each ruling and supersession that is written.

    It remembers the scopes that are at stake behind an item, so that the item's next ruling need not go
    through all its earlier ones. A scope may stay at stake after its item is replaced, which costs only time.
    """

    def __init__(self) -> None:
        self._at_stake: dict[str, frozenset[Scope]] = {}

    def check_overruling(self, history: History, actor: str, item: str) -> None:
        """Refuse an actor who may not rule against `item`, or against what it would replace."""
        if not may_rule(history.promoters, actor, scope := history[item].evidence.scope):
            raise no_right(actor, scope).at(f"`{item}`")
        self.check_displacing(history, actor, item)

    def check_displacing(self, history: History, actor: str, item: str) -> None:
        """Refuse an actor who may not rule against what `item` would replace if it earned canon."""
        if all(may_rule(history.promoters, actor, scope) for scope in self._behind(history, item)):
            return
        for name in reach([item], history.waiting_for)[1:]:
            scope = history[name].evidence.scope
            if not may_rule(history.promoters, actor, scope) and _is_approved(history, name):
                raise no_right(actor, scope).at(f"`{name}`")

    def note_successor(self, history: History, old: str, by: str) -> None:
        """What is at stake in `old` is now at stake behind `by`, and behind all that succeed `by`."""
        scopes = self._behind(history, old).union(_promoted_in(history, [old]))
        for name in reach([by], lambda name: () if scopes <= self._known(name) else history.successors(name)):
            if name in self._at_stake:
                self._at_stake[name] |= scopes

    def _behind(self, history: History, item: str) -> frozenset[Scope]:
        """The scopes of the promoted items that would give way if `item` earned canon."""
        if history[item].earning:
            return frozenset()
        if item not in self._at_stake:
            found = reach([item], lambda name: () if name in self._at_stake else history.waiting_for(name))
            self._at_stake[item] = _promoted_in(history, found[1:]).union(*map(self._known, found))
        return self._at_stake[item]

    def _known(self, item: str) -> frozenset[Scope]:
        return self._at_stake.get(item, frozenset())


def no_right(actor: str, scope: Scope) -> Refused:
    """The refusal of an actor who is no promoter in `scope`."""
    return Refused(_("`{actor}` has no right to decide in `{scope}`.", actor=actor, scope=scope))


def _promoted_in(history: History, items: list[str]) -> frozenset[Scope]:
    return frozenset(history[item].evidence.scope for item in items if history[item].promoted)


def _is_approved(history: History, item: str) -> bool:
    return history[item].promoted and history.evidence(item).promotion_state is Promotion.APPROVED
