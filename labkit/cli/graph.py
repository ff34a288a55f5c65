"""labkit graph init, check, draw, run, status and submit"""

from argparse import Namespace

from labkit import graph
from labkit.errors import Exit
from labkit.graph import Run, Step, Summary, Workflow, load
from labkit.graph.git.repository import Repository
from labkit.i18n import _
from labkit.project08.standing import Project
from labkit.study import repositories
from labkit.text import aligned

_EXITS = {"done": Exit.DONE, "waiting": Exit.WAITING}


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
        print(f"{step.round:>2}  {step.label}: {step.outcome}    {step.rule}", flush=True)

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
    for edge in Project(args.repo).implicit_edges:
        print(f"{_('implicit edge')}: {edge}")
    _checklist(graph.summary(args.repo))
    return Exit.DONE


def submit(args: Namespace) -> Exit:

    result = repositories.submit(args.repo)
    _checklist(result)
    print(_("What is ready is in the folder `submission`."))
    return Exit.FAILED if result.missing else Exit.DONE


def _workflow(args: Namespace) -> Workflow:

    return load(args.repo / args.file if args.file else Repository(args.repo).root)


def _report(result: Run) -> None:
    print(f"{result.workflow.name} ({result.branch}): {result.status}")
    if result.latency:
        print(_("The latency is simulated: each call of a stand-in just waits that long."))
    for line in result.note.splitlines():
        print(aligned([[line]]))


def _checklist(result: Summary) -> None:
    for item in result.deliverables:
        print(f"[x] {item.title}" if item.present else f"[ ] {item.title}\n    {item.hint}")
