"""Starts or resumes a run, and answers its request. One process at a time does either."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

from labkit.errors import BadInput, LabkitError
from labkit.files.reading import FilePath
from labkit.graph.approval import state_file
from labkit.graph.approval.form import Answer, meaning, unclear
from labkit.graph.approval.state_file import StateFile
from labkit.graph.engine.journal import Journal, runs
from labkit.graph.git.repository import Repository, git
from labkit.graph.git.worktrees import Worktrees, new_token
from labkit.graph.records import Request, Run, Step
from labkit.graph.spec.checks import check
from labkit.graph.spec.node import node_place
from labkit.graph.spec.words import (
    GOOD,
    Status,
)
from labkit.graph.spec.workflow import Workflow
from labkit.graph.spec.workflow_file import load
from labkit.i18n import _

if TYPE_CHECKING:
    from labkit.graph.engine.execution import Execution

MAX_LATENCY = 60


def run(
    repo: FilePath,
    workflow: Workflow | None = None,
    *,
    again: bool = False,
    latency: float = 0,
    clock: Callable[[], datetime] = lambda: datetime.now(UTC),
    on_step: Callable[[Step], object] = lambda step: None,
) -> Run:
    """Run `workflow` (by default, workflow.toml) on the current branch, from where its last run stopped.

    A finished run is only returned, unless the workflow or `latency` has changed. `again` starts a new one.
    """
    from labkit.graph.engine.execution import Execution
    from labkit.graph.engine.programs import end_orphans

    found = Repository(repo)
    workflow = workflow or load(found.root)
    _refuse_unsound(workflow, latency)
    with locked(found) as journal:
        end_orphans(journal)
        for token in journal.tokens():
            Worktrees(found, token).remove()
        current = _current(found, journal, workflow, latency, again)
        found.ignore(state_file.FILE)
        StateFile(found.root, journal).write(current)
        if current.finished:
            return current
        journal.save(current)
        return _advance(Execution(found, journal, current, lambda: clock().astimezone(UTC), on_step))


def pending(repo: FilePath) -> Request | None:
    """The request that waits for an answer on the current branch."""
    found = Repository(repo)
    waiting = _waiting(runs(found, found.branch()))
    return waiting.request if waiting else None


def decide(
    repo: FilePath, decision: str, reason: str = "", *, actor: str, request: Request | None = None
) -> None:
    """Fill in state.md's form, as a student would. The next `run` reads it.

    Give the `request` that the person saw, and the answer is refused if another has taken its place.
    """
    found = Repository(repo)
    if meaning(decision) is None:
        raise unclear(decision)
    with locked(found) as journal:
        waiting = _waiting([journal.read(token) for token in journal.tokens(found.branch())])
        if not waiting or not waiting.request or (request and request.id != waiting.request.id):
            raise BadInput(_("That request is not waiting for an answer on this branch."))
        StateFile(found.root, journal).write(waiting, Answer(waiting.request.id, decision, actor, reason))


@contextmanager
def locked(repo: Repository) -> Iterator[Journal]:
    """The system drops the lock when its process dies, so a kill leaves none behind."""
    from filelock import FileLock, Timeout

    repo.store.mkdir(exist_ok=True)
    try:
        held = FileLock(repo.store / "run.lock").acquire(blocking=False)
    except Timeout:
        raise LabkitError(_("Another run is at work in this repository. Wait for it, or stop it.")) from None
    with held, closing(Journal(repo)) as journal:
        yield journal


def _waiting(history: list[Run]) -> Run | None:
    return next((earlier for earlier in reversed(history) if earlier.request), None)


def _refuse_unsound(workflow: Workflow, latency: float) -> None:
    if not 0 <= latency <= MAX_LATENCY:
        raise BadInput(_("Give 0 to {limit} seconds.", limit=MAX_LATENCY), "`latency`")
    if findings := check(workflow):
        raise BadInput("\n".join([_("The workflow cannot run until these are fixed:"), *map(str, findings)]))
    for node in workflow.nodes.values():
        if not node.runnable:
            message = _("Nothing does its work. Give it a `function`, a `command`, `tests` or an `agent`.")
            raise BadInput(message, node_place(node.name))


def _current(repo: Repository, journal: Journal, workflow: Workflow, latency: float, again: bool) -> Run:
    branch = repo.branch()
    for token in journal.tokens(branch, workflow.name)[-1:]:
        last = journal.read(token)
        before, now = last.workflow.outline(), workflow.outline()
        if last.finished:
            if not again and last.latency == latency and _behaviour(before) == _behaviour(now):
                return last
        elif again:
            journal.save(replace(last, status=Status.STOPPED, note=_("A new run took its place.")))
            _keep_work(repo, last)
        elif _shape(before) == _shape(now):
            return replace(last, workflow=workflow, status=Status.RUNNING, note="")
        else:
            raise BadInput(_("The graph has changed since this run began. Change it back, or use `--again`."))
    if not branch or not (base := repo.tip(branch)):
        raise BadInput(_("A run needs a branch with at least one commit. Switch to one."))
    return Run(
        workflow=workflow, branch=branch, status=Status.RUNNING, latency=latency, token=new_token(), base=base
    )


def _behaviour(outline: Mapping[str, Any]) -> object:
    """Without the responsibilities, which may only have changed language."""
    return {**outline, "nodes": [node | {"responsibility": ""} for node in outline["nodes"]]}


def _shape(outline: Mapping[str, Any]) -> object:
    """What `check` relied on. A node's program, fields and time limit may be mended during a run."""
    keys = ("kind", "role", "edits", "fan_in")
    nodes = {node["name"]: [node[key] for key in keys] for node in outline["nodes"]}
    return nodes, set(outline["rules"]), outline["start"], outline["state"]


def _advance(execution: "Execution") -> Run:
    from labkit.graph.engine.scheduler import advance

    try:
        hint = advance(execution)
        status, note = (Status.WAITING, hint) if hint else _ending(execution.so_far().steps[-1])
    except LabkitError as error:
        status, note = Status.FAILED, f"{error}\n" + _("Run again to retry from here.")
    finally:
        execution.trees.remove()
    result = replace(execution.so_far(), status=status, note=note)
    if result.finished:
        _keep_work(execution.repo, result)
    execution.journal.save(result)
    execution.state_file.write(result)
    return result


def _ending(last: Step) -> tuple[Status, str]:
    if last.targets and last.outcome in GOOD:
        return Status.DONE, ""
    note = _("The run ended at `{node}`: `{outcome}`.", node=last.node, outcome=last.outcome)
    return Status.STOPPED, note if last.targets else f"{note} {last.why}"


def _keep_work(repo: Repository, ended: Run) -> None:
    """Unmerged work stays on a branch. `git branch -d` drops only the branches that were merged."""
    if ended.commit not in (ended.base, repo.tip(ended.branch)):
        git(repo.root, "branch", "--no-track", ended.token, ended.commit, may_fail=True)
    if ended.requests:
        git(repo.root, "branch", "-d", *repo.branches(f"{ended.token}-*"), may_fail=True)
