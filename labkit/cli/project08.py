"""What `labkit graph run` adds to a run of one of Project 08's experiments."""

from argparse import Namespace
from contextlib import suppress

from labkit.cli.runs import show, table
from labkit.errors import BadInput
from labkit.graph import Run, Status, Workflow, runs
from labkit.graph import check as faults
from labkit.graph.git.repository import Repository
from labkit.i18n import _
from labkit.project08 import starter
from labkit.project08.experiments import Transition, moves
from labkit.project08.recognition import EXPLICIT, PARALLEL
from labkit.project08.standing import Project, unpaired
from labkit.project08.starter import Task


def before_run(repo: Repository, workflow: Workflow, args: Namespace) -> bool:
    """Keep the first drawing, and start each new run of the assignment from its first code.

    Returns whether the code was put back, in which case a new run must begin.
    """
    if faults(workflow):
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
    if run.status == Status.DONE:
        project = Project(repo.root)
        if run.token in (witness.token for witness in project.witnesses):
            show_drawing(project)
        elif run.branch == PARALLEL:
            show_comparison(project)


def show_drawing(project: Project) -> None:
    """Print the first drawing beside what happened, once there are both."""
    with suppress(BadInput):  # the checklist says what is wrong with the drawing
        if project.drawn and project.witnesses:
            for loop in project.loops[-1:]:
                print("\n" + _("What the loop did, in order:"))
                show("\n".join(f"`{Transition(*move)}`" for move in moves(loop)), "  ")
            print("\n" + _("Your first drawing, beside what really happened:"))
            lines = [f"{_('implicit edge')}: `{edge}`" for edge in project.implicit_edges]
            lines = lines or [_("You drew every edge that was taken.")]
            lines += [f"{_('drawn, and never taken')}: `{rule}`" for rule in project.never_taken]
            show("\n".join(lines), "  ")


def show_comparison(project: Project) -> None:
    """Print the serial run beside the parallel one, or why they cannot be compared."""
    if comparison := project.comparison:
        print("", table(comparison.rows()), comparison.note, sep="\n")
    counted = project.counted(EXPLICIT) and project.counted(PARALLEL)
    if counted and not (project.pair and project.pair[1] is counted[-1]):
        earlier = [_("That table is of earlier runs.")] * bool(project.pair)
        print("", *earlier, unpaired(project), sep="\n")
