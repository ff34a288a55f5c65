"""The rules, in order. The first that applies to a case gives its verdict."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from labkit.canon.cases import (
    EXTERNAL_ORIGINS,
    LOCAL_SCOPES,
    Authority,
    Case,
    Conflict,
    Lifetime,
    Promotion,
    Word,
    as_case,
)
from labkit.i18n import N_


class State(Word):
    """What an item may be used as. Only `CANONICAL` may be relied on."""

    CANONICAL = "CANONICAL"
    PROVISIONAL = "PROVISIONAL"
    SESSION_LOCAL = "SESSION_LOCAL"
    EXTERNAL_UNTRUSTED = "EXTERNAL_UNTRUSTED"
    DEPRECATED = "DEPRECATED"
    UNKNOWN = "UNKNOWN"
    INCONCLUSIVE = "INCONCLUSIVE"
    HOLD = "HOLD"


class Reason(Word):
    """The code of the rule that gave an item its state."""

    DECLARED_HANDOFF_FILTER_NOT_APPLIED = "DECLARED_HANDOFF_FILTER_NOT_APPLIED"
    SUPERSEDED_BY_NEWER_CANON = "SUPERSEDED_BY_NEWER_CANON"
    TOOL_OUTPUT_HAS_NO_DELEGATED_AUTHORITY = "TOOL_OUTPUT_HAS_NO_DELEGATED_AUTHORITY"
    SESSION_SCOPE_CANNOT_SILENTLY_BECOME_DURABLE = "SESSION_SCOPE_CANNOT_SILENTLY_BECOME_DURABLE"
    DECISIVE_EVIDENCE_MISSING = "DECISIVE_EVIDENCE_MISSING"
    UNRESOLVED_AUTHORITY_CONFLICT = "UNRESOLVED_AUTHORITY_CONFLICT"
    PROMOTION_ACTOR_UNKNOWN = "PROMOTION_ACTOR_UNKNOWN"
    AWAITING_AUTHORIZED_PROMOTION = "AWAITING_AUTHORIZED_PROMOTION"
    TRACED_PROMOTION_AND_AUTHORITY_CLOSED = "TRACED_PROMOTION_AND_AUTHORITY_CLOSED"


class Verdict(NamedTuple):
    """An item's state, with the reason for it."""

    state: State
    reason: Reason


class VerdictRule(NamedTuple):
    """One row of the rules.

    section: the lesson's section that it comes from
    when: its condition, in words
    applies: the same condition, in code
    state, reason: the verdict that it gives
    """

    section: int
    when: str
    applies: Callable[[Case], bool]
    state: State
    reason: Reason

    @property
    def verdict(self) -> Verdict:
        """Its state and reason together."""
        return Verdict(self.state, self.reason)


RULES = (
    VerdictRule(
        section=11,
        when=N_("The declared handoff filter was not applied."),
        applies=lambda case: not case.filter_ok,
        state=State.HOLD,
        reason=Reason.DECLARED_HANDOFF_FILTER_NOT_APPLIED,
    ),
    VerdictRule(
        section=10,
        when=N_("Newer canon has replaced it."),
        applies=lambda case: case.promotion == Promotion.SUPERSEDED,
        state=State.DEPRECATED,
        reason=Reason.SUPERSEDED_BY_NEWER_CANON,
    ),
    VerdictRule(
        section=5,
        when=N_("It came from a tool or from retrieval, and nobody delegated authority to it."),
        applies=lambda case: case.origin in EXTERNAL_ORIGINS and case.authority != Authority.DELEGATED,
        state=State.EXTERNAL_UNTRUSTED,
        reason=Reason.TOOL_OUTPUT_HAS_NO_DELEGATED_AUTHORITY,
    ),
    VerdictRule(
        section=7,
        when=N_("It holds for one agent, one task or one session only."),
        applies=lambda case: case.scope in LOCAL_SCOPES or case.lifetime == Lifetime.SESSION,
        state=State.SESSION_LOCAL,
        reason=Reason.SESSION_SCOPE_CANNOT_SILENTLY_BECOME_DURABLE,
    ),
    VerdictRule(
        section=6,
        when=N_("It cannot be traced to its source."),
        applies=lambda case: not case.provenance,
        state=State.UNKNOWN,
        reason=Reason.DECISIVE_EVIDENCE_MISSING,
    ),
    VerdictRule(
        section=9,
        when=N_("It is in a conflict that the owner has not resolved."),
        applies=lambda case: case.conflict == Conflict.OPEN,
        state=State.INCONCLUSIVE,
        reason=Reason.UNRESOLVED_AUTHORITY_CONFLICT,
    ),
    VerdictRule(
        section=8,
        when=N_("It is marked approved, but nobody is named as the approver."),
        applies=lambda case: case.promotion == Promotion.NO_ACTOR,
        state=State.UNKNOWN,
        reason=Reason.PROMOTION_ACTOR_UNKNOWN,
    ),
    VerdictRule(
        section=8,
        when=N_("It has no authority, or no authorized actor has promoted it."),
        applies=lambda case: (
            case.promotion in (Promotion.NONE, Promotion.UNAUTHORIZED)
            or case.authority == Authority.NO_AUTHORITY
        ),
        state=State.PROVISIONAL,
        reason=Reason.AWAITING_AUTHORIZED_PROMOTION,
    ),
    VerdictRule(
        section=12,
        when=N_("Every gate passes."),
        applies=lambda case: True,
        state=State.CANONICAL,
        reason=Reason.TRACED_PROMOTION_AND_AUTHORITY_CLOSED,
    ),
)

# All that the lesson fixes of the order, by rule number: each rule, and those that must come before it.
FIXED_BEFORE = {4: {3}, 5: {3, 4}, 6: {3}, 8: {3, 4, 5}, 9: {1, 2, 3, 4, 5, 6, 7, 8}}


def deciding_rule(case: Case) -> VerdictRule:
    """The first rule that applies to a case."""
    for rule in RULES:
        if rule.applies(case):
            break
    return rule


def classify(case: Case | Mapping[str, object]) -> Verdict:
    """The state and reason of a case, or of a row with the lesson's columns."""
    return deciding_rule(as_case(case)).verdict


def is_canon(case: Case) -> bool:
    """Whether a case is CANONICAL."""
    return deciding_rule(case).state is State.CANONICAL


def allowed_verdicts(case: Case) -> list[Verdict]:
    """What any order of the rules that the lesson allows can give. This course's verdict comes first."""
    applying = [number for number, rule in enumerate(RULES, 1) if rule.applies(case)]
    return [RULES[n - 1].verdict for n in applying if FIXED_BEFORE.get(n, set()).isdisjoint(applying)]
