"""The human node: what it asks, and which answers count."""

import getpass
import secrets
from datetime import datetime, timedelta

from labkit.graph.approval.form import Answer, meaning
from labkit.graph.approval.state_file import RECENT_STEPS
from labkit.graph.engine.context import Context
from labkit.graph.git.repository import Repository, git
from labkit.graph.records import Decision, Request, Run
from labkit.graph.spec.words import (
    GOOD,
    Cause,
    OnTimeout,
    Role,
)
from labkit.i18n import _


def ask(repo: Repository, run: Run, context: Context, now: datetime) -> Request:
    """The commit gets a branch, so that the human can look at it with any git tool."""
    node, workflow, request_id = context.node, run.workflow, secrets.token_hex(4)
    branch = f"{run.token}-{request_id}"
    git(repo.root, "update-ref", f"refs/heads/{branch}", context.commit, "")
    changed = git(repo.root, "diff", "--name-status", "--no-color", "--no-renames", run.base, context.commit)
    return Request(
        node=node.name,
        round=context.round,
        verdict=_verdict(run, context.commit),
        why=node.responsibility,
        happened=[f"{step.round}. {step.label}: {step.outcome}" for step in run.steps[-RECENT_STEPS:]],
        changed=changed.replace("\t", " ").splitlines(),
        shown=dict(context.state),
        leads={
            word: [str(r) for r in workflow.leaving(node.name) if r.takes(word)] for word in node.outcomes
        },
        on_timeout="escalated" if node.on_timeout == OnTimeout.ESCALATE else "rejected",
        id=request_id,
        branch=branch,
        commit=context.commit,
        asked=now,
        deadline=now + timedelta(seconds=node.timeout),
    )


def settle(request: Request, answer: Answer, tip: str, now: datetime) -> Decision | None:
    """None while there is no decision. `tip` is where the request's branch now points."""
    if tip != request.commit:
        outcome, cause, actor = "rejected", Cause.CHANGED, "labkit"
        reason = _("The commit changed after the request was made, so it must be verified again.")
    elif now > request.deadline:
        outcome, cause, actor, reason = (
            request.on_timeout,
            Cause.TIMEOUT,
            "labkit",
            _("No answer came in time."),
        )
    elif word := meaning(answer.decision):
        outcome, cause, actor, reason = word, Cause.ANSWER, answer.actor or getpass.getuser(), answer.reason
    else:
        return None
    return Decision(
        round=request.round,
        outcome=outcome,
        actor=actor,
        reason=reason,
        verdict=request.verdict,
        cause=cause,
        request=request.id,
        commit=request.commit,
        waited=(now - request.asked).total_seconds(),
    )


def _verdict(run: Run, commit: str) -> str:
    """What verification last said of this commit. Among parallel verifiers, an objection comes first."""
    nodes = run.workflow.nodes
    said = [
        step
        for step in run.steps
        if nodes[step.node].role == Role.VERIFY
        and step.commit == commit
        and step.outcome in nodes[step.node].outcomes
    ]
    latest = [step.outcome for step in said if step.tick == said[-1].tick]
    return min(latest, key=lambda outcome: outcome in GOOD, default="")
