"""What a node is given."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from threading import Event
from typing import Any

from labkit.errors import LabkitError
from labkit.graph.git.worktrees import Worktree
from labkit.graph.spec.node import Node
from labkit.graph.spec.words import Role
from labkit.i18n import _
from labkit.text import fold

POLL = 0.2  # seconds: on Windows, Ctrl+C cannot interrupt a wait


class Cancelled(BaseException):
    """Ends a node that lost a race or was stopped. `except Exception` in the node's own code lets it pass."""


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
    """One turn of a node. `state` is its own copy of what it reads, and `commit` is the work so far."""

    node: Node
    state: Inputs
    commit: str
    round: int
    subtask: str
    open: Callable[["Context"], None] = field(repr=False)  # sets `opened`
    cancelled: Event = field(default_factory=Event, repr=False)
    opened: Worktree | None = field(default=None, repr=False)

    @property
    def worktree(self) -> Worktree:
        """The node's worktree. A node that never asks for it costs no git call."""
        while not self.opened:
            self.open(self)
        self.wait(0)
        return self.opened

    @property
    def folder(self) -> Path:
        """The folder of its worktree."""
        return self.worktree.folder

    @property
    def env(self) -> dict[str, str]:
        """The environment for a program that it starts, which keeps that program out of the checkout."""
        return self.worktree.isolation.variables(verifying=self.verifies)

    @property
    def verifies(self) -> bool:
        """Whether the node's verdict can let the work merge."""
        return self.node.role == Role.VERIFY

    def wait(self, seconds: float) -> None:
        """Sleep, unless the node is cancelled."""
        if self.cancelled.wait(seconds):
            raise Cancelled
