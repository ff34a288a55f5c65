"""Why a state is wrong for a case, in terms of that case."""

from collections.abc import Callable

from labkit.canon.cases import BASELINE, Case
from labkit.canon.rules import RULES, State, VerdictRule, deciding_rule
from labkit.i18n import N_, _
from labkit.study.headings import reread

_AUTHORITY = 5  # the section on it: the rule that a lack of authority trips belongs to promotion's

# What each state is for, and the fields that say whether a case is like that.
_MEANINGS = {
    State.CANONICAL: (N_("`CANONICAL` needs every gate to pass, and here one fails."), ()),
    State.PROVISIONAL: (
        N_("`PROVISIONAL` is for an item that still waits for authority or for an authorized approval."),
        ("authority", "promotion"),
    ),
    State.SESSION_LOCAL: (
        N_("`SESSION_LOCAL` is for an item that is limited to one agent, task or session."),
        ("scope", "lifetime"),
    ),
    State.EXTERNAL_UNTRUSTED: (
        N_("`EXTERNAL_UNTRUSTED` is for text from a tool or from retrieval, with no delegated authority."),
        ("origin", "authority"),
    ),
    State.DEPRECATED: (N_("`DEPRECATED` is for an item that newer canon has replaced."), ("promotion",)),
    State.UNKNOWN: (
        N_("`UNKNOWN` is for missing evidence: a text that cannot be traced, or an approval with no name."),
        ("provenance", "promotion"),
    ),
    State.INCONCLUSIVE: (N_("`INCONCLUSIVE` is for a conflict that is still open."), ("conflict",)),
    State.HOLD: (N_("`HOLD` is for a handoff whose declared filter was not applied."), ("filter_ok",)),
}


def why_not(case: Case, state: State, fact: Callable[[str], str] | None = None) -> str:
    """Why the lesson does not allow `state`, what counts instead, and where that is taught.

    It does not name the right state. `fact(field)` words one of the case's values, by default as code.
    """

    def facts(fields: tuple[str, ...]) -> str:
        return " ".join(fact(name) if fact else f"`{name}={getattr(case, name)}`" for name in fields)

    (meaning, fields), rule = _MEANINGS[state], deciding_rule(case)
    claimed = [other for other in RULES if other.state is state]
    if state is State.CANONICAL:
        against = _(meaning)
    elif any(other.applies(case) for other in claimed):
        against = _("{meaning} That is so here, but the lesson puts another rule first.", meaning=_(meaning))
    else:
        against = _("{meaning} But here: {facts}", meaning=_(meaning), facts=facts(fields))
    decisive = _decisive(rule, case)
    instead = f"{_('What counts: {rule}', rule=_(rule.when))} {facts(decisive)}".strip()
    if "authority" in decisive and case.promotion == "APPROVED":
        instead += " " + _(
            "The approval does not make up for that: authority and promotion are separate gates."
        )
    if rule.state is State.CANONICAL:
        section = claimed[0].section
    else:
        section = _AUTHORITY if decisive == ("authority",) else rule.section
    return f"{against}\n{instead}\n{reread(section)}".strip()


def _decisive(rule: VerdictRule, case: Case) -> tuple[str, ...]:
    """The fields for which the rule applies: each is needed for that, or is enough alone."""
    return tuple(
        name
        for name in _MEANINGS[rule.state][1]
        if not rule.applies(case._replace(**{name: getattr(BASELINE, name)}))
        or rule.applies(BASELINE._replace(**{name: getattr(case, name)}))
    )
