"""Wrong beliefs about canon. Each is a misreading of a case, so it needs no rules of its own."""

from collections.abc import Callable
from typing import NamedTuple

from labkit.canon.cases import CLOSED, EXTERNAL_ORIGINS, Case
from labkit.canon.rules import State, deciding_rule
from labkit.i18n import N_, _


class Misconception(NamedTuple):
    name: str
    section: int
    when: Callable[[Case], bool]
    reads_as: dict[str, str]

    def reading(self, case: Case) -> Case:
        """The case as a student who holds this belief sees it."""
        return case._replace(**self.reads_as) if self.when(case) else case  # type: ignore[arg-type]

    def state(self, case: Case) -> State:
        return deciding_rule(self.reading(case)).state

    def __str__(self) -> str:
        message = _("This fits the misconception “{name}”. Reread section {section}.")
        return message.format(name=_(self.name), section=self.section)


_ALL_CLOSED = CLOSED._asdict()
_SHARED = {"scope": "ORGANIZATION", "lifetime": "DURABLE"}

# The eight fixtures catch none of these.
PASS_THE_FIXTURES = {
    "approved_is_enough": Misconception(
        N_("APPROVED is enough"), 8, lambda case: case.promotion == "NO_ACTOR", {"promotion": "APPROVED"}
    ),
    "any_actor": Misconception(
        N_("Any named actor will do"),
        8,
        lambda case: case.promotion == "UNAUTHORIZED",
        {"promotion": "APPROVED"},
    ),
    "promotion_optional": Misconception(
        N_("Promotion is optional"), 8, lambda case: case.promotion == "NONE", {"promotion": "APPROVED"}
    ),
    "signature_is_authority": Misconception(
        N_("A signature is authority"),
        5,
        lambda case: case.origin == "SIGNED_POLICY_DOC",
        {"authority": "ORG_POLICY"},
    ),
    "only_drafts_lack_provenance": Misconception(
        N_("Only drafts lack provenance"),
        6,
        lambda case: case.origin != "POLICY_DRAFT",
        {"provenance": "YES"},
    ),
    "only_summaries_are_local": Misconception(
        N_("Only summaries are local"), 7, lambda case: case.origin != "SESSION_SUMMARY", _SHARED
    ),
    "resolved_means_canon": Misconception(
        N_("RESOLVED means canon"),
        9,
        lambda case: case.conflict == "RESOLVED" and case.promotion != "SUPERSEDED",
        _ALL_CLOSED,
    ),
    "filter_proves_canon": Misconception(
        N_("A filter proves canon"),
        11,
        lambda case: case.scope == "HANDOFF" and case.filter_ok == "YES",
        _ALL_CLOSED,
    ),
    "tool_distrusted_in_conflict_only": Misconception(
        N_("A tool is distrusted only in a conflict"),
        5,
        lambda case: case.origin in EXTERNAL_ORIGINS and case.conflict != "OPEN",
        {"origin": "USER"},
    ),
    "delegation_changes_nothing": Misconception(
        N_("Delegation changes nothing"),
        5,
        lambda case: case.origin in EXTERNAL_ORIGINS,
        {"authority": "NO_AUTHORITY"},
    ),
    "conflicts_are_organization_wide": Misconception(
        N_("Conflicts matter only across the organization"),
        9,
        lambda case: case.scope != "ORGANIZATION",
        {"conflict": "NONE"},
    ),
    "supersession_needs_resolved": Misconception(
        N_("Supersession needs RESOLVED"),
        10,
        lambda case: case.promotion == "SUPERSEDED" and case.conflict != "RESOLVED",
        {"promotion": "APPROVED"},
    ),
}

# Coarser ones. Without them, a student who forgot a whole gate would be told of a subtlety.
COARSE = {
    "source_needs_no_authority": Misconception(
        N_("Any source may decide"), 5, lambda case: True, {"authority": "DELEGATED"}
    ),
    "provenance_optional": Misconception(
        N_("Plausible is as good as traced"), 6, lambda case: True, {"provenance": "YES"}
    ),
    "useful_is_durable": Misconception(N_("What is useful now may be kept"), 7, lambda case: True, _SHARED),
    "conflict_can_wait": Misconception(N_("A conflict can wait"), 9, lambda case: True, {"conflict": "NONE"}),
    "once_canon_always_canon": Misconception(
        N_("Once canon, always canon"),
        10,
        lambda case: case.promotion == "SUPERSEDED",
        {"promotion": "APPROVED"},
    ),
    "filter_optional": Misconception(
        N_("Canon survives any handoff"), 11, lambda case: True, {"filter_ok": "YES"}
    ),
    "scope_is_lifetime": Misconception(
        N_("A wide scope makes it durable"), 7, lambda case: True, {"lifetime": "DURABLE"}
    ),
    "lifetime_is_scope": Misconception(
        N_("A durable item holds everywhere"), 7, lambda case: True, {"scope": "ORGANIZATION"}
    ),
    "retrieval_is_trusted": Misconception(
        N_("Retrieved text needs no delegation"),
        5,
        lambda case: case.origin == "RETRIEVAL",
        {"origin": "USER"},
    ),
}

MISCONCEPTIONS = COARSE | PASS_THE_FIXTURES


def behind(case: Case, state: State, likely: str | None = None) -> str | None:
    """A belief that gives this wrong state for this case: `likely`, if it is one."""
    keys = [key for key, belief in MISCONCEPTIONS.items() if belief.state(case) == state]
    return likely if likely in keys else next(iter(keys), None)
