"""What the nodes of one run share while this process runs it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from time import monotonic
from typing import Any

from labkit.errors import BadInput
from labkit.graph.approval.state_file import StateFile
from labkit.graph.engine.functions import Functions
from labkit.graph.engine.journal import Journal
from labkit.graph.engine.programs import Programs
from labkit.graph.git.leaks import BytecodeWatch
from labkit.graph.git.repository import Repository
from labkit.graph.git.worktrees import Worktrees
from labkit.graph.records import Run, Step
from labkit.graph.spec.topology import Topology

REFRESH_SECONDS = 2


@dataclass(frozen=True)
class Position:
    """Where the main line, or one subtask, stands: its state, its work, and its next step's numbers."""

    fields: dict[str, Any]
    commit: str
    base: str
    round: int = 1
    tick: int = 0
    subtask: str = ""
    hop: int = 0

    def after(self, step: Step) -> "Position":
        """Where it stands once that step is taken."""
        tick, hop = (step.tick, step.hop + 1) if self.subtask else (step.tick + 1, 0)
        fields, base = self.fields | step.wrote, step.base or self.base
        return Position(fields, step.commit, base, step.round + step.rollback, tick, self.subtask, hop)


class Execution:
    """A run at work. Only the thread that called `run` records its steps."""

    def __init__(
        self,
        repo: Repository,
        journal: Journal,
        run: Run,
        clock: Callable[[], datetime],
        on_step: Callable[[Step], object],
    ) -> None:
        self.repo, self.journal, self.run, self.clock, self._on_step = repo, journal, run, clock, on_step
        self.topology, self.state_file = Topology(run.workflow), StateFile(repo.root, journal)
        self.trees, self.programs = Worktrees(repo, run.token, run.workflow.copy), Programs(journal)
        self.functions, self.watch = Functions(self.trees), BytecodeWatch(repo.root)
        self.steps = list(run.steps)
        self.merges_made = 0
        self._shown = monotonic()

    def steps_at(self, tick: int) -> list[Step]:
        """The steps of the latest fan-out, in a fixed order, whichever subtask was quicker."""
        first = len(self.steps)
        while first and self.steps[first - 1].tick == tick:
            first -= 1
        return sorted(self.steps[first:], key=_order)

    def so_far(self) -> Run:
        """The run, with every step and request up to now."""
        requests = self.journal.requests(self.run.token)
        return replace(self.run, steps=sorted(self.steps, key=_order), requests=requests)

    def record(self, *steps: Step) -> None:
        """Store steps and tell of them. From here on they never run again."""
        self.journal.add_steps(self.run.token, steps)
        self.steps += steps
        for step in steps:
            self._on_step(step)
        if monotonic() - self._shown > REFRESH_SECONDS:
            with suppress(OSError, BadInput):  # an editor may hold the file; the last write will report it
                self.state_file.write(self.so_far())
            self._shown = monotonic()


def _order(step: Step) -> tuple[int, str, int]:
    return step.tick, step.subtask, step.hop
