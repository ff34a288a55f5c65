"""Wrong beliefs about canon. Each is a misreading of a case, so it needs no rules of its own."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from labkit.canon.answers import is_right
from labkit.canon.cases import BASELINE, EXTERNAL_ORIGINS, Case
from labkit.canon.rules import State, deciding_rule, is_canon
from labkit.i18n import N_, _
from labkit.study.headings import reread


class Misconception(NamedTuple):
    """A belief, the section that corrects it, the cases that it misreads, and what it sees in them."""

    name: str
    section: int
    when: Callable[[Case], bool]
    reads_as: dict[str, str]

    def reading(self, case: Case) -> Case:
        """The case as a student who holds this belief sees it."""
        return case._replace(**self.reads_as) if self.when(case) else case  # type: ignore[arg-type]

    def state(self, case: Case) -> State:
        return deciding_rule(self.reading(case)).state

    def misleads(self, case: Case) -> bool:
        """Whether the belief puts the case on the wrong side of the canon boundary."""
        return self.when(case) and is_canon(self.reading(case)) != is_canon(case)

    def gives(self, case: Case, state: State) -> bool:
        """Whether someone who holds the belief, and no other, may answer `state`."""
        return is_right(self.reading(case), state)

    def contradicted(self, answers: Mapping[Case, State]) -> bool:
        """Whether one of the answers is right where the belief would have made it wrong."""
        return any(
            self.when(case) and not self.gives(case, state) and is_right(case, state)
            for case, state in answers.items()
        )

    def naming(self) -> str:
        return _("This fits the misconception “{name}”.", name=_(self.name))

    def __str__(self) -> str:
        return f"{self.naming()} {reread(self.section)}".strip()


_ALL_PASS = BASELINE._asdict()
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
        lambda case: case.conflict == "RESOLVED" and case.promotion != "SUPERSEDED" and bool(case.filter_ok),
        _ALL_PASS,
    ),
    "filter_proves_canon": Misconception(
        N_("A filter proves canon"),
        11,
        lambda case: case.scope == "HANDOFF" and case.filter_ok == "YES",
        _ALL_PASS,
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
        N_("A rule is replaced only after a conflict"),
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
    "label_is_authority": Misconception(
        N_("Filing a tool's text as policy gives it authority"),
        5,
        lambda case: case.authority == "ORG_POLICY",
        {"authority": "DELEGATED"},
    ),
    "only_signed_is_canon": Misconception(
        N_("Only a signed document can be canon"),
        5,
        lambda case: case.origin != "SIGNED_POLICY_DOC",
        {"authority": "NO_AUTHORITY"},
    ),
    "only_policy_has_authority": Misconception(
        N_("Only the organization's policy has authority"),
        5,
        lambda case: case.authority == "DELEGATED",
        {"authority": "NO_AUTHORITY"},
    ),
    "only_organization_is_canon": Misconception(
        N_("Canon must hold for the whole organization"),
        7,
        lambda case: case.scope != "ORGANIZATION",
        {"scope": "TASK"},
    ),
    "resolved_still_blocks": Misconception(
        N_("A resolved conflict still blocks"),
        9,
        lambda case: case.conflict == "RESOLVED",
        {"conflict": "OPEN"},
    ),
}

# The plainer of two beliefs comes first.
MISCONCEPTIONS = COARSE | PASS_THE_FIXTURES


def behind(
    case: Case, state: State, likely: str | None = None, earlier: Mapping[Case, State] | None = None
) -> str | None:
    """The belief that explains one wrong answer, or None if that would be a guess.

    Several beliefs may give the same answer. Then it takes an exercise that was made to expose one of them
    (`likely`), or the same mistake among the student's `earlier` answers.
    """
    earlier = earlier or {}
    support = {
        key: sum(belief.misleads(other) and belief.gives(other, given) for other, given in earlier.items())
        for key, belief in MISCONCEPTIONS.items()
        if belief.misleads(case) and belief.gives(case, state) and not belief.contradicted(earlier)
    }
    if likely in support:
        return likely
    best = max(support, key=support.__getitem__, default=None)
    return best if best and (len(support) == 1 or support[best]) else None
