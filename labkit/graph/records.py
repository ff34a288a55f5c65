"""What a run leaves behind. No repr or row here holds a path, a time or a hash."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import groupby
from typing import Any

from labkit.graph import markdown
from labkit.graph.markdown import Row
from labkit.graph.spec.words import Cause, Outcome, Status
from labkit.graph.spec.workflow import Workflow
from labkit.i18n import _


@dataclass(frozen=True, kw_only=True)
class Step:
    """One node's turn: its `outcome`, the `rule` that fired and `why`, and the `targets` that it led to.

    `wrote` holds its writes, `commit` the work after it, and `base` the commit of the user's branch that this
    work builds on. `overhead` is the seconds spent in git. Subtasks of one fan-out share a `tick`, and `hop`
    counts the turns inside a subtask. A `recheck` is a verifier's turn on the merged tree, which the merge
    node asked for. `said` is what a program or a built-in node gave as the cause of a bad outcome.
    """

    node: str
    round: int
    outcome: str
    rule: str
    subtask: str
    why: str = field(repr=False)
    targets: Sequence[str] = field(repr=False)
    rollback: bool = field(repr=False)
    wrote: dict[str, Any] = field(repr=False)
    commit: str = field(repr=False)
    started: datetime = field(repr=False)
    ended: datetime = field(repr=False)
    overhead: float = field(repr=False)
    tokens: int = field(repr=False)
    calls: int = field(repr=False)
    context_size: int = field(repr=False)
    stand_in: bool = field(repr=False)
    tick: int = field(repr=False)
    hop: int = field(repr=False)
    base: str = field(default="", repr=False)
    recheck: bool = field(default=False, repr=False)
    said: str = field(default="", repr=False)

    @property
    def capped(self) -> bool:
        """Whether its rule led back into a loop, and the cap on rounds held it there."""
        return bool(self.rule) and not self.targets

    @property
    def way(self) -> str:
        """The rule that fired. A step that no rule routed says why instead."""
        return self.rule or self.why

    @property
    def label(self) -> str:
        return f"{self.node} ({_('scripted stand-in')})" if self.stand_in else self.node

    def row(self) -> Row:
        return {
            _("round"): self.round,
            _("node"): self.label,
            _("outcome"): self.outcome,
            _("rule fired"): self.way,
        }


@dataclass(frozen=True, kw_only=True)
class Request:
    """What a human is asked. `shown` holds the fields that the node reads, `leads` each outcome's rules.

    `wording` is the node's `request`: its author's words, which open each part, above the run's facts.
    """

    node: str
    round: int
    verdict: str
    why: str = field(repr=False)
    happened: Sequence[str] = field(repr=False)
    changed: Sequence[str] = field(repr=False)
    shown: dict[str, Any] = field(repr=False)
    leads: dict[str, list[str]] = field(repr=False)
    on_timeout: str = field(repr=False)
    id: str = field(repr=False)
    branch: str = field(repr=False)
    commit: str = field(repr=False)
    asked: datetime = field(repr=False)
    deadline: datetime = field(repr=False)
    wording: dict[str, str] = field(default_factory=dict, repr=False)

    def text(self) -> str:
        """The request's four parts, in Markdown."""
        leads = [f"- `{outcome}`: `{rule}`" for outcome, rules in self.leads.items() for rule in rules]
        why = self.why or _("The workflow goes no further without a person's approval.")
        silence = _("With no answer in time, the outcome is `{outcome}`.", outcome=self.on_timeout)
        own = {part: [f"> {markdown.inline(words)}"] for part, words in self.wording.items()}
        return "\n\n".join(
            [
                "### " + _("What happened"),
                *own.get("happened", []),
                markdown.block("\n".join(self.happened)),
                "### " + _("What changed"),
                *own.get("changed", []),
                markdown.block("\n".join(self.changed)) if self.changed else "—",
                *shown_fields(self.shown),
                "### " + _("Why a human is needed"),
                f"> {markdown.inline(why)}",
                "### " + _("What each answer leads to"),
                *own.get("consequences", []),
                "\n".join([*leads, f"- {silence}"]),
            ]
        )


@dataclass(frozen=True, kw_only=True)
class Decision:
    """How a request was settled. `verdict` is what verify had said of the same commit."""

    round: int
    outcome: str
    actor: str
    reason: str
    verdict: str
    cause: Cause
    request: str = field(repr=False)
    commit: str = field(repr=False)
    waited: float = field(repr=False)

    @property
    def disagreed(self) -> bool:
        """Whether the human and the verify node judged the same commit differently."""
        judged = self.cause == Cause.ANSWER and bool(self.verdict)
        return judged and (self.outcome == Outcome.APPROVED) != (self.verdict == Outcome.PASSED)

    def row(self) -> Row:
        return {
            _("round"): self.round,
            "verify": self.verdict,
            _("human decision"): self.outcome,
            _("decided by"): self.actor,
            _("reason given"): self.reason,
            _("disagreed"): "✓" * self.disagreed,
        }


@dataclass(frozen=True, kw_only=True)
class Run:
    """One pass of a workflow over a branch, from the commit `base`.

    `note` says why it is not done, and `latency` is the simulated seconds of each stand-in's call. `token`
    names it in the journal, and begins the names of its branches and worktrees.
    """

    workflow: Workflow
    branch: str
    status: Status
    note: str = ""
    latency: float = 0
    steps: Sequence[Step] = field(default=(), repr=False)
    requests: Sequence[Request] = field(default=(), repr=False)
    token: str = field(repr=False)
    base: str = field(repr=False)

    @property
    def finished(self) -> bool:
        return self.status in (Status.DONE, Status.STOPPED)

    @property
    def state(self) -> dict[str, Any]:
        """The shared state. A subtask's writes enter it at the fan-in."""
        state = dict(self.workflow.state)
        for step in self.steps:
            state |= {} if step.subtask else step.wrote
        return state

    @property
    def commit(self) -> str:
        """The work so far."""
        return next((step.commit for step in reversed(self.steps) if not step.subtask), self.base)

    @property
    def current_base(self) -> str:
        """The commit of the user's branch that the work builds on: `base`, until a merge takes in a newer."""
        return next((step.base for step in reversed(self.steps) if step.base), self.base)

    @property
    def decisions(self) -> list[Decision]:
        """How each request was settled, oldest first."""
        stored = [step.wrote["decision"] for step in self.steps if "decision" in step.wrote]
        return [Decision(**made | {"cause": Cause(made["cause"])}) for made in stored]

    @property
    def request(self) -> Request | None:
        """The request that still waits for its answer."""
        return self.requests[-1] if len(self.requests) > len(self.decisions) and not self.finished else None

    @property
    def seconds(self) -> float:
        """Wall time at work. Parallel steps count once, and waiting for a human does not count."""
        ticks = [list(steps) for _tick, steps in groupby(self.steps, lambda step: step.tick)]
        return sum(
            (max(s.ended for s in tick) - min(s.started for s in tick)).total_seconds() for tick in ticks
        )

    def rows(self) -> list[Row]:
        return [step.row() for step in self.steps]


def shown_fields(fields: dict[str, Any]) -> list[str]:
    """Each field that is not empty, as Markdown."""
    return [f"`{name}`\n\n{markdown.block(_as_text(value))}" for name, value in fields.items() if value != ""]


def _as_text(value: Any) -> str:
    if isinstance(value, dict):
        return "\n".join(f"{key}: {item}" for key, item in value.items())
    return "\n".join(map(str, value)) if isinstance(value, list) else str(value)
