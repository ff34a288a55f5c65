"""What runs show: the edges that nobody drew, what a human caught, and what parallel work gained or cost."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from labkit.errors import BadInput
from labkit.graph.markdown import Row
from labkit.graph.records import Decision, Run
from labkit.graph.spec.rules import END, Rule
from labkit.graph.spec.words import GOOD, Cause, Outcome, Role
from labkit.graph.spec.workflow import Rules, Workflow, read_rules
from labkit.i18n import _
from labkit.text import fold


@dataclass(frozen=True)
class Transition:
    source: str
    outcome: str
    target: str
    times: int = 1

    def __str__(self) -> str:
        return f"if {self.source} {self.outcome} → {self.target}"


def transitions(*runs: Run) -> list[Transition]:
    """Every move between two nodes. A node that is a loop tells of its own in the field `transitions`."""
    counts = Counter(move for run in runs for move in moves(run))
    return [Transition(*move, times) for move, times in counts.items()]


def implicit_edges(drawn: Workflow | Rules, *runs: Run) -> list[Transition]:
    """Transitions that happened and were not drawn. A drawn edge counts only under its own condition."""
    rules = drawn.rules if isinstance(drawn, Workflow) else read_rules(drawn)
    return [move for move in transitions(*runs) if not any(_draws(rule, move, rules) for rule in rules)]


def never_taken(drawn: Sequence[Rule], *runs: Run) -> list[Rule]:
    """The drawn rules that no transition followed. A way to the end is judged if a run tells of one."""
    taken = transitions(*runs)
    told = any(move.target == END for move in taken)
    judged = [rule for rule in drawn if rule.source != Role.MERGE and (told or END not in rule.targets)]
    return [rule for rule in judged if not any(_draws(rule, move, drawn) for move in taken)]


def caught(run: Run) -> list[Decision]:
    """The problems that only the human caught: rejections of passed work, with a reason, that changed it."""
    later = [request.commit for request in run.requests[1:]] + [run.commit]
    return [
        made
        for made, commit in zip(run.decisions, later, strict=False)
        if (made.cause, made.outcome, made.verdict) == (Cause.ANSWER, Outcome.REJECTED, Outcome.PASSED)
        and made.reason.strip()
        and commit != made.commit
    ]


def _draws(rule: Rule, move: Transition, rules: Sequence[Rule]) -> bool:
    """Beside other rules of its node, one with no condition is the way that good outcomes go."""
    arrives = move.target in rule.targets or (move.target == END and Role.MERGE in rule.targets)
    if rule.source != move.source or not arrives:
        return False
    alone = sum(other.source == rule.source for other in rules) == 1
    return rule.takes(move.outcome) and bool(rule.condition or alone or move.outcome in GOOD)


def moves(run: Run) -> Iterator[tuple[str, str, str]]:
    """A run's moves in order, each as its source, outcome and target."""
    for step in run.steps:
        told = step.wrote.get("transitions", [])
        if not isinstance(told, list) or any(not isinstance(move, list) or len(move) != 3 for move in told):
            raise BadInput(
                _("Write it like this: `{example}`.", example="[[from, outcome, to]]"), "`transitions`"
            )
        for source, outcome, target in told:
            yield fold(str(source)), fold(str(outcome)), fold(str(target))
        yield from (
            (step.node, step.outcome, target) for target in step.targets if target != END and not step.recheck
        )


@dataclass(frozen=True)
class Cost:
    """`overhead` is the seconds spent on worktrees, commits and merges, added up over all steps.

    In `verdicts`, the outcomes of checks that ran side by side are joined by a plus sign.
    """

    seconds: float = field(repr=False)
    overhead: float = field(repr=False)
    tokens: int
    calls: int
    context_size: int
    rounds: int
    verdicts: tuple[str, ...]
    latency: float
    parallel: bool = field(default=False, repr=False)

    @classmethod
    def of(cls, run: Run) -> "Cost":
        steps, nodes = run.steps, run.workflow.nodes
        checks = [step for step in steps if nodes[step.node].role == Role.VERIFY]
        return cls(
            seconds=run.seconds,
            overhead=sum(step.overhead for step in steps),
            tokens=sum(step.tokens for step in steps),
            calls=sum(step.calls for step in steps),
            context_size=sum(step.context_size for step in steps),
            rounds=max((step.round for step in steps), default=0),
            verdicts=tuple(
                "+".join(s.outcome for s in tick) for _tick, tick in groupby(checks, lambda s: s.tick)
            ),
            latency=run.latency,
            parallel=any(step.subtask for step in steps),
        )


@dataclass(frozen=True)
class Comparison:
    before: Cost
    after: Cost

    @property
    def saved(self) -> float:
        """Seconds. Below zero, the second run was slower."""
        return self.before.seconds - self.after.seconds

    @property
    def note(self) -> str:
        """What a reader must know before trusting the figures."""
        notes = []
        if not self.before.tokens + self.after.tokens:
            notes.append(
                _("No model reported any tokens, so the count is 0. Calls and context size stand in for it.")
            )
        if self.before.latency or self.after.latency:
            notes.append(_("The latency is simulated: each call of a stand-in just waits that long."))
        return " ".join(filter(None, [*notes, self.caveat]))

    @property
    def caveat(self) -> str:
        """A warning if the two runs did unlike amounts of work, or nothing."""
        if self.before.calls == self.after.calls:
            return ""
        message = _(
            "The runs made {before} and {after} calls, so not all of the difference is from parallel work."
        )
        return message.format(before=self.before.calls, after=self.after.calls)

    def rows(self, *, times: bool = True) -> list[Row]:
        """Without `times`, the rows are the same on every machine."""
        before, after = _figures(self.before, times), _figures(self.after, times)
        contrasted = self.after.parallel and not self.before.parallel
        first, second = (_("serial"), _("parallel")) if contrasted else (_("first run"), _("second run"))
        return [{_("figure"): name, first: before[name], second: after[name]} for name in before]


def compare(before: Run, after: Run) -> Comparison:
    return Comparison(Cost.of(before), Cost.of(after))


def _figures(cost: Cost, times: bool) -> dict[str, object]:
    timed = {
        _("wall time (s)"): f"{cost.seconds:.2f}",
        _("coordination overhead (s)"): f"{cost.overhead:.2f}",
    }
    return {
        **(timed if times else {}),
        _("simulated latency of a call (s)"): f"{cost.latency:g}",
        _("tokens"): cost.tokens,
        _("agent calls"): cost.calls,
        _("context size (characters)"): cost.context_size,
        _("rounds"): cost.rounds,
        _("quality: what verify said"): ", ".join(cost.verdicts),
    }
