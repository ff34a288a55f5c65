"""labkit graph init, check, draw, run, status and submit"""

import signal
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pkgutil import resolve_name
from typing import Any, cast

from labkit import graph
from labkit.cli.runs import report, step_line, table
from labkit.errors import BadInput, Exit
from labkit.files.reading import read_text
from labkit.graph import Status, Step, Workflow
from labkit.graph.git.repository import Repository
from labkit.graph.spec.words import Cause
from labkit.graph.spec.workflow_file import FILE, MAX_WORKFLOW_FILE
from labkit.i18n import _
from labkit.project08.recognition import BRANCHES, calls_example, is_project, is_unwritten

_EXITS = {Status.DONE: Exit.DONE, Status.WAITING: Exit.WAITING}


def init(args: Namespace) -> Exit:
    root, branches = graph.init(args.folder, assignment=args.assignment), ", ".join(graph.BRANCHES)
    print(_("`{folder}` is ready, with the branches `{branches}`.", folder=root, branches=branches))
    if args.assignment:
        print(
            _("Go into it, read `library/TASK.md`, and write `drawn.txt`. Its agents are scripted stand-ins.")
        )
    else:
        print(
            _(
                "Go into it, switch to a branch, and run `labkit graph run`. "
                "Its agents are scripted stand-ins."
            )
        )
    return Exit.DONE


def check(args: Namespace) -> Exit:
    if args.experiment or args.hint:
        with _stopping_on_signals():
            return Exit(_loaded("assignment:check")(args, lambda: _workflow(args)))
    workflow = _workflow(args)
    if findings := graph.check(workflow):
        print(*findings, sep="\n")
        return Exit.FAILED
    print(
        _(
            "No faults in {nodes} nodes and {rules} rules.",
            nodes=len(workflow.nodes),
            rules=len(workflow.rules),
        )
    )
    return Exit.DONE


def draw(args: Namespace) -> Exit:
    root = Repository(args.repo).root
    before = set(root.glob("graph.old*.md"))
    print(graph.draw(root, _workflow(args)))
    for kept in set(root.glob("graph.old*.md")) - before:
        print(_("You had edited the old one. It is kept as `{file}`.", file=kept.name))
    return Exit.DONE


def run(args: Namespace) -> Exit:
    repo, taken = Repository(args.repo), []
    workflow = _workflow(args, repo)

    def show(step: Step) -> None:
        taken.append(step)
        print(step_line(step), flush=True)
        if (decision := step.wrote.get("decision")) and decision["cause"] != Cause.ANSWER:
            print("   ", decision["reason"], _("What the form says did not count."))

    experiment = not calls_example(workflow) and repo.branch() in BRANCHES
    again = (experiment and _loaded("project08:before_run")(repo, workflow, args)) or args.again
    with _stopping_on_signals():
        result = graph.run(repo, workflow, again=again, latency=args.latency, on_step=show)
    if result.finished and not taken:
        print(_("This run had already finished. For a new one, use `--again`."))
    report(result)
    if "transitions" not in result.state and result.commit != result.current_base and repo.tip(result.token):
        print(_("Its work was not merged. It is kept on the branch `{branch}`.", branch=result.token))
    if experiment:
        _loaded("project08:after_run")(repo, result)
    return _EXITS.get(result.status, Exit.FAILED)


def status(args: Namespace) -> Exit:
    repo = Repository(args.repo)
    history = graph.runs(repo, repo.branch())
    if not history:
        print(_("Nothing has run yet. Start with `labkit graph run`."))
    for last in history[-1:]:
        for rows in filter(None, (last.rows(), [decision.row() for decision in last.decisions])):
            print(table(rows), end="\n\n")
        report(last)
    return Exit(_loaded("assignment:status")(repo)) if is_project(repo) else Exit.DONE


def submit(args: Namespace) -> Exit:
    return Exit(_loaded("assignment:submit")(Repository(args.repo), args.name))


def _loaded(name: str) -> Callable[..., Any]:
    """A function of Project 08's commands. It is loaded when called, so that no other run waits for it."""
    return cast(Callable[..., Any], resolve_name(f"labkit.cli.{name}"))


@contextmanager
def _stopping_on_signals() -> Iterator[None]:
    """A closed terminal or a polite kill acts as Ctrl+C does, so that no program is left running."""
    known = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    caught = [number for number in known if signal.getsignal(number) is signal.SIG_DFL]  # not under nohup
    for number in caught:
        signal.signal(number, signal.default_int_handler)
    try:
        yield
    finally:
        for number in caught:
            signal.signal(number, signal.SIG_DFL)


def _workflow(args: Namespace, repo: Repository | None = None) -> Workflow:
    file = args.repo / args.file if args.file else (repo or Repository(args.repo)).root / FILE
    if file.is_file() and is_unwritten(read_text(file, MAX_WORKFLOW_FILE)):
        raise BadInput(_("It has no node yet. Write your graph in it, and save it."), f"`{file.name}`")
    return graph.load(file)
