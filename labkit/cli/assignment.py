"""labkit graph check --experiment, submit, and Project 08's part of status"""

from argparse import Namespace
from collections.abc import Callable

from labkit import content
from labkit.cli.project08 import show_comparison, show_drawing
from labkit.cli.runs import show, step_line
from labkit.errors import BadInput, Exit
from labkit.graph import Workflow
from labkit.graph.git.repository import Repository
from labkit.i18n import _, pick
from labkit.paths import make_home
from labkit.project08 import deliverables, starter, writing
from labkit.project08.recognition import BRANCHES, EXPLICIT, is_project
from labkit.project08.standing import Project
from labkit.project08.starter import Task
from labkit.project08.trial import try_out
from labkit.study import handin, progress, repositories
from labkit.study.owner import owner
from labkit.study.standing import submitted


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


def status(repo: Repository) -> Exit:
    project = Project(repo.root)
    show_drawing(project)
    show_comparison(project)
    _checklist(deliverables.summary(project))
    return Exit.DONE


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
        done = sum(item.present for item in result.deliverables)
        if (best := submitted(progress.entries())) and len(best.data["done"]) > done:
            warnings.append(
                _("An earlier submission had more deliverables. Your instructor will see that one.")
            )
        print(*warnings, _("Hand in this file: `{file}`", file=path), sep="\n")
    return Exit.FAILED if result.missing else Exit.DONE


def _project_repository(repo: Repository) -> Repository:
    if not is_project(repo):
        raise BadInput(
            _("This repository has none of the branches `{branches}`.", branches=", ".join(BRANCHES))
        )
    return repo


def _checklist(summary: deliverables.Summary) -> None:
    print()
    said = ""
    for item in summary.deliverables:
        print(f"[{'x' if item.present else ' '}] {item.title}")
        if item.hint != said:
            show(said := item.hint, "    ")
