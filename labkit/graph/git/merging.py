"""The two merges: subtasks into the work, and the work into the student's branch."""

from collections.abc import Sequence

from labkit.errors import LabkitError
from labkit.graph.engine.context import Context, Reply, saying
from labkit.graph.git.repository import Repository
from labkit.graph.git.worktrees import MergeConflict, Worktrees
from labkit.graph.records import Step
from labkit.graph.spec.words import (
    GOOD,
    FanIn,
)
from labkit.i18n import _


def succeeded(step: Step, fan_in: str) -> bool:
    return step.outcome in GOOD and list(step.targets) == [fan_in]


def fan_in(context: Context, steps: Sequence[Step], trees: Worktrees) -> tuple[Reply, str]:
    """The reply, and the commit to go on from. Only the outcome `merged` takes any subtask's files."""
    node, base = context.node, context.commit
    last = {step.subtask: step for step in steps}
    good = [name for name, step in last.items() if succeeded(step, node.name)]
    passed = len(good) == len(last) or (node.fan_in == FanIn.ANY and bool(good))
    writes = {
        field: value
        for step in steps
        if step.subtask in good or not passed
        for field, value in step.wrote.items()
    }
    writes["subtasks"] = {name: step.outcome for name, step in last.items()}
    if not passed:
        failed = [
            f"`{step.node}`: {step.outcome}. {step.why}" for name, step in last.items() if name not in good
        ]
        return saying(node, "failed", "\n".join(failed), **writes), base
    try:
        commits = [last[name].commit for name in good if last[name].commit != base]
        merged = trees.merge(base, commits, f"Fan in: {', '.join(good)}") if commits else base
    except MergeConflict as conflict:
        return saying(node, "conflict", _conflict(conflict), **writes), base
    return saying(node, "merged", "", **writes), merged


def merge(context: Context, repo: Repository, branch: str, trees: Worktrees) -> tuple[Reply, str]:
    """The merge is made in a worktree. The student's checkout only fast-forwards to it."""
    try:
        merged = trees.merge(repo.tip(branch), [context.commit], f"Merge the workflow's work into {branch}")
    except MergeConflict as conflict:
        return saying(context.node, "conflict", _conflict(conflict)), context.commit
    if repo.branch() != branch:
        raise LabkitError(_("The checkout has left `{branch}`. Switch back to it.", branch=branch))
    repo.fast_forward(merged)
    return saying(context.node, "merged", ""), merged


def _conflict(conflict: MergeConflict) -> str:
    return _("Both sides changed the same lines of `{files}`.", files=", ".join(conflict.args))
