"""Takes a run's steps in order: the main line's one by one, and each subtask's as quickly as it can."""

from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import replace

from labkit.errors import LabkitError
from labkit.graph.engine.context import POLL, Cancelled
from labkit.graph.engine.execution import Execution, Position
from labkit.graph.engine.landing import land
from labkit.graph.engine.programs import Interrupted
from labkit.graph.engine.step import Turn, ends_well, routed
from labkit.graph.records import Run, Step
from labkit.graph.spec.rules import END
from labkit.graph.spec.topology import Topology
from labkit.graph.spec.words import FanIn, Outcome, Role
from labkit.i18n import _


def advance(execution: Execution) -> None:
    """Run from the last stored step to the end. A human node raises `Waiting`, a broken one an error."""
    run, topology = execution.run, execution.topology
    at, targets = _standing(run, run.steps)
    while targets and (name := targets[0]) != END:
        if name in topology.members:
            name = topology.fan_in_of[name]
            FanOut(execution, name).run(targets, at)
            at = replace(at, tick=at.tick + 1)
        merges = run.workflow.nodes[name].role == Role.MERGE
        execution.record(step := land(execution, name, at) if merges else Turn(execution, name, at).take())
        at, targets = at.after(step), step.targets


def uncapped(run: Run) -> tuple[list[Step], list[Step]]:
    """The last steps of a run that the cap on rounds stopped, and what they become under today's cap."""
    topology, last = Topology(run.workflow), run.steps[-1]
    # A subtask that meets the cap fails its fan-in, and the run ends there.
    parts = [step for step in run.steps if step.subtask and step.tick == last.tick - 1]
    capped = [step for step in parts if step.capped] or [last] * last.capped
    if not capped or any(step.round >= run.workflow.max_rounds for step in capped):
        return [], []
    at = _standing(run, run.steps[:-1])[0]
    freed = [routed(topology, step, _in_subtask(at, step.subtask, parts)[0]) for step in capped]
    return [*capped, last], freed


def _standing(run: Run, steps: Sequence[Step]) -> tuple[Position, Sequence[str]]:
    """Where the main line stands after these steps, and what comes next."""
    at = Position(run.workflow.state, run.base, run.base)
    targets: Sequence[str] = [run.workflow.start]
    for step in steps:
        if not step.subtask:
            at, targets = at.after(step), step.targets
    return at, targets


def _in_subtask(at: Position, subtask: str, steps: Sequence[Step]) -> tuple[Position, Sequence[str]]:
    """The same for one subtask of a fan-out that began at `at`."""
    at = replace(at, subtask=subtask)
    targets: Sequence[str] = [subtask]
    for step in steps:
        if step.subtask == subtask:
            at, targets = at.after(step), step.targets
    return at, targets


class FanOut:
    """Subtasks on their way to one fan-in. Each turn has a thread, and this one stores what they did."""

    def __init__(self, execution: Execution, fan_in: str) -> None:
        self._execution, self._fan_in = execution, fan_in
        self._racing = execution.run.workflow.nodes[fan_in].fan_in == FanIn.ANY
        self._running: dict[Future[Step], Turn] = {}
        self._broken: list[tuple[Turn, LabkitError]] = []
        self._won = False

    def run(self, subtasks: Sequence[str], at: Position) -> None:
        """Take every subtask to its end, or until one wins the race."""
        stored = self._execution.steps_at(at.tick)
        self._won = self._racing and any(ends_well(step, self._fan_in) for step in stored)
        with ThreadPoolExecutor(len(subtasks)) as self._threads:
            try:
                for subtask in subtasks:
                    self._go_on(*_in_subtask(at, subtask, stored))
                while self._running:
                    self._finish(sorted(wait(self._running, POLL, FIRST_COMPLETED).done, key=_ended))
            finally:
                self._cancel()
        for turn, error in self._broken:
            if not self._won:
                raise error
            self._execution.record(_lost(turn))

    def _go_on(self, at: Position, targets: Sequence[str]) -> None:
        if targets and targets[0] != self._fan_in:
            turn = Turn(self._execution, targets[0], at)
            if self._won:
                self._execution.record(_lost(turn))
            else:
                self._running[self._threads.submit(turn.take)] = turn

    def _finish(self, done: list[Future[Step]]) -> None:
        """Store the turns that have ended, all at once, and then start those that follow them."""
        turns = {future: self._running.pop(future) for future in done}
        ended = [(turn, step) for future, turn in turns.items() if (step := self._result(turn, future))]
        self._execution.record(*(step for _turn, step in ended))
        for turn, step in ended:
            self._go_on(turn.at.after(step), step.targets)

    def _result(self, turn: Turn, future: Future[Step]) -> Step | None:
        """The step to store for a turn, or None if the turn must be taken again."""
        try:
            step = _lost(turn, future.result()) if self._won else future.result()
        except (Cancelled, LabkitError) as error:
            if self._won:
                step = _lost(turn)
            elif isinstance(error, LabkitError) and (isinstance(error, Interrupted) or not self._racing):
                self._broken.append((turn, error))  # the others finish first, so only this one is tried again
                return None
            else:
                step = turn.given_up(Outcome.ERROR, str(error))
        if self._racing and ends_well(step, self._fan_in):
            self._won = True
            self._cancel()
        return step

    def _cancel(self) -> None:
        for turn in self._running.values():
            turn.context.cancelled.set()


def _lost(turn: Turn, spent: Step | None = None) -> Step:
    return turn.given_up(Outcome.CANCELLED, _("Another subtask finished first."), spent)


def _ended(future: Future[Step]) -> float:
    return 0 if future.exception() else future.result().ended.timestamp()
