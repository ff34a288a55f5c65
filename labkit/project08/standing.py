"""A student's Project 08, as their repository shows it. Reading it runs nothing."""

from functools import cached_property

from labkit.errors import BadInput
from labkit.files.reading import FilePath, read_text
from labkit.graph.engine.journal import runs
from labkit.graph.git.repository import Repository
from labkit.graph.records import Decision, Run
from labkit.graph.spec.rules import Rule
from labkit.graph.spec.words import Status
from labkit.graph.spec.workflow import read_rules
from labkit.graph.spec.workflow_file import MAX_WORKFLOW_FILE
from labkit.project08.experiments import Comparison, Transition, compare, implicit_edges
from labkit.project08.starter import BRANCHES, DRAWN, EXPLICIT, HUMAN, PARALLEL


class Project:
    def __init__(self, repo: FilePath) -> None:
        self.repo = Repository(repo)
        history = runs(self.repo)
        self.runs = {branch: [run for run in history if run.branch == branch] for branch in BRANCHES}

    def text(self, name: str) -> str:
        """A file of the student's, or nothing."""
        path = self.repo.root / name
        return read_text(path, MAX_WORKFLOW_FILE) if path.is_file() else ""

    def done(self, branch: str) -> list[Run]:
        """The runs that did their experiment. The opaque loop, a single node, is not one."""
        graphs = [
            run for run in self.runs[branch] if run.status is Status.DONE and len(run.workflow.nodes) > 1
        ]
        if branch == PARALLEL:
            return [run for run in graphs if any(step.subtask for step in run.steps)]
        return [run for run in graphs if run.decisions or branch != HUMAN]

    @cached_property
    def drawn(self) -> tuple[Rule, ...]:
        text = self.text(DRAWN)
        try:
            return read_rules(text)
        except BadInput as error:
            raise error.at(f"`{DRAWN}`") from None

    @property
    def implicit_edges(self) -> list[Transition]:
        """Against the opaque loop's runs if there are any: the loop is what the student was asked to draw."""
        loops = [run for run in self.runs[EXPLICIT] if "transitions" in run.state]
        return implicit_edges(self.drawn, *(loops or self.runs[EXPLICIT])) if self.drawn else []

    @property
    def pair(self) -> tuple[Run, Run] | None:
        """The newest parallel run that has a serial run with the same latency."""
        serial = {run.latency: run for run in self.done(EXPLICIT)}
        pairs = [(serial[run.latency], run) for run in self.done(PARALLEL) if run.latency in serial]
        return pairs[-1] if pairs else None

    @property
    def comparison(self) -> Comparison | None:
        return compare(*self.pair) if self.pair else None

    @property
    def decisions(self) -> list[Decision]:
        return [decision for run in self.runs[HUMAN] for decision in run.decisions]
