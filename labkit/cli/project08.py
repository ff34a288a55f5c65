"""What the graph commands add in a repository that is doing Project 08."""

from argparse import Namespace
from collections.abc import Callable
from contextlib import suppress

from labkit import content
from labkit.cli.runs import show, step_line, table
from labkit.errors import BadInput, Exit
from labkit.graph import Run, Status, Workflow, runs
from labkit.graph import check as faults
from labkit.graph.git.repository import Repository
from labkit.i18n import _, pick
from labkit.paths import make_home
from labkit.project08 import deliverables, starter, writing
from labkit.project08.standing import Project, is_project
from labkit.project08.starter import BRANCHES, EXPLICIT, PARALLEL, Task
from labkit.project08.trial import try_out
from labkit.study import handin, repositories
from labkit.study.owner import owner


def check(args: Namespace, load: Callable[[], Workflow]) -> Exit:
    """Judge the current branch's graph as an experiment. The hints come even if the file cannot be read."""
    repo = _project_repository(Repository(args.repo))
    branch = BRANCHES[args.experiment - 1] if args.experiment else repo.branch()
    if branch not in BRANCHES or branch != repo.branch():
        wanted = branch if branch in BRANCHES else EXPLICIT
        raise BadInput(_("That experiment has its own branch. Use `git switch {branch}`.", branch=wanted))
    number = BRANCHES.index(branch) + 1
    hints = content.load("deliverables")["hints"][branch]
    for stage, hint in enumerate(hints[: max(args.hint, 0)], 1):
        print(f"{_('Hint {stage} of {stages}', stage=stage, stages=len(hints))}: {pick(hint)}\n")
    trial = try_out(repo, branch, load())
    if trial.run:
        print(*map(step_line, trial.run.steps), "", sep="\n")
    show(trial.note)
    if not trial.missing:
        print("✓", _("This graph does what experiment {number} asks.", number=number))
        if trial.run and trial.run.branch != branch:
            print(_("Now run it yourself, with `labkit graph run`."))
        return Exit.DONE
    for message in trial.missing:
        show(f"✗ {message}")
    if args.hint < len(hints):
        call = f"labkit graph check --experiment {number} --hint {max(args.hint, 0) + 1}"
        print(_("For more help, run `{call}`.", call=call))
    return Exit.FAILED


def before_run(repo: Repository, workflow: Workflow, args: Namespace) -> bool:
    """Keep the first drawing, and start each new run of the assignment from its first code.

    Returns whether the code was put back, in which case a new run must begin.
    """
    if repo.branch() not in BRANCHES or faults(workflow):
        return False
    project, is_loop = Project(repo.root), any("transitions" in n.writes for n in workflow.nodes.values())
    if is_loop or (project.task == Task.OWN and repo.branch() == EXPLICIT):
        project.keep_drawing()
    if project.task != Task.ASSIGNMENT:
        return False
    if is_loop and not project.drawn:
        raise BadInput(_("First write the rules that you think the loop follows, and save."), "`drawn.txt`")
    earlier = [run for run in runs(repo, repo.branch()) if run.workflow.name == workflow.name]
    for last in earlier[-1:]:
        same = (last.latency, last.workflow.outline()) == (args.latency, workflow.outline())
        if not args.again and (same or not last.finished):
            return False
    if rewound := starter.rewind(repo):
        print(_("A commit has put the code in `library` back to its start, so that every run starts alike."))
    return rewound


def after_run(repo: Repository, run: Run) -> None:
    """Print what a finished run adds to its experiment."""
    if run.branch in BRANCHES and run.status == Status.DONE:
        project = Project(repo.root)
        if run.token in (witness.token for witness in project.witnesses):
            _drawing(project)
        elif run.branch == PARALLEL:
            _comparison(project)


def status(repo: Repository) -> None:
    project = Project(repo.root)
    _drawing(project)
    _comparison(project)
    _checklist(deliverables.summary(project))


def submit(repo: Repository, name: str | None) -> Exit:
    """The worked example is gathered, but never takes the place of a submission in the student's progress."""
    project = Project(_project_repository(repo).root)
    name, counts = (owner().name if name is None else name).strip(), project.task != Task.EXAMPLE
    if counts and not name:
        raise BadInput(_('Give your name: `labkit graph submit --name "YOUR NAME"`.'))
    if counts:
        writing.add_templates(repo, starter.loop_steps(project.task), answers=True)
    _checklist(result := deliverables.submit(project, name))
    print(_("What is ready is in the folder `submission`."))
    if counts:
        repositories.record(project, result, name)
        warnings = handin.export(name, path := make_home() / handin.file_name(name))
        print(*warnings, _("Hand in this file: `{file}`", file=path), sep="\n")
    return Exit.FAILED if result.missing else Exit.DONE


def _project_repository(repo: Repository) -> Repository:
    if not is_project(repo):
        raise BadInput(
            _("This repository has none of the branches `{branches}`.", branches=", ".join(BRANCHES))
        )
    return repo


def _drawing(project: Project) -> None:
    with suppress(BadInput):  # the checklist says what is wrong with the drawing
        if project.drawn and project.witnesses:
            print("\n" + _("Your first drawing, beside what really happened:"))
            lines = [f"{_('implicit edge')}: {edge}" for edge in project.implicit_edges]
            lines = lines or [_("You drew every edge that was taken.")]
            lines += [f"{_('drawn, and never taken')}: {rule}" for rule in project.never_taken]
            show("\n".join(lines), "  ")


def _comparison(project: Project) -> None:
    if comparison := project.comparison:
        print("", table(comparison.rows()), comparison.note, sep="\n")
    elif project.counted(EXPLICIT) and project.counted(PARALLEL):
        print("\n" + deliverables.unpaired(project))


def _checklist(summary: deliverables.Summary) -> None:
    print()
    said = ""
    for item in summary.deliverables:
        print(f"[{'x' if item.present else ' '}] {item.title}")
        if item.hint != said:
            show(said := item.hint, "    ")
