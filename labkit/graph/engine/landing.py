"""The merge node. What lands on the user's branch is exactly a tree that verify passed."""

from dataclasses import replace

from labkit.errors import LabkitError
from labkit.graph.engine.execution import Execution, Position
from labkit.graph.engine.replies import saying
from labkit.graph.engine.step import Turn, routed
from labkit.graph.git.checkout import fast_forward
from labkit.graph.git.merging import MergeConflict, onto
from labkit.graph.records import Step
from labkit.graph.spec.words import Outcome, Role
from labkit.i18n import _

MAX_CATCH_UPS = 10  # times in a row that the branch may move while its merge is made and verified


def land(execution: Execution, name: str, at: Position) -> Step:
    """The next step towards the merge: a verifier's turn on the merged tree, or the merge node's own."""
    turn, repo, branch = Turn(execution, name, at), execution.repo, execution.run.branch

    def ending(outcome: Outcome, message: str, place: Position) -> Step:
        execution.merges_made = 0
        step = turn.step(saying(turn.node, outcome, message), place.commit)
        return routed(execution.topology, replace(step, base=place.base), at)

    with turn.named():
        while True:
            try:
                with turn.in_git():
                    merged = _merged(execution, at)
            except MergeConflict as conflict:
                return ending(Outcome.CONFLICT, str(conflict), at)
            if merged.commit == merged.base:  # the branch holds all the work already
                return ending(Outcome.MERGED, "", merged)
            for verdict in _verdicts(execution):
                if not repo.same_files(verdict.commit, merged.commit):
                    return _recheck(Turn(execution, verdict.node, merged), name)
                if verdict.outcome != Outcome.PASSED:
                    message = _(
                        "Your branch has moved, and with it the work fails `{node}`.", node=verdict.node
                    )
                    return ending(Outcome.CONFLICT, f"{message}\n{verdict.said}".strip(), merged)
            with turn.in_git():
                landed = fast_forward(repo, branch, merged.base, merged.commit)
            if landed:
                return ending(Outcome.MERGED, "", replace(merged, base=merged.commit))


def _merged(execution: Execution, at: Position) -> Position:
    """The position with the user's branch merged in, as that branch is now."""
    repo, branch = execution.repo, execution.run.branch
    current, tip = repo.head()
    if current != branch:
        raise LabkitError(_("The checkout has left `{branch}`. Switch back to it.", branch=branch))
    if tip == at.base and execution.steps[-1].recheck:
        return at
    execution.merges_made += 1
    if execution.merges_made > MAX_CATCH_UPS:
        raise LabkitError(_("`{branch}` keeps moving while its merge is verified.", branch=branch))
    commit = onto(execution.trees, tip, at.base, at.commit, f"Merge the workflow's work into {branch}")
    return replace(at, commit=commit, base=tip)


def _verdicts(execution: Execution) -> list[Step]:
    """The latest word of each verifier that passed the work, on the newest files that any passed."""
    nodes, steps = execution.run.workflow.nodes, execution.steps
    latest = {step.node: step for step in steps if nodes[step.node].role == Role.VERIFY}
    own = {step.node: step for step in steps if step.node in latest and not step.recheck}
    passes = [step for step in own.values() if step.outcome == Outcome.PASSED]
    for commit in dict.fromkeys(step.commit for step in reversed(steps) if not step.subtask):
        if vouched := [step.node for step in passes if execution.repo.same_files(step.commit, commit)]:
            return [latest[name] for name in sorted(vouched, key=list(nodes).index)]
    raise LabkitError(_("No verify node has passed this work."))


def _recheck(turn: Turn, merge: str) -> Step:
    with turn.named():
        step = turn.step(*turn.work())
    why = _("Your branch has moved, so the merged files are verified.")
    return replace(step, why=why, targets=[merge], recheck=True)
