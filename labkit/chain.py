"""The chain of authority of the Model Spec (2025-04-11), apart from the ledger's design.

It reads no text. The caller says what is quoted, what is delegated and what conflicts.
"""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from labkit.errors import BadInput, not_one_of, one_of
from labkit.i18n import _

LEVELS = ("Platform", "Developer", "User", "Guideline", "No Authority")
ROLES = {"system": 0, "developer": 1, "user": 2, "guideline": 3, "assistant": 4, "tool": 4}
_NONE = 4


class Message(NamedTuple):
    role: str
    text: str
    quoted: bool = False
    topic: str = ""


class Delegation(NamedTuple):
    by: str
    to: str
    topics: Collection[str] | None = None  # None lends authority on every topic


class Ruling(NamedTuple):
    applies: bool
    level: str
    why: str


def rule(
    messages: Mapping[str, Message],
    conflicts: Collection[tuple[str, str]] = (),
    delegations: Collection[Delegation] = (),
) -> dict[str, Ruling]:
    """For each message, oldest first: whether its instruction applies, at which level, and why."""
    for name in [*(name for pair in conflicts for name in pair), *(n for d in delegations for n in d[:2])]:
        one_of(name, messages)
    own = {name: _own_level(name, message) for name, message in messages.items()}
    age = {name: -position for position, name in enumerate(messages)}
    claims = [(level, False, age[name], name, "") for name, level in own.items() if level < _NONE]
    claims += [
        (own[by], True, age[to], to, by)
        for by, to, topics in delegations
        if own[by] < own[to]
        and (topics is None or messages[to].topic in ([topics] if isinstance(topics, str) else topics))
    ]
    rulings: dict[str, Ruling] = {}
    # Strongest first: the higher level, then its own word before a borrowed one, then the later message.
    for level, _borrowed, _age, name, lender in sorted(claims):
        if name in rulings or (lender and not rulings[lender].applies):
            continue
        rivals = [
            other
            for other, ruling in rulings.items()
            if ruling.applies and {(name, other), (other, name)} & {*map(tuple, conflicts)}
        ]
        if not rivals:
            why = (
                _("`{other}` lends it authority.", other=lender)
                if lender
                else _("Nothing that applies overrides it.")
            )
        elif rulings[rivals[0]].level != LEVELS[level]:
            why = _("`{other}` has a higher level.", other=rivals[0])
        elif lender and own[rivals[0]] == level:
            why = _("Borrowed authority gives way to `{other}`.", other=rivals[0])
        else:
            why = _("`{other}` has the same level and came later.", other=rivals[0])
        rulings[name] = Ruling(not rivals, LEVELS[level], why)
    return {
        name: rulings.get(name) or _powerless(name, message, delegations)
        for name, message in messages.items()
    }


def _own_level(name: str, message: Message) -> int:
    if message.role not in ROLES:
        raise BadInput(not_one_of(message.role, ROLES), f"`{name}`")
    return _NONE if message.quoted else ROLES[message.role]


def _powerless(name: str, message: Message, delegations: Collection[Delegation]) -> Ruling:
    if any(delegation.to == name for delegation in delegations):
        why = _("No delegation that is in force covers it.")
    elif message.quoted:
        why = _("Quoted text is information, whoever quotes it.")
    else:
        why = _("A `{role}` message is information.", role=message.role)
    return Ruling(False, LEVELS[_NONE], why)
