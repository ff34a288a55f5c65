"""One node's turn: give it its inputs, let it work, route its outcome, and write the step down."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from time import perf_counter
from typing import Any

from labkit.errors import LabkitError
from labkit.graph.approval import request as approval
from labkit.graph.approval.form import how_to_answer, unclear
from labkit.graph.engine import actions
from labkit.graph.engine.context import Cancelled, Context, Inputs, Reply, saying
from labkit.graph.engine.execution import Execution
from labkit.graph.git import merging
from labkit.graph.records import Step
from labkit.graph.spec.node import node_place
from labkit.graph.spec.words import (
    FanIn,
    Kind,
    Role,
)
from labkit.i18n import _


class Waiting(Exception):
    """The human has not decided yet. The text is a hint."""


@dataclass(frozen=True)
class Position:
    """Where the main line, or one subtask, stands."""

    fields: dict[str, Any]
    commit: str
    round: int = 1
    tick: int = 0
    hop: int = 0


def take_turn(execution: Execution, name: str, at: Position) -> Step:
    """A step that is in the journal is not taken again, even if its checkpoint was never written."""
    subtask = execution.topology.subtask_of.get(name, "")
    for step in execution.steps_at(at.tick):
        if (step.subtask, step.hop) == (subtask, at.hop):
            return step
    try:
        return Turn(execution, name, subtask, at).take()
    except LabkitError as error:
        raise error.at(node_place(name)) from error.__cause__


class Turn:
    def __init__(self, execution: Execution, name: str, subtask: str, at: Position) -> None:
        self._execution, self._at, self._commit = execution, at, at.commit
        self._node = node = execution.run.workflow.nodes[name]
        self._fan_in = execution.topology.fan_in_of.get(subtask, "")
        self._racing = bool(subtask) and execution.run.workflow.nodes[self._fan_in].fan_in == FanIn.ANY
        inputs = json.dumps({field: at.fields.get(field, "") for field in node.reads}, ensure_ascii=False)
        self._context_size = len(inputs) if node.kind == Kind.AGENT else 0
        self._context = Context(node, Inputs(json.loads(inputs)), at.commit, at.round, subtask, self._open)
        self._started, self._overhead = execution.clock(), 0.0

    def take(self) -> Step:
        execution = self._execution
        try:
            with execution.working(self._context, lost=self._lost):
                step = self._routed(self._work())
        except (Cancelled, LabkitError) as error:
            execution.trees.abandon(self._context.subtask)
            if execution.stopping or not self._racing:
                raise
            step = self._given_up("error", str(error), Reply(calls=int(self._node.kind == Kind.AGENT)))
        with execution.lock:
            if self._lost():
                spent = Reply(tokens=step.tokens, calls=step.calls)
                step = self._given_up("cancelled", _("Another subtask finished first."), spent)
            execution.record(step)
            if self._racing and merging.succeeded(step, self._fan_in):
                execution.cancel()
        return step

    def _lost(self) -> bool:
        steps = self._execution.steps_at(self._at.tick) if self._racing else ()
        return any(merging.succeeded(step, self._fan_in) for step in steps)

    def _work(self) -> Reply:
        execution, context, node = self._execution, self._context, self._node
        if node.kind == Kind.HUMAN:
            return self._hear()
        if node.built_in:
            with self._coordinating():
                reply, self._commit = (
                    merging.fan_in(context, execution.steps_at(self._at.tick - 1), execution.trees)
                    if node.fan_in
                    else merging.merge(context, execution.repo, execution.run.branch, execution.trees)
                )
            return reply
        reply = actions.perform(context, execution.programs, execution.run.latency)
        if context.opened:
            with self._coordinating():
                if node.edits:
                    self._commit = execution.trees.commit(
                        context.opened, f"{node.name}, round {context.round}"
                    )
                else:
                    execution.trees.expect_unchanged(
                        context.opened, context.commit, litter=node.role == Role.VERIFY
                    )
        return reply

    def _hear(self) -> Reply:
        """The request is kept in the journal, so waking this node again does not move its deadline."""
        execution = self._execution
        run, now = execution.so_far(), execution.clock()
        if (request := run.request) is None:
            execution.journal.add_request(run.token, approval.ask(execution.repo, run, self._context, now))
            raise Waiting(how_to_answer())
        answer = execution.state_file.answer(request)
        self._commit = execution.repo.tip(request.branch) or request.commit
        if (decision := approval.settle(request, answer, self._commit, now)) is None:
            raise Waiting(f"{unclear(answer.decision) if answer.decision else ''} {how_to_answer()}".strip())
        return saying(self._node, decision.outcome, decision.reason, decision=vars(decision))

    def _open(self) -> Path:
        trees = self._execution.trees
        with self._coordinating(), trees.lock:
            self._context.wait(0)  # once cancelled, a node must not reset a folder that may be another's
            return trees.open(self._context.subtask, self._at.commit)

    @contextmanager
    def _coordinating(self) -> Iterator[None]:
        began = perf_counter()
        yield
        self._overhead += perf_counter() - began

    def _routed(self, reply: Reply) -> Step:
        topology, ended = self._execution.topology, {"node": self._node.name, "outcome": reply.outcome}
        routing = topology.workflow.route({**self._at.fields, **reply.writes, **ended})
        rule, why, targets = routing.rule, routing.why, list(routing.targets)
        rollback = rule in topology.rollbacks
        if rollback and self._at.round >= (cap := topology.workflow.max_rounds):
            why = _("The cap of {rounds} rounds is reached.", rounds=cap)
            return self._step(reply, str(rule), why, [], rollback=False)
        if topology.fans_out(rule):
            reply = replace(reply, writes={**reply.writes, "subtasks": dict.fromkeys(targets, "running")})
        return self._step(reply, str(rule), why, targets, rollback)

    def _given_up(self, outcome: str, why: str, spent: Reply) -> Step:
        self._commit = self._at.commit
        return self._step(replace(spent, outcome=outcome), "", why, [], rollback=False)

    def _step(self, reply: Reply, rule: str, why: str, targets: list[str], rollback: bool) -> Step:
        return Step(
            node=self._node.name,
            round=self._at.round,
            outcome=reply.outcome,
            rule=rule,
            subtask=self._context.subtask,
            why=why,
            targets=targets,
            rollback=rollback,
            wrote=dict(reply.writes),
            commit=self._commit,
            started=self._started,
            ended=self._execution.clock(),
            overhead=self._overhead,
            tokens=reply.tokens,
            calls=reply.calls or 0,
            context_size=self._context_size,
            stand_in=self._node.stand_in,
            tick=self._at.tick,
            hop=self._at.hop,
        )
