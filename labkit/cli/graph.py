"""labkit graph init, check, draw, run, status and submit"""

import signal
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager

from labkit import graph
from labkit.errors import Exit
from labkit.graph import Run, Status, Step, Workflow
from labkit.graph.git.repository import Repository
from labkit.i18n import _
from labkit.project08.deliverables import Summary
from labkit.project08.standing import Project
from labkit.study import repositories
from labkit.text import aligned

_EXITS = {Status.DONE: Exit.DONE, Status.WAITING: Exit.WAITING}


def init(args: Namespace) -> Exit:
    root = graph.init(args.folder)
    print(
        _(
            "`{folder}` is ready, with the branches `{branches}`.",
            folder=root,
            branches=", ".join(graph.BRANCHES),
        )
    )
    print(_("Go into it, switch to a branch, and run `labkit graph run`. Its agents are scripted stand-ins."))
    return Exit.DONE


def check(args: Namespace) -> Exit:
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
    print(graph.draw(args.repo, _workflow(args)))
    return Exit.DONE


def run(args: Namespace) -> Exit:
    taken = []

    def show(step: Step) -> None:
        taken.append(step)
        print(f"{step.round:>2}  {step.label}: {step.outcome}    {step.way}", flush=True)

    with _stopping_on_signals():
        result = graph.run(args.repo, _workflow(args), again=args.again, latency=args.latency, on_step=show)
    if result.finished and not taken:
        print(_("This run had already finished. For a new one, use `--again`."))
    _report(result)
    if Repository(args.repo).tip(result.token):
        print(_("Its work was not merged. It is kept on the branch `{branch}`.", branch=result.token))
    return _EXITS.get(result.status, Exit.FAILED)


def status(args: Namespace) -> Exit:
    history = graph.runs(args.repo, Repository(args.repo).branch())
    if not history:
        print(_("Nothing has run yet. Start with `labkit graph run`."))
    for last in history[-1:]:
        for rows in filter(None, (last.rows(), [decision.row() for decision in last.decisions])):
            print(
                aligned([list(rows[0]), *([str(cell) for cell in row.values()] for row in rows)]), end="\n\n"
            )
        _report(last)
    if Repository(args.repo).branches("p08-*"):
        for edge in Project(args.repo).implicit_edges:
            print(f"{_('implicit edge')}: {edge}")
        _checklist(graph.summary(args.repo))
    return Exit.DONE


def submit(args: Namespace) -> Exit:
    result = repositories.submit(args.repo)
    _checklist(result)
    print(_("What is ready is in the folder `submission`."))
    return Exit.FAILED if result.missing else Exit.DONE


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


def _workflow(args: Namespace) -> Workflow:
    return graph.load(args.repo / args.file if args.file else Repository(args.repo).root)


def _report(result: Run) -> None:
    print(f"{result.workflow.name} ({result.branch}): {result.status}")
    if result.latency:
        print(_("The latency is simulated: each call of a stand-in just waits that long."))
    for line in result.note.splitlines():
        print(aligned([[line]]))


def _checklist(result: Summary) -> None:
    for item in result.deliverables:
        print(f"[x] {item.title}" if item.present else f"[ ] {item.title}\n    {item.hint}")
