"""What the nodes of one run share while this process runs it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import datetime
from threading import RLock
from time import monotonic

from labkit.errors import BadInput
from labkit.graph.approval.state_file import StateFile
from labkit.graph.engine.context import Cancelled, Context
from labkit.graph.engine.journal import Journal
from labkit.graph.engine.programs import Programs
from labkit.graph.git.repository import Repository
from labkit.graph.git.worktrees import Worktrees
from labkit.graph.records import Run, Step
from labkit.graph.spec.topology import Topology

REFRESH_SECONDS = 2


class Execution:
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
        self.trees, self.programs = Worktrees(repo, run.token), Programs(repo.root, journal)
        self.lock, self.stopping = RLock(), False
        self._working: dict[str, Context] = {}
        self._shown = monotonic()
        self._steps: dict[int, list[Step]] = {}
        for step in run.steps:
            self._steps.setdefault(step.tick, []).append(step)

    def steps_at(self, tick: int) -> list[Step]:
        """In a fixed order, whichever subtask was quicker."""
        with self.lock:
            return sorted(self._steps.get(tick, ()), key=lambda step: (step.subtask, step.hop))

    def so_far(self) -> Run:
        with self.lock:
            steps = [step for tick in sorted(self._steps) for step in self.steps_at(tick)]
        return replace(self.run, steps=steps, requests=self.journal.requests(self.run.token))

    def record(self, step: Step) -> None:
        self.journal.add_step(self.run.token, step)
        self._steps.setdefault(step.tick, []).append(step)
        self._on_step(step)
        if monotonic() - self._shown > REFRESH_SECONDS:
            with suppress(OSError, BadInput):  # an editor may hold the file; the last write will report it
                self.state_file.write(self.so_far())
            self._shown = monotonic()

    @contextmanager
    def working(self, context: Context, lost: Callable[[], bool]) -> Iterator[None]:
        """Inside, the node can be cancelled."""
        with self.lock:
            if self.stopping or lost():
                raise Cancelled
            self._working[context.subtask] = context
        try:
            yield
        finally:
            with self.lock:
                del self._working[context.subtask]

    def cancel(self, *, for_good: bool = False) -> None:
        with self.lock:
            self.stopping |= for_good
            for context in self._working.values():
                context.cancelled.set()
