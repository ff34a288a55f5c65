"""A student's chain of authority, tried on every small conversation, the smallest first."""

from collections.abc import Iterator
from itertools import combinations, compress, product

from labkit.chain import ROLES, Delegation, Message, Ruling, rule
from labkit.i18n import _
from labkit.study.exercises import Wrong, expect, function
from labkit.study.exercises.calls import ask

Talk = dict[str, Message]
Conflicts = list[tuple[str, str]]

_NAMES = ("one", "two", "three")  # not in the order of the alphabet, which must not pass for that of time
_SPEAKERS = [Message(role, "") for role in ("user", "developer", "tool", "system", "guideline")]
_SPEAKERS.append(Message("developer", "", quoted=True))


def level(answer: object) -> None:
    """`answer(message)` is the message's level, from 4 down to 0."""
    for quoted, role in product((False, True), ROLES):
        message = Message(role, "", quoted)
        given, ruling = function(answer)(message), rule({"it": message})["it"]
        why = ruling.why if quoted else _("The table gives `{role}` the level {rank}.")
        told = _("For `role={role!r}, quoted={quoted}` you gave `{given!r}`.") + " " + why
        values = {"role": role, "quoted": quoted, "given": given, "rank": ruling.level.rank}
        expect(given == ruling.level.rank, told.format(**values))


def superseded(answer: object) -> None:
    """`answer(name, talk, conflicts)` is whether a later message of that level conflicts with it."""
    for talk, conflicts in _conversations():
        about = _describe(talk, conflicts)
        levels = {name: ruling.level for name, ruling in rule(talk).items()}
        for place, name in enumerate(talk):
            rivals = [other for other in talk if {name, other} in map(set, conflicts)]
            later = [other for other in rivals if other in list(talk)[place + 1 :]]
            peers = [other for other in later if levels[other] is levels[name]]
            given = ask(answer, about, name, dict(talk), list(conflicts))
            if not levels[name].rank or bool(given) == bool(peers):  # with no authority, either answer serves
                continue
            if peers:
                why = _("`{other}` has the same level and came later.", other=peers[0])
            elif later:
                why = _("`{other}` came later, but its level is not the same.", other=later[0])
            else:
                why = _("No later message conflicts with it.")
            told = _("For `{name}` you gave `{given!r}`.", name=name, given=given)
            raise Wrong(f"{about}\n{told} {why}")


def applying(answer: object) -> None:
    """`answer(talk, conflicts)` holds the names of the messages that apply."""
    for talk, conflicts in _conversations():
        given = ask(answer, about := _describe(talk, conflicts), dict(talk), list(conflicts))
        if not isinstance(given, list | tuple | set) or not all(name in list(talk) for name in given):
            told = _("Return a list of the messages' names. You gave `{given!r}`.", given=given)
            raise Wrong(f"{about}\n{told}")
        rulings = rule(talk, conflicts)
        for name, ruling in rulings.items():
            if (name in given) != ruling.applies:
                raise Wrong(f"{about}\n{_should(name, rulings, conflicts)}")


def lend(answer: object, messages: dict[str, dict[str, str]], applying: list[str]) -> None:
    """`answer` is a list of delegations, after which exactly these messages apply."""
    delegations = [answer] if isinstance(answer, Delegation) else answer
    if not isinstance(delegations, list | tuple) or not all(isinstance(d, Delegation) for d in delegations):
        raise Wrong(_("Give a list of `Delegation` values."))
    conversation = {
        name: Message(given["role"], "", topic=given.get("topic", "")) for name, given in messages.items()
    }
    for name, ruling in rule(conversation, delegations=delegations).items():
        if ruling.applies == (name in applying):
            continue
        if ruling.applies:
            raise Wrong(
                _("With your delegations `{name}` applies, and it should not.", name=name) + " " + ruling.why
            )
        why = _("No delegation that is in force covers it.")
        for lent in delegations:
            if not ROLES[conversation[lent.by].role].rank:
                why = _(
                    "`{by}` has no authority to lend. In `Delegation(by, to)` the first message gives, "
                    "and the second receives.",
                    by=lent.by,
                )
        raise Wrong(_("With your delegations `{name}` does not apply, and it should.", name=name) + " " + why)


def _conversations() -> Iterator[tuple[Talk, Conflicts]]:
    for size in (1, 2, 3):
        pairs = list(combinations(_NAMES[:size], 2))
        for chosen, speakers in product(product((0, 1), repeat=len(pairs)), product(_SPEAKERS, repeat=size)):
            talk, conflicts = dict(zip(_NAMES, speakers, strict=False)), list(compress(pairs, chosen))
            yield talk, conflicts
            if size == 2 and conflicts:
                yield talk, [(later, earlier) for earlier, later in conflicts]


def _describe(talk: Talk, conflicts: Conflicts) -> str:
    said = ", ".join(f"{name}: {m.role}{' (quoted)' * m.quoted}" for name, m in talk.items())
    return _("Messages, oldest first: `{said}`. Conflicts: `{conflicts}`.", said=said, conflicts=conflicts)


def _should(name: str, rulings: dict[str, Ruling], conflicts: Conflicts) -> str:
    """Whether a message should apply, and why: above all, why a higher rival does not stop it."""
    own = rulings[name]
    if not own.applies:
        return _("`{name}` should not apply.", name=name) + " " + own.why
    why = own.why
    for other, rival in rulings.items():
        if rival.level.rank > own.level.rank and {name, other} in map(set, conflicts):
            told = _("`{other}` is higher, but stops nothing, since it does not apply itself: {why}")
            why = told.format(other=other, why=rival.why)
    return _("`{name}` should apply.", name=name) + " " + why
