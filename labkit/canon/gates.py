"""Each gate of a case apart, and the smallest allowed change that makes them all pass."""

from collections.abc import Mapping
from dataclasses import dataclass

from labkit.canon.cases import BASELINE, Case, Promotion, as_case
from labkit.canon.rules import Reason, State, VerdictRule, deciding_rule, is_canon
from labkit.i18n import N_, _


@dataclass(frozen=True)
class Gate:
    """One question that an item must pass, whatever the answers to the others.

    key: its name in code
    name: its name on the page
    section: the lesson's section that it comes from
    fields: the fields of a case that it reads
    question: what it asks
    remedy: what people must do for an item that fails it
    """

    key: str
    name: str
    section: int
    fields: tuple[str, ...]
    question: str
    remedy: str = ""

    def passes(self, case: Case) -> bool:
        """Whether the baseline policy would still be canon with this case's values in the gate's fields."""
        return is_canon(BASELINE._replace(**{field: getattr(case, field) for field in self.fields}))


GATES = (
    Gate("visibility", N_("Visibility"), 1, (), N_("The agent can see it. That proves nothing.")),
    Gate(
        "authority",
        N_("Authority"),
        5,
        ("origin", "authority"),
        N_("May its source decide this?"),
        N_("Someone who may decide in this scope delegates authority to it."),
    ),
    Gate(
        "provenance",
        N_("Provenance"),
        6,
        ("provenance",),
        N_("Can this exact text be traced to a source?"),
        N_("Find its source, and record the reference with the hash of the text found there."),
    ),
    Gate(
        "scope",
        N_("Scope and lifetime"),
        7,
        ("scope", "lifetime"),
        N_("Is it meant to outlast one agent, task and session?"),
        N_("An owner approves it, explicitly, for a shared scope and a durable lifetime."),
    ),
    Gate(
        "conflict",
        N_("Conflict"),
        9,
        ("conflict",),
        N_("Is it free of unresolved conflicts?"),
        N_("The conflict's owner resolves it in this item's favour."),
    ),
    Gate(
        "filter",
        N_("Handoff filter"),
        11,
        ("filter_ok",),
        N_("If it was handed off, did only the declared items arrive?"),
        N_("Hand it off again, with the declared filter applied."),
    ),
    Gate(
        "promotion",
        N_("Promotion"),
        8,
        ("promotion",),
        N_("Did an authorized actor promote it, and does that still stand?"),
        N_("An actor who may promote in this scope approves it, by name."),
    ),
)

# What an honest step can make of each field. The origin is not here: where a text came from cannot change.
_HONEST = BASELINE.change(authority="DELEGATED", scope="WORKSPACE", conflict="RESOLVED")


@dataclass(frozen=True)
class Explanation:
    """A verdict with its working. `history` holds the ledger's events behind it, in words."""

    case: Case
    history: tuple[str, ...] = ()

    @property
    def rule(self) -> VerdictRule:
        """The rule that gives the verdict."""
        return deciding_rule(self.case)

    @property
    def state(self) -> State:
        """The verdict's state."""
        return self.rule.state

    @property
    def reason(self) -> Reason:
        """The verdict's reason."""
        return self.rule.reason

    @property
    def gates(self) -> dict[str, bool]:
        """Whether each gate passes, by its key."""
        return {gate.key: gate.passes(self.case) for gate in GATES}

    @property
    def repair(self) -> dict[str, str] | None:
        """The fewest fields to change for canon, or None for a superseded item, which stays history."""
        if self.case.promotion is Promotion.SUPERSEDED:
            return None
        changes = {}
        for field in Case._fields[1:]:
            # Every other field is given its honest best, so that only this one is on trial.
            trial = _HONEST._replace(origin=self.case.origin, **{field: getattr(self.case, field)})
            if not is_canon(trial):
                changes[field] = getattr(_HONEST, field)
        return changes

    def steps(self) -> list[str]:
        """The repair, as things that people must do."""
        if (repair := self.repair) is None:
            return [_("None: a superseded item stays in history. Record a new item and have it promoted.")]
        return [
            f"{_(gate.remedy)} `{', '.join(changes)}`"
            for gate in GATES
            if (changes := [f"{field}={repair[field]}" for field in gate.fields if field in repair])
        ]

    def __str__(self) -> str:
        lines = [f"{self.state} ({self.reason}): {_(self.rule.when)}"]
        lines += [f"  {_(gate.name)}: {self.standing(gate)}" for gate in GATES]
        return "\n".join([*lines, *self.steps(), *self.history])

    def standing(self, gate: Gate) -> str:
        """How the case fares at one gate, in a word."""
        if not gate.fields:
            return _("seen")
        return "✓ " + _("passes") if gate.passes(self.case) else "✗ " + _("fails")


def explain(case: Case | Mapping[str, object]) -> Explanation:
    """The verdict, every gate, and the smallest allowed change that would make the item canon."""
    return Explanation(as_case(case))
