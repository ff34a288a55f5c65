"""The project's five measures, each asked of each experiment and answered from the repository's runs."""

from collections.abc import Iterable
from contextlib import suppress

from labkit.errors import BadInput
from labkit.files.reading import FilePath
from labkit.graph.markdown import Row
from labkit.graph.records import Run
from labkit.graph.spec.words import GOOD
from labkit.i18n import _
from labkit.project08.experiments import Transition, caught, implicit_edges
from labkit.project08.recognition import EXPLICIT, HUMAN, PARALLEL
from labkit.project08.standing import Project


def measures(repo: FilePath | Project, *, times: bool = True) -> list[Row]:
    """An experiment that is not done has dashes. Without `times`, no cell depends on the machine."""
    project = repo if isinstance(repo, Project) else Project(repo)
    names = [
        _("structure made visible"),
        _("locating a failure"),
        _("cost of coordination"),
        _("observability"),
        _("reliability"),
    ]
    columns = {_("measure"): names}
    for number, (branch, answer) in enumerate(
        {EXPLICIT: _explicit, PARALLEL: _parallel, HUMAN: _human}.items(), 1
    ):
        done = project.done(branch)
        columns[_("experiment {number}", number=number)] = (
            answer(project, done[-1], times) if done else ["—"] * 5
        )
    return [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]


def _explicit(project: Project, run: Run, times: bool) -> list[str]:
    found: list[Transition] = []
    with suppress(BadInput):  # `summary` says what is wrong with the drawing
        found = project.implicit_edges
    workflow, undrawn = run.workflow, implicit_edges(run.workflow, *project.loops, run)
    return [
        _("implicit edges found: {edges}", edges=_listed(found)),
        _(
            "failures took: {rules}",
            rules=_listed(step.rule for step in run.steps if step.outcome not in GOOD),
        ),
        _("{nodes} nodes and {rules} rules to write", nodes=len(workflow.nodes), rules=len(workflow.rules))
        + _answer(project, "effort"),
        _("{steps} steps, each with its rule", steps=len(run.steps)),
        _("transitions that the graph lacks: {edges}", edges=_listed(undrawn)),
    ]


def _parallel(project: Project, run: Run, times: bool) -> list[str]:
    parts = [step for step in run.steps if step.subtask]
    nodes = run.workflow.nodes
    fan_ins = [f"{nodes[step.node].fan_in}: {step.outcome}" for step in run.steps if nodes[step.node].fan_in]
    cost = "—"
    if (comparison := project.comparison) and times:
        cost = _(
            "serial {before:.2f} s (overhead {was:.2f}), parallel {after:.2f} s (overhead {now:.2f})",
            before=comparison.before.seconds,
            was=comparison.before.overhead,
            after=comparison.after.seconds,
            now=comparison.after.overhead,
        )
        cost = ". ".join(filter(None, [cost, comparison.caveat]))
    elif comparison:
        cost = _(
            "{after} calls against {before}", after=comparison.after.calls, before=comparison.before.calls
        )
    return [
        _("subtasks in the state: {names}", names=_listed(run.state["subtasks"])),
        _("subtasks that failed: {names}", names=_listed(s.subtask for s in parts if s.outcome not in GOOD)),
        cost,
        _("{steps} steps traced inside subtasks", steps=len(parts)),
        _("the fan-in gave: {outcomes}", outcomes=_listed(fan_ins)),
    ]


def _human(project: Project, run: Run, times: bool) -> list[str]:
    decisions, rollbacks = project.decisions, [step for step in run.steps if step.rollback]
    objections = [step for step in run.steps if step.outcome not in GOOD and not step.subtask]
    count = sum(len(caught(each)) for each in project.runs[HUMAN])
    cost = _("problems that only the human caught: {count}", count=count)
    if times:
        cost += " " + _("({seconds:.0f} s of waiting)", seconds=sum(made.waited for made in decisions))
    return [
        _("rollbacks: {rules}", rules=_listed(step.rule for step in rollbacks)),
        _(
            "layers at fault: {names}",
            names=_listed(target for step in objections for target in step.targets),
        ),
        cost,
        _(
            "{answered} of {count} requests answered",
            answered=_count(project, "answer"),
            count=len(decisions),
        )
        + _answer(project, "clear"),
        _("timeouts that fired: {count}", count=_count(project, "timeout")),
    ]


def _answer(project: Project, question: str) -> str:
    """The part of a cell that only the student can fill in."""
    return f". {answer}" if (answer := project.answers.get(question)) else ""


def _count(project: Project, cause: str) -> int:
    return sum(decision.cause == cause for decision in project.decisions)


def _listed(items: Iterable[object]) -> str:
    return _(", ").join(f"`{item}`" for item in dict.fromkeys(map(str, items))) or _("none seen")
