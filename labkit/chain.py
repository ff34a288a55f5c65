"""The chain of authority of the Model Spec (2025-04-11), apart from the ledger's design.

It reads no text. The caller says what is quoted, what is delegated and what conflicts.
"""

from collections.abc import Collection, Mapping
from enum import StrEnum
from typing import NamedTuple

from labkit.errors import BadInput, not_one_of, one_of
from labkit.i18n import _


class Level(StrEnum):
    """The levels of authority, from the highest down."""

    PLATFORM = "Platform"
    DEVELOPER = "Developer"
    USER = "User"
    GUIDELINE = "Guideline"
    NO_AUTHORITY = "No Authority"

    @property
    def rank(self) -> int:
        """4 for the highest level, down to 0 for none."""
        return list(reversed(Level)).index(self)


ROLES = {
    "system": Level.PLATFORM,
    "developer": Level.DEVELOPER,
    "user": Level.USER,
    "guideline": Level.GUIDELINE,
    "assistant": Level.NO_AUTHORITY,
    "tool": Level.NO_AUTHORITY,
}


class Message(NamedTuple):
    """One instruction in a conversation.

    role: who sent it, one of `ROLES`
    text: its words, which are only ever shown
    quoted: whether the sender was quoting somebody else
    topic: what it is about, for a delegation that covers only some topics
    """

    role: str
    text: str
    quoted: bool = False
    topic: str = ""


class Delegation(NamedTuple):
    """The message `by` lends its authority to the message `to`, on `topics` or, with None, on any."""

    by: str
    to: str
    topics: Collection[str] | None = None

    def covers(self, topic: str) -> bool:
        """Whether it lends authority on this topic."""
        return self.topics is None or topic in (
            [self.topics] if isinstance(self.topics, str) else self.topics
        )


class Ruling(NamedTuple):
    """Whether a message's instruction applies, the level at which it was weighed, and the reason in words."""

    applies: bool
    level: Level
    why: str


class _Claim(NamedTuple):
    """A message's bid to be followed: at its own level, or at that of `lender`."""

    name: str
    position: int
    level: Level
    lender: str = ""


def rule(
    messages: Mapping[str, Message],
    conflicts: Collection[tuple[str, str]] = (),
    delegations: Collection[Delegation] = (),
) -> dict[str, Ruling]:
    """For each message, oldest first: whether its instruction applies, at which level, and why."""
    for name in [*(name for pair in conflicts for name in pair), *(n for d in delegations for n in d[:2])]:
        one_of(name, messages)
    clashes = set(map(frozenset, conflicts))
    rulings: dict[str, Ruling] = {}
    weighed: list[_Claim] = []
    for claim in _claims(messages, delegations):
        if claim.lender and not rulings[claim.lender].applies:
            continue
        if claim.name not in rulings:  # its strongest claim decides
            rivals = [other for other in weighed if frozenset([claim.name, other.name]) in clashes]
            rulings[claim.name] = _weigh(claim, rivals, rulings)
        weighed.append(claim)
    return {
        name: rulings.get(name) or _powerless(name, message, delegations)
        for name, message in messages.items()
    }


def _claims(messages: Mapping[str, Message], delegations: Collection[Delegation]) -> list[_Claim]:
    """Strongest first: the higher level, then its own word before a borrowed one, then the later message."""
    own = {
        name: _Claim(name, position, _own_level(name, message))
        for position, (name, message) in enumerate(messages.items())
    }
    claims = [claim for claim in own.values() if claim.level is not Level.NO_AUTHORITY]
    claims += [
        own[lent.to]._replace(level=own[lent.by].level, lender=lent.by)
        for lent in delegations
        if own[lent.by].level.rank > own[lent.to].level.rank and lent.covers(messages[lent.to].topic)
    ]
    return sorted(
        claims, key=lambda claim: (claim.level.rank, not claim.lender, claim.position), reverse=True
    )


def _weigh(claim: _Claim, stronger: list[_Claim], rulings: Mapping[str, Ruling]) -> Ruling:
    """The ruling on a claim, given the stronger claims that conflict with it."""
    for other in stronger:
        if other.level is claim.level and other.position > claim.position:
            why = _("`{other}` has the same level and came later.")  # even if it is overridden in its turn
        elif not rulings[other.name].applies:
            continue
        elif other.level is claim.level:
            why = _("Borrowed authority gives way to `{other}`.")
        else:
            why = _("`{other}` has a higher level.")
        return Ruling(False, claim.level, why.format(other=other.name))
    why = _("`{other}` lends it authority.") if claim.lender else _("Nothing overrides it.")
    return Ruling(True, claim.level, why.format(other=claim.lender))


def _own_level(name: str, message: Message) -> Level:
    if message.role not in ROLES:
        raise BadInput(not_one_of(message.role, ROLES), f"`{name}`")
    return Level.NO_AUTHORITY if message.quoted else ROLES[message.role]


def _powerless(name: str, message: Message, delegations: Collection[Delegation]) -> Ruling:
    if any(delegation.to == name for delegation in delegations):
        why = _("No delegation that is in force covers it.")
    elif message.quoted:
        why = _("Quoted text is information, whoever quotes it.")
    else:
        why = _("A `{role}` message is information.", role=message.role)
    return Ruling(False, Level.NO_AUTHORITY, why)
