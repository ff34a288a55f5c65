"""The five deliverables: which of them count, what each still needs, and gathering them to hand in."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from labkit import content
from labkit.errors import BadInput
from labkit.files.reading import FilePath
from labkit.graph import markdown
from labkit.graph.drawing import graph_md
from labkit.graph.git.repository import Repository
from labkit.graph.spec.words import Cause, Outcome, Status
from labkit.graph.spec.workflow import Workflow
from labkit.graph.spec.workflow_file import load
from labkit.i18n import _, pick
from labkit.project08 import generated, reports, writing
from labkit.project08.demands import worked_example
from labkit.project08.experiments import caught
from labkit.project08.recognition import BRANCHES, EXPLICIT, HUMAN, PARALLEL, is_unwritten
from labkit.project08.standing import Project, unpaired
from labkit.project08.starter import Task, workflow_text


@dataclass(frozen=True)
class Deliverable:
    """`present` says whether it counts, and `hint` what it still needs, a line for each thing."""

    id: str
    title: str
    present: bool
    hint: str = field(repr=False)
    file: str = field(repr=False)


@dataclass(frozen=True)
class Summary:
    """Which branches have a run that counts as their experiment, and the five deliverables."""

    experiments: dict[str, bool]
    deliverables: list[Deliverable]

    @property
    def missing(self) -> list[Deliverable]:
        return [item for item in self.deliverables if not item.present]


def draw(repo: FilePath, workflow: Workflow | None = None) -> Path:
    """Write graph.md. One that the student wrote or edited is kept beside it, and is handed in too."""
    root = Repository(repo).root
    generated.save(path := root / writing.GRAPH, graph_md(workflow or load(root)))
    return path


def summary(repo: FilePath | Project) -> Summary:
    """Which experiments are done, and which deliverables count."""
    project, found = repo if isinstance(repo, Project) else Project(repo), []
    for key, needs in _NEEDS.items():
        item = content.load("deliverables")[key]
        missing = [*needs(project), *_unanswered(project, key)]
        hint = worked_example() if project.task == Task.EXAMPLE else "\n".join(missing)
        found.append(Deliverable(key, pick(item["title"]), not hint, hint, item["file"]))
    return Summary({branch: bool(project.counted(branch)) for branch in BRANCHES}, found)


def submit(repo: FilePath | Project, name: str = "") -> Summary:
    """Write what there is, and the five measures, into submission/, under the student's `name`."""
    project = repo if isinstance(repo, Project) else Project(repo)
    result, folder = summary(project), project.repo.root / writing.SUBMISSION
    project.repo.ignore(writing.SUBMISSION)
    checklist = [f"- [{'x' if item.present else ' '}] {item.title}" for item in result.deliverables]
    generated.save(folder / "README.md", reports.index(project, name, checklist))
    for item in result.deliverables:
        parts = reports.parts(project, item.id, name)
        needs = [f"> {_('It does not count yet.')} {markdown.inline(item.hint)}"] * (not item.present)
        generated.save(folder / item.file, markdown.document(item.title, *needs, *parts) if parts else "")
    return result


def _experiment(project: Project, branch: str) -> Iterator[str]:
    """The next thing to do on a branch, from where the student has got to."""
    if project.counted(branch):
        return
    history, check = project.runs[branch], f"labkit graph check --experiment {BRANCHES.index(branch) + 1}"
    if not history and is_unwritten(workflow_text(project.repo, branch)):
        yield _(
            "On `{branch}`, write `workflow.toml`, and try it with `{check}`.", branch=branch, check=check
        )
    elif not history or history[-1].status == Status.RUNNING:
        yield _("On `{branch}`, run your graph with `labkit graph run`.", branch=branch)
    elif history[-1].status == Status.WAITING:
        yield _(
            "On `{branch}`, a run waits. Answer in `state.md`, then use `labkit graph run`.", branch=branch
        )
    else:
        cause = project.missing_from(history[-1])[0].splitlines()[0]
        message = _(
            "Your last run on `{branch}` does not count. {cause} Once `{check}` passes, run it again."
        )
        yield message.format(branch=branch, cause=cause, check=check)


def _implicit_edges(project: Project) -> Iterator[str]:
    try:
        if not project.has_drawing():
            yield _("In `drawn.txt`, write the rules that you think the loop follows.")
    except BadInput as error:
        yield str(error)
    if not project.witnesses and project.task != Task.OWN:
        yield _("Run the loop with `labkit graph run loop.toml`.")
    if not project.counted(EXPLICIT):
        yield _("Make the edges explicit: finish experiment 1.")


def _parallel(project: Project) -> Iterator[str]:
    yield from _experiment(project, PARALLEL)
    if not project.counted(EXPLICIT):
        yield _("The serial run to compare it with comes from experiment 1.")
    elif project.counted(PARALLEL) and not project.pair:
        yield unpaired(project)


def _human_in_the_loop(project: Project) -> Iterator[str]:
    yield from _experiment(project, HUMAN)
    if not (counted := project.counted(HUMAN)):
        return
    answers = [made for run in counted for made in run.decisions if made.cause == Cause.ANSWER]
    if project.task == Task.ASSIGNMENT and not any(map(caught, counted)):
        yield _(
            "The message that you approved is not fit to send. On `{branch}`, use "
            "`labkit graph run --again`, read `sample` as a member would, and reject it with your reason.",
            branch=HUMAN,
        )
    elif sum(made.outcome == Outcome.APPROVED or bool(made.reason) for made in answers) < 2:
        message = _("It needs two rounds, and a rejection needs a reason. On `{branch}`, run it again.")
        yield message.format(branch=HUMAN)


def _unanswered(project: Project, deliverable: str) -> Iterator[str]:
    """Only length and repetition are judged here. The instructor reads what the answers say."""
    given = [writing.words_in(answer) for answer in project.answers.values()]
    for question in (question for question in writing.questions() if question.deliverable == deliverable):
        answer = project.answers.get(question.id, "")
        if (count := question.own_words(answer)) < question.words:
            message = _(
                "In `{file}`, write {words} different words or more (you have {count}) under: {question}"
            )
            yield message.format(
                file=question.file, words=question.words, count=count, question=pick(question.text)
            )
        elif given.count(writing.words_in(answer)) > 1:
            message = _("In `{file}`, another question has the same answer as: {question}")
            yield message.format(file=question.file, question=pick(question.text))


_NEEDS: dict[str, Callable[[Project], Iterator[str]]] = {
    "graph": lambda project: _experiment(project, EXPLICIT),
    "implicit_edges": _implicit_edges,
    "parallel": _parallel,
    "human_in_the_loop": _human_in_the_loop,
    "retrospective": lambda project: iter(()),
}
