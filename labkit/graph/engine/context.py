"""What a node is given, and what it gives back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event
from typing import Any

from labkit.errors import LabkitError, not_one_of
from labkit.graph.spec.node import Node
from labkit.graph.spec.words import (
    Kind,
)
from labkit.graph.spec.workflow import as_data
from labkit.i18n import _
from labkit.text import fold


class Cancelled(BaseException):
    """Ends a node that lost a race or was stopped. `except Exception` in the node's own code lets it pass."""


@dataclass(frozen=True)
class Reply:
    """A function may also return just its outcome, just a dict of its writes, or nothing."""

    outcome: str = "done"
    writes: Mapping[str, Any] = field(default_factory=dict)
    tokens: int = 0
    calls: int | None = None  # by default, 1 for an agent and 0 for code


class Inputs(dict[str, Any]):
    """The fields that a node declares in `reads`, and no others."""

    def __missing__(self, name: str) -> Any:
        if fold(name) in self:
            return self[fold(name)]
        raise LabkitError(_("It read `{field}`, which is not in its `reads`.", field=name))

    def get(self, name: str, default: Any = None) -> Any:
        return self[name]


@dataclass
class Context:
    """`state` is the node's own copy of what it reads. `commit` is the work so far."""

    node: Node
    state: Inputs
    commit: str
    round: int
    subtask: str
    open_folder: Callable[[], Path] = field(repr=False)
    cancelled: Event = field(default_factory=Event, repr=False)
    opened: Path | None = field(default=None, repr=False)

    @property
    def folder(self) -> Path:
        """The node's worktree. A node that never asks for it costs no git call."""
        self.opened = self.opened or self.open_folder()
        self.wait(0)
        return self.opened

    def wait(self, seconds: float) -> None:
        """Sleep, unless the node is cancelled."""
        if self.cancelled.wait(seconds):
            raise Cancelled


def checked(answer: object, node: Node) -> Reply:
    """A node's answer as a full reply, if it keeps to what the node declares."""
    if answer is None or isinstance(answer, dict):
        answer = Reply(writes=answer or {})
    reply = Reply(answer) if isinstance(answer, str) else answer
    if not isinstance(reply, Reply) or not isinstance(reply.writes, Mapping):
        raise rubbish(repr(reply))
    calls = int(node.kind == Kind.AGENT) if reply.calls is None else reply.calls
    if not all(type(count) is int and 0 <= count < 2**40 for count in (reply.tokens, calls)):
        raise rubbish(repr(reply))
    if (outcome := fold(str(reply.outcome))) not in node.outcomes:
        raise LabkitError(not_one_of(reply.outcome, node.outcomes), "`outcome`")
    writes = {fold(str(name)): value for name, value in reply.writes.items()}
    for name in writes:
        if name not in node.writes:
            raise LabkitError(_("It wrote `{field}`, which is not in its `writes`.", field=name))
    return Reply(outcome, as_data(writes), reply.tokens, calls)


def saying(node: Node, outcome: str, message: str, **more: Any) -> Reply:
    """A built-in node's reply. Its message goes to the fields that it declares in `writes`."""
    return Reply(outcome, dict.fromkeys(node.writes, message) | more, calls=0)


def rubbish(answer: str) -> LabkitError:
    return LabkitError(_("Its answer cannot be understood: `{answer}`", answer=repr(answer[:200])[1:-1]))
