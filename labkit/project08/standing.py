"""A student's Project 08, as their repository shows it. Reading it runs nothing."""

from functools import cached_property

from labkit.files.reading import FilePath, read_text
from labkit.files.writing import write_whole
from labkit.graph.engine.journal import runs
from labkit.graph.git.repository import Repository
from labkit.graph.records import Decision, Run
from labkit.graph.spec.rules import Rule
from labkit.graph.spec.words import Status
from labkit.i18n import _
from labkit.project08 import demands, generated, writing
from labkit.project08.experiments import Comparison, Transition, compare, implicit_edges, never_taken
from labkit.project08.recognition import BRANCHES, EXPLICIT, HUMAN, PARALLEL
from labkit.project08.starter import Task, loop_steps, task_of

_NOT_CODE = (".toml", ".md", writing.DRAWN)  # how the names of graphs and of the student's writing end


class Project:
    """`loops` holds the runs of the opaque loop, and `runs` each experiment's other runs, oldest first."""

    def __init__(self, repo: FilePath) -> None:
        self.repo = Repository(repo)
        self.task = task_of(self.repo)
        history = runs(self.repo)
        self.loops = [run for run in history if run.branch in BRANCHES and "transitions" in run.state]
        graphs = [run for run in history if len(run.workflow.nodes) > 1]
        self.runs = {branch: [run for run in graphs if run.branch == branch] for branch in BRANCHES}

    def missing_from(self, run: Run) -> list[str]:
        """What keeps a run from counting as its branch's experiment."""
        missing = list(demands.of_workflow(run.branch, run.workflow, self.task))
        return missing or list(demands.of_run(run.branch, run, self.task))

    def counted(self, branch: str) -> list[Run]:
        """The runs of a graph of the student's own that did their experiment."""
        return [run for run in self.runs[branch] if not self.missing_from(run)]

    def done(self, branch: str) -> list[Run]:
        """The runs to report on: those that count, or else any that ended as the experiment should."""
        ended = [run for run in self.runs[branch] if run.status is Status.DONE]
        if branch == PARALLEL:
            ended = [run for run in ended if any(step.subtask for step in run.steps)]
        return self.counted(branch) or [run for run in ended if run.decisions or branch != HUMAN]

    @cached_property
    def drawing(self) -> str:
        """The text of the first drawing. Until a run has kept one, that is drawn.txt."""
        if (kept := self.repo.store / writing.FIRST_DRAWING).exists():
            return read_text(kept, generated.MAX_FILE)
        return next(filter(writing.rule_lines, writing.versions(self.repo, writing.DRAWN)), "")

    @cached_property
    def drawn(self) -> tuple[Rule, ...]:
        return writing.drawing_in(self.drawing)

    def has_drawing(self) -> bool:
        """Whether a loop is drawn. A drawing with a slip, such as an unknown step or no end, is refused."""
        return bool(writing.drawing_in(self.drawing, loop_steps(self.task)))

    def keep_drawing(self) -> None:
        """Keep the drawing as the first one, unless one is kept."""
        if self.has_drawing():
            write_whole(self.repo.store / writing.FIRST_DRAWING, self.drawing.encode())

    @property
    def witnesses(self) -> list[Run]:
        """The runs that a drawing is compared with. A loop of the student's own may not tell of its moves."""
        return self.loops or (self.runs[EXPLICIT] if self.task == Task.OWN else [])

    @property
    def implicit_edges(self) -> list[Transition]:
        return implicit_edges(self.drawn, *self.witnesses) if self.drawn else []

    @property
    def never_taken(self) -> list[Rule]:
        return never_taken(self.drawn, *self.witnesses) if self.witnesses else []

    @cached_property
    def answers(self) -> dict[str, str]:
        """The student's answer to each question, from the file on disk or else from a branch."""
        found: dict[str, str] = {}
        for name in (writing.ANSWERS, writing.RETROSPECTIVE):
            for text in reversed(writing.versions(self.repo, name)):
                found |= {key: answer for key, answer in writing.answers_in(text).items() if answer}
        return found

    @cached_property
    def texts(self) -> dict[str, str]:
        """Each Markdown file that the student wrote in, by name. A second version gets a number."""
        drawn = [writing.GRAPH, *sorted(path.name for path in self.repo.root.glob("graph.old*.md"))]
        found: dict[str, str] = {}
        for name in (writing.ANSWERS, writing.RETROSPECTIVE, *drawn):
            texts = writing.versions(self.repo, name)
            own = [text for text in texts if writing.is_written(text) and not generated.untouched(text)]
            found |= {
                f"{name} ({number})" if number > 1 else name: text for number, text in enumerate(own, 1)
            }
        return found

    @cached_property
    def pair(self) -> tuple[Run, Run] | None:
        """The newest parallel run that has a serial run from the same code, with the same latency."""
        pairs = ((a, b) for b in self.done(PARALLEL)[::-1] for a in self.done(EXPLICIT)[::-1])
        return next(
            ((a, b) for a, b in pairs if a.latency == b.latency and not self.code_between(a, b)), None
        )

    def code_between(self, one: Run, other: Run) -> list[str]:
        """The files of code in which the starts of two runs differ."""
        changed = self.repo.changes(one.base, other.base)
        return [name for name in changed if "/" in name.removeprefix("submission/") or not _is_paper(name)]

    @property
    def comparison(self) -> Comparison | None:
        return compare(*self.pair) if self.pair else None

    @property
    def decisions(self) -> list[Decision]:
        return [decision for run in self.runs[HUMAN] for decision in run.decisions]


def unpaired(project: Project) -> str:
    """Why the last serial and parallel runs cannot be compared, and how to get two that can."""
    serial, parallel = project.done(EXPLICIT)[-1], project.done(PARALLEL)[-1]
    again = f"labkit graph run --again --latency {parallel.latency:g}"
    if project.task == Task.ASSIGNMENT and serial.latency != parallel.latency:
        message = _("The two runs had different latencies. On `{branch}`, run `{again}`.")
        return message.format(branch=EXPLICIT, again=again)
    return _(
        "The two runs did not start alike. On `{branch}`, put back the parallel run's first code with "
        "`{restore}`, commit it, and run `{again}`.",
        branch=EXPLICIT,
        restore=f'git restore --source {parallel.base[:10]} -SW -- . ":!workflow.toml"',
        again=again,
    )


def _is_paper(name: str) -> bool:
    return name.endswith(_NOT_CODE) and name != "pyproject.toml"
