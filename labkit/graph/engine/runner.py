"""Starts a run or resumes it, and says how it ended."""

from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

from labkit.errors import BadInput, LabkitError
from labkit.files.reading import FilePath
from labkit.graph.approval import state_file
from labkit.graph.engine import preflight, scheduler
from labkit.graph.engine.execution import Execution
from labkit.graph.engine.journal import Journal, locked
from labkit.graph.engine.programs import end_orphans
from labkit.graph.engine.step import Waiting
from labkit.graph.git.repository import Repository, git
from labkit.graph.git.worktrees import new_token, remove_leftovers
from labkit.graph.records import Run, Step
from labkit.graph.spec.checks import check
from labkit.graph.spec.node import node_place
from labkit.graph.spec.words import GOOD, Status
from labkit.graph.spec.workflow import Workflow
from labkit.graph.spec.workflow_file import load
from labkit.i18n import _

MAX_LATENCY = 60


def run(
    repo: FilePath | Repository,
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
    found = repo if isinstance(repo, Repository) else Repository(repo)
    workflow = workflow or load(found.root)
    _refuse_unsound(workflow, latency)
    with locked(found) as journal:
        end_orphans(journal)
        remove_leftovers(found, set(journal.tokens()))
        current = _current(found, journal, workflow, latency, again)
        found.ignore(state_file.FILE)
        state_file.StateFile(found.root, journal).write(current)
        if current.finished:
            return current
        journal.save(current)
        return _advance(Execution(found, journal, current, lambda: clock().astimezone(UTC), on_step))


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
    """The run to go on with: the branch's last run of this workflow, or a new one."""
    branch, base = repo.head()
    if again:
        for earlier in journal.unfinished():
            if (earlier.branch, earlier.workflow.name) == (branch, workflow.name):
                journal.save(replace(earlier, status=Status.STOPPED, note=_("A new run took its place.")))
                _keep_work(repo, earlier)
    elif tokens := journal.tokens(branch, workflow.name):
        last = journal.read(tokens[-1])
        before, now = last.workflow.outline(), workflow.outline()
        same_graph = _shape(before) == _shape(now)
        resumed = replace(last, workflow=workflow, status=Status.RUNNING, note="")
        if not last.finished and not last.steps and not last.requests:
            return replace(resumed, base=base, latency=latency)  # with what the user has committed to mend it
        if not last.finished:
            if same_graph:
                return resumed
            raise BadInput(_("The graph has changed since this run began. Change it back, or use `--again`."))
        if last.latency == latency and _behaviour(before) == _behaviour(now):
            return last
        if last.status is Status.STOPPED and same_graph and _lift_cap(repo, journal, resumed):
            return replace(resumed, steps=journal.read(last.token).steps)
    if not branch:
        raise BadInput(_("A run needs a branch with at least one commit. Switch to one."))
    return Run(
        workflow=workflow, branch=branch, status=Status.RUNNING, latency=latency, token=new_token(), base=base
    )


def _lift_cap(repo: Repository, journal: Journal, stopped: Run) -> bool:
    """Let a run go on, if the cap on rounds stopped it and has been raised since."""
    old, new = scheduler.uncapped(stopped) if stopped.steps else ([], [])
    if new:
        journal.save(stopped)
        journal.replace_steps(stopped.token, old, new)
        _drop_branches(repo, {stopped.token: stopped.commit})
    return bool(new)


def _behaviour(outline: Mapping[str, Any]) -> object:
    """A workflow without what changes no step: its responsibilities, and which limits were spelt out."""
    unsaid = dict.fromkeys(("responsibility", "default_timeout"))
    return {**outline, "nodes": [node | unsaid for node in outline["nodes"]]}


def _shape(outline: Mapping[str, Any]) -> object:
    """What `check` relied on. A node's program, fields and time limit may be mended during a run."""
    keys = ("kind", "role", "edits", "fan_in")
    nodes = {node["name"]: [node[key] for key in keys] for node in outline["nodes"]}
    return nodes, set(outline["rules"]), outline["start"], outline["state"]


def _advance(execution: Execution) -> Run:
    try:
        preflight.check(execution)
        functions = any(node.function for node in execution.run.workflow.nodes.values())
        with execution.functions.running(execution.run.token) if functions else nullcontext():
            scheduler.advance(execution)
        status, note = _ending(execution.steps[-1])
    except Waiting as hint:
        status, note = Status.WAITING, str(hint)
    except LabkitError as error:
        status, note = Status.FAILED, f"{error}\n" + _("Run again to retry from here.")
    finally:
        execution.trees.remove()
    execution.journal.drop_processes()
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
    return Status.STOPPED, f"{note} {'' if last.targets else last.why}".strip() + f"\n{last.said}".rstrip()


def _keep_work(repo: Repository, ended: Run) -> None:
    """Leave unmerged work on a branch that has the run's name, and remove the branches of its requests."""
    if ended.commit != ended.current_base:
        git(repo.root, "branch", "--no-track", ended.token, ended.commit, may_fail=True)
    _drop_branches(repo, {request.branch: request.commit for request in ended.requests})


def _drop_branches(repo: Repository, made: Mapping[str, str]) -> None:
    """Remove branches that labkit made at these commits, but none that a person has committed to since."""
    if made and (unmoved := [name for name, _tip in repo.branches("labkit-*").items() & made.items()]):
        git(repo.root, "branch", "-D", *unmoved, may_fail=True)
