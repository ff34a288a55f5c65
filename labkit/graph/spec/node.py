"""One node of a workflow: what it is for, what it may read and write, and what does its work."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from labkit.errors import BadInput, not_one_of
from labkit.graph.spec.rules import END, NAME, OUTCOME
from labkit.i18n import _
from labkit.text import fold

GOOD = frozenset({"done", "passed", "approved", "merged"})
RESERVED_FIELDS = frozenset({"decision", "subtasks", "node", "outcome"})
ACTIONS = ("function", "command", "tests", "agent", "fan_in")
DAY = 24 * 3600

_CHOICES = {
    "kind": ("agent", "deterministic", "human"),
    "role": ("work", "verify", "merge"),
    "agent": ("claude", "codex"),
    "fan_in": ("all", "any"),
    "on_timeout": ("reject", "escalate"),
}


@dataclass(frozen=True)
class Node:
    """The keys are those of a `[nodes.NAME]` table in workflow.toml. `timeout` is in seconds."""

    name: str
    kind: str = "deterministic"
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
    on_timeout: str = "reject"

    def __post_init__(self) -> None:
        try:
            self._normalise()
            self._validate()
        except BadInput as error:
            raise error.at(node_place(self.name)) from None

    @property
    def built_in(self) -> bool:
        return self.kind == "human" or self.role == "merge" or bool(self.fan_in)

    @property
    def runnable(self) -> bool:
        return self.built_in or any(getattr(self, action) for action in ACTIONS)

    def _normalise(self) -> None:
        self._set(name=names([self.name])[0], reads=names(self.reads), writes=names(self.writes))
        self._set(command=tuple(self.command), tests=tuple(self.tests))
        by_name = self.name if self.name in _CHOICES["role"] and self.kind != "human" else "work"
        self._set(role=self.role or ("verify" if self.tests else by_name))
        for key, choices in _CHOICES.items():
            self._set(**{key: (value := fold(getattr(self, key)))})
            if value not in choices and (value or key not in ACTIONS):
                raise BadInput(not_one_of(value, choices), f"`{key}`")
        if self.agent and self.kind == "deterministic":
            self._set(kind="agent")
        default = ("passed", "failed") if self.role == "verify" else ("done",)
        self._set(outcomes=names(self.outcomes, OUTCOME) or self._fixed_outcomes() or default)
        self._set(timeout=self.timeout or (7 * DAY if self.kind == "human" else 600))

    def _fixed_outcomes(self) -> tuple[str, ...]:
        if self.kind == "human":
            return ("approved", "rejected", "escalated")[: 3 if self.on_timeout == "escalate" else 2]
        if self.fan_in:
            return ("merged", "failed", "conflict")
        if self.role == "merge":
            return ("merged", "conflict")
        return ("passed", "failed") if self.tests else ()

    def _validate(self) -> None:
        jobs = [action for action in ACTIONS if getattr(self, action)]
        jobs += ["human"] * (self.kind == "human") + ["edits"] * (self.edits and self.built_in)
        if self.role == "merge" or (self.role == "verify" and (self.kind == "human" or self.fan_in)):
            jobs.append(self.role)
        if len(jobs) > 1:
            raise BadInput(_("A node has one job, and this has several: `{jobs}`.", jobs=", ".join(jobs)))
        if (fixed := self._fixed_outcomes()) and set(fixed) != set(self.outcomes):
            raise BadInput(_("Its outcomes are fixed: `{outcomes}`.", outcomes=", ".join(fixed)))
        if self.role == "verify" and (self.edits or "passed" not in self.outcomes):
            raise BadInput(_("A verify node needs the outcome `passed`, and may not have `edits`."))
        if not 0 < self.timeout <= 365 * DAY:
            raise BadInput(
                _("Give a time above zero and up to a year, such as `90s`, `10m` or `72h`."), "`timeout`"
            )
        own = {"decision"} if self.kind == "human" else set()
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
