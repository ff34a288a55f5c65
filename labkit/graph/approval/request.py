"""The human node: what it asks, and which answers count."""

import getpass
import os
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any

from labkit.graph.approval.form import Answer, meaning
from labkit.graph.approval.state_file import RECENT_STEPS
from labkit.graph.git.repository import Repository, git
from labkit.graph.records import Decision, Request, Run
from labkit.graph.spec.node import Node
from labkit.graph.spec.words import GOOD, Cause, OnTimeout, Outcome, Role
from labkit.i18n import _


def ask(
    repo: Repository, run: Run, node: Node, shown: Mapping[str, Any], round: int, now: datetime
) -> Request:
    """A new request about the work so far. That commit gets a branch, so any git tool can show it."""
    request_id = os.urandom(4).hex()
    branch = f"{run.token}-{request_id}"
    git(repo.root, "update-ref", f"refs/heads/{branch}", run.commit, "")
    changes = repo.changes(run.current_base, run.commit)
    leaving = run.workflow.leaving(node.name)
    return Request(
        node=node.name,
        round=round,
        verdict=_verdict(run, run.commit),
        why=node.request.get("why") or node.responsibility,
        wording=dict(node.request),
        happened=[f"{step.round}. {step.label}: {step.outcome}" for step in run.steps[-RECENT_STEPS:]],
        changed=[f"{how} {os.fsencode(name).decode(errors='replace')}" for name, how in changes.items()],
        shown=dict(shown),
        leads={word: [str(rule) for rule in leaving if rule.takes(word)] for word in node.outcomes},
        on_timeout=Outcome.ESCALATED if node.on_timeout == OnTimeout.ESCALATE else Outcome.REJECTED,
        id=request_id,
        branch=branch,
        commit=run.commit,
        asked=now,
        deadline=now + timedelta(seconds=node.timeout),
    )


def settle(request: Request, answer: Answer, tip: str, now: datetime) -> Decision | None:
    """The decision, or None while there is none. `tip` is where the request's branch now points."""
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
