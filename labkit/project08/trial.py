"""The check of one experiment: the student's graph, run in a throwaway copy with a scripted human."""

import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from labkit.graph.engine.answering import decide
from labkit.graph.engine.journal import runs
from labkit.graph.engine.runner import run
from labkit.graph.git.repository import Repository, git, paths
from labkit.graph.records import Run, Step
from labkit.graph.spec.checks import check
from labkit.graph.spec.words import GOOD, Kind, Outcome, Role
from labkit.graph.spec.workflow import Workflow
from labkit.i18n import _
from labkit.project08 import demands
from labkit.project08.demands import mock_of
from labkit.project08.experiments import caught
from labkit.project08.recognition import HUMAN
from labkit.project08.starter import Task, copy_task, create, task_of

_ACTOR = "scripted-librarian"
_NOT_REASONS = ("layer", "sample", "subtasks")
_MAX_REPEATS = 3  # of one bad outcome on the same code
# What the mock checker's complaints hold, and the mock that alone can mend each.
_MENDERS = {
    "no dates for": "refresh",
    "test_due_day": "implement",
    "`price`": "research",
    "`toman`": "implement",
}


@dataclass(frozen=True)
class TryOut:
    """What an experiment's graph lacks, the `run` that shows it, and a `note` on where that run came from."""

    missing: list[str]
    run: Run | None = None
    note: str = ""


class _Stalled(Exception):
    """The run goes round with no progress."""


def try_out(repo: Repository, branch: str, workflow: Workflow) -> TryOut:
    """Judge a workflow as the experiment of `branch`. Real agents may cost money, so they are never run."""
    task = task_of(repo)
    if missing := [*map(str, check(workflow))] or list(demands.of_workflow(branch, workflow, task)):
        return TryOut(missing)
    if task == Task.ASSIGNMENT and all(mock_of(n) for n in workflow.nodes.values() if n.kind == Kind.AGENT):
        with TemporaryDirectory(prefix="labkit-trial-", ignore_cleanup_errors=True) as folder:
            result = _rehearse(_copy(repo, Path(folder)), workflow)
        missing = _stall(result) or list(demands.of_run(branch, result, task))
        missing = missing or (list(_heard(result)) if branch == HUMAN else [])
        note = _("This run was made in a throwaway copy, from the task's first code.")
        return TryOut(missing, result, note + f" {_('A script played the human.')}" * bool(result.requests))
    note = _("This check runs no agent of your own. It judges this graph's last run.")
    mine = [old for old in runs(repo, branch) if set(old.workflow.rules) == set(workflow.rules)]
    if not mine:
        return TryOut([_("This graph has not run yet. Run it with `labkit graph run`.")], note=note)
    return TryOut(list(demands.of_run(branch, mine[-1], task)), mine[-1], note)


def _copy(repo: Repository, folder: Path) -> Path:
    """The student's files, committed or not, with the task and its mocks as they were given."""
    for name in paths(repo.root, "ls-files", "--cached", "--others", "--exclude-standard"):
        if (repo.root / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(repo.root / name, folder / name)
    copy_task(folder, Task.ASSIGNMENT)
    create(folder)
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--message", "Start")
    return folder


def _rehearse(folder: Path, workflow: Workflow) -> Run:
    """The human rejects the first request, with a reason that the mock maker knows, and approves the rest."""
    seen: Counter[tuple[str, str, str]] = Counter()

    def watch(step: Step) -> None:
        seen[key := (step.node, step.outcome, step.commit)] += step.outcome not in GOOD
        if seen[key] >= _MAX_REPEATS:
            raise _Stalled

    with suppress(_Stalled):
        while (result := run(folder, workflow, on_step=watch)).request:
            word = Outcome.APPROVED if result.decisions else Outcome.REJECTED
            decide(folder, word, "" if result.decisions else "Mend the tone.", actor=_ACTOR)
    return runs(folder)[-1]


def _stall(run: Run) -> list[str]:
    """Why a run went round until it was stopped, if it did: the complaint, and where that got lost."""
    nodes = run.workflow.nodes
    complaints = [s for s in run.steps if nodes[s.node].role == Role.VERIFY and s.outcome not in GOOD]
    if run.finished or run.note:
        return []
    if not complaints:
        return [_("The run goes round and mends nothing."), *_needs_requirements(run)]
    complaint = next(step for step in complaints if step.commit == complaints[-1].commit)
    fields = {name: str(text) for name, text in complaint.wrote.items() if name not in _NOT_REASONS}
    if not fields:
        return [
            _("`{node}` objects, and writes its reason in no field. Give it `writes`.", node=complaint.node)
        ]
    said = next(iter(fields.values()))
    opening = _("The run goes round and mends nothing. `{node}` says:", node=complaint.node) + f"\n{said}"
    mender = next((mock for words, mock in _MENDERS.items() if words in said), "implement")
    return [opening, *_lost(run, complaint, set(fields), mender)][:2]


def _lost(run: Run, complaint: Step, fields: set[str], mender: str) -> Iterator[str]:
    nodes, named = run.workflow.nodes, ", ".join(sorted(fields))
    later = [step for step in run.steps if step.tick > complaint.tick]
    turns = [step for step in later if mock_of(nodes[step.node]) == mender]
    if not turns:
        yield _("Only `mocks/{mock}.py` can mend that, and the run never goes there.", mock=mender)
        return
    for step in (step for step in turns if fields.isdisjoint(nodes[step.node].reads)):
        yield _("`{node}` does not read `{field}`, so it never hears of it.", node=step.node, field=named)
    for step in (step for step in later if step.tick < turns[0].tick and fields <= step.wrote.keys()):
        yield _("`{node}` writes over `{field}` before the complaint is read.", node=step.node, field=named)
    yield from _needs_requirements(run)


def _needs_requirements(run: Run) -> Iterator[str]:
    nodes = run.workflow.nodes.values()
    written = {field for node in nodes if mock_of(node) == "research" for field in node.writes}
    for node in (node for node in nodes if mock_of(node) == "implement" and written.isdisjoint(node.reads)):
        yield _("`{node}` reads no field that `mocks/research.py` writes.", node=node.name)


def _heard(run: Run) -> Iterator[str]:
    if not run.requests[0].shown.get("sample"):
        yield _(
            "The request does not show the message itself. The human must read `sample`, which verify writes."
        )
    if not caught(run):
        yield _(
            "The human rejected the work and said why, and the code stayed the same. "
            "The reason must reach the maker of `notice.py`, in a field that it reads."
        )
