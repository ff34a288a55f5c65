"""One node of a workflow: what it is for, what it may read and write, and what does its work."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from labkit.errors import BadInput, not_one_of
from labkit.graph.spec.rules import END, NAME, OUTCOME
from labkit.graph.spec.words import AgentProgram, FanIn, Keyword, Kind, OnTimeout, Outcome, Role
from labkit.i18n import _
from labkit.text import fold

RESERVED_FIELDS = frozenset({"decision", "subtasks", "node", "outcome"})
ACTIONS = ("function", "command", "tests", "agent", "fan_in")
REQUEST_PARTS = ("happened", "changed", "why", "consequences")
DAY = 24 * 3600

_CHOICES: dict[str, type[Keyword]] = {
    "kind": Kind,
    "role": Role,
    "agent": AgentProgram,
    "fan_in": FanIn,
    "on_timeout": OnTimeout,
}


@dataclass(frozen=True)
class Node:
    """One step of a workflow, with the keys of a `[nodes.NAME]` table in workflow.toml.

    `reads` and `writes` name the state fields that it is given and may set, and `edits` lets it change files.
    One of `function`, `command`, `tests`, `agent` and `fan_in` does its work, within `timeout` seconds.
    A human's `request` holds the author's own words for any of the approval request's four parts.
    """

    name: str
    kind: str = Kind.DETERMINISTIC
    responsibility: str = ""
    _: KW_ONLY
    reads: Sequence[str] = ()
    writes: Sequence[str] = ()
    outcomes: Sequence[str] = ()
    role: str = ""
    edits: bool = False
    function: Callable[..., Any] | str | None = None
    command: Sequence[str] = ()
    tests: Sequence[str] = ()
    agent: str = ""
    fan_in: str = ""
    stand_in: bool = False
    timeout: float = 0
    on_timeout: str = OnTimeout.REJECT
    request: Mapping[str, str] = field(default_factory=dict, hash=False)
    default_timeout: bool = field(default=False, repr=False)  # whether its author left `timeout` out

    def __post_init__(self) -> None:
        try:
            self._normalise()
            self._validate()
        except BadInput as error:
            raise error.at(node_place(self.name)) from None

    @property
    def built_in(self) -> bool:
        """Whether labkit does its work: asking a human, a fan-in or a merge."""
        return self.kind == Kind.HUMAN or self.role == Role.MERGE or bool(self.fan_in)

    @property
    def runnable(self) -> bool:
        """Whether anything does its work. A node that is only drawn needs nothing."""
        return self.built_in or any(getattr(self, action) for action in ACTIONS)

    def _normalise(self) -> None:
        self._set(name=names([self.name])[0], reads=names(self.reads), writes=names(self.writes))
        self._set(command=tuple(self.command), tests=tuple(self.tests))
        self._set(request={fold(part): words for part, words in self.request.items()})
        by_name = self.name if self.name in list(Role) and self.kind != Kind.HUMAN else Role.WORK
        self._set(role=self.role or (Role.VERIFY if self.tests else by_name))
        for key, choices in _CHOICES.items():
            if (value := fold(getattr(self, key))) in list(choices):
                self._set(**{key: choices(value)})
            elif value or key not in ACTIONS:
                raise BadInput(not_one_of(value, choices), f"`{key}`")
        if self.agent and self.kind == Kind.DETERMINISTIC:
            self._set(kind=Kind.AGENT)
        default = (Outcome.PASSED, Outcome.FAILED) if self.role == Role.VERIFY else (Outcome.DONE,)
        self._set(outcomes=names(self.outcomes, OUTCOME) or self._fixed_outcomes() or default)
        if not self.timeout:
            self._set(timeout=7 * DAY if self.kind == Kind.HUMAN else 600, default_timeout=True)

    def _fixed_outcomes(self) -> tuple[str, ...]:
        if self.kind == Kind.HUMAN:
            return (
                Outcome.APPROVED,
                Outcome.REJECTED,
                *[Outcome.ESCALATED] * (self.on_timeout == OnTimeout.ESCALATE),
            )
        if self.fan_in:
            return (Outcome.MERGED, Outcome.FAILED, Outcome.CONFLICT)
        if self.role == Role.MERGE:
            return (Outcome.MERGED, Outcome.CONFLICT)
        return (Outcome.PASSED, Outcome.FAILED) if self.tests else ()

    def _validate(self) -> None:
        jobs = [action for action in ACTIONS if getattr(self, action)]
        jobs += ["human"] * (self.kind == Kind.HUMAN) + ["edits"] * (self.edits and self.built_in)
        if self.role == Role.MERGE or (self.role == Role.VERIFY and (self.kind == Kind.HUMAN or self.fan_in)):
            jobs.append(self.role)
        if len(jobs) > 1:
            raise BadInput(_("A node has one job, and this has several: `{jobs}`.", jobs=", ".join(jobs)))
        if (fixed := self._fixed_outcomes()) and set(fixed) != set(self.outcomes):
            raise BadInput(_("Its outcomes are fixed: `{outcomes}`.", outcomes=", ".join(fixed)))
        if self.role == Role.VERIFY and (self.edits or Outcome.PASSED not in self.outcomes):
            raise BadInput(_("A verify node needs the outcome `passed`, and may not have `edits`."))
        if not 0 < self.timeout <= 365 * DAY:
            raise BadInput(
                _("Give a time above zero and up to a year, such as `90s`, `10m` or `72h`."), "`timeout`"
            )
        if self.request and self.kind != Kind.HUMAN:
            raise BadInput(_("Only a human is asked for approval."), "`request`")
        for part, words in self.request.items():
            if part not in REQUEST_PARTS:
                raise BadInput(not_one_of(part, REQUEST_PARTS), "`request`")
            if not isinstance(words, str):
                raise BadInput(_("Write it like this: `{example}`.", example=f'request.{part} = "…"'))
        own = {"decision"} if self.kind == Kind.HUMAN else set()
        refuse_reserved(set(self.writes) - own, RESERVED_FIELDS)
        refuse_reserved([self.name], [END])

    def _set(self, **values: object) -> None:
        for key, value in values.items():
            object.__setattr__(self, key, value)


def names(typed: Iterable[str], pattern: str = NAME) -> tuple[str, ...]:
    """Names as rules spell them, each once."""
    folded = tuple(dict.fromkeys(map(fold, [typed] if isinstance(typed, str) else typed)))
    for name in folded:
        if not re.fullmatch(pattern, name):
            raise BadInput(
                _("`{name}` is not a name. Use up to 60 letters, digits, `_` and `-`.", name=name[:80])
            )
    return folded


def refuse_reserved(used: Iterable[str], reserved: Iterable[str]) -> None:
    for name in sorted(set(used).intersection(reserved)):
        raise BadInput(_("`{name}` belongs to labkit. Choose another name.", name=name))


def node_place(name: str) -> str:
    return _("node `{name}`", name=name[:80])
