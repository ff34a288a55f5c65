"""One node's turn: give it its inputs, let it work, and route its outcome."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from time import perf_counter

from labkit.errors import LabkitError
from labkit.graph.approval import request as approval
from labkit.graph.approval.form import how_to_answer, unclear
from labkit.graph.engine import actions
from labkit.graph.engine.context import Context, Inputs
from labkit.graph.engine.execution import Execution, Position
from labkit.graph.engine.replies import Reply, saying
from labkit.graph.git.merging import MergeConflict, combine
from labkit.graph.records import Step
from labkit.graph.spec.node import node_place
from labkit.graph.spec.topology import Topology
from labkit.graph.spec.words import GOOD, FanIn, Kind, Outcome
from labkit.i18n import _


class Waiting(Exception):
    """The human has not decided yet. The text is a hint."""


class Turn:
    """A node about to work, at one position. Taking the turn gives a `Step`, which is not yet stored."""

    def __init__(self, execution: Execution, name: str, at: Position) -> None:
        self.execution, self.at, self.node = execution, at, execution.run.workflow.nodes[name]
        inputs = json.dumps(
            {field: at.fields.get(field, "") for field in self.node.reads}, ensure_ascii=False
        )
        self._context_size = len(inputs) if self.node.kind == Kind.AGENT else 0
        self.context = Context(
            self.node, Inputs(json.loads(inputs)), at.commit, at.round, at.subtask, self._open
        )
        self._started, self._overhead = execution.clock(), 0.0

    def take(self) -> Step:
        """Do the node's work, and route its outcome."""
        with self.named():
            if self.node.kind == Kind.HUMAN:
                reply, commit = self._hear()
            else:
                reply, commit = self._fan_in() if self.node.fan_in else self.work()
            return routed(self.execution.topology, self.step(reply, commit), self.at)

    def work(self) -> tuple[Reply, str]:
        """The node's reply, and the commit that holds its edits."""
        execution, context, node = self.execution, self.context, self.node
        try:
            reply = actions.perform(context, execution)
        except BaseException:
            execution.trees.abandon(context.subtask)
            raise
        with self.in_git():
            if context.opened and node.edits:
                return reply, context.opened.save(f"{node.name}, round {context.round}")
            if context.opened:
                context.opened.expect_unchanged(context.commit, litter=context.verifies)
        return reply, context.commit

    def _open(self, context: Context) -> None:
        trees = self.execution.trees
        with self.in_git(), trees.lock:
            context.wait(0)  # once cancelled, a node must not reset a folder that may be another's
            context.opened = trees.open(context.subtask, context.commit, new=context.verifies)
        actions.set_up(self.execution.run.workflow.setup, context, self.execution.programs)

    def _hear(self) -> tuple[Reply, str]:
        """The human's decision. The request is in the journal, so its deadline never moves."""
        execution = self.execution
        run, now = execution.so_far(), execution.clock()
        if (request := run.request) is None:
            request = approval.ask(execution.repo, run, self.node, self.context.state, self.at.round, now)
            execution.journal.add_request(run.token, request)
            raise Waiting(how_to_answer())
        answer = execution.state_file.answer(request)
        commit = execution.repo.tip(request.branch) or request.commit
        if (decision := approval.settle(request, answer, commit, now)) is None:
            raise Waiting(f"{unclear(answer.decision) if answer.decision else ''} {how_to_answer()}".strip())
        return saying(self.node, decision.outcome, decision.reason, decision=vars(decision)), commit

    def _fan_in(self) -> tuple[Reply, str]:
        """The subtasks' work, joined. Only the outcome `merged` takes any subtask's files."""
        node, base, steps = self.node, self.at.commit, self.execution.steps_at(self.at.tick - 1)
        last = {step.subtask: step for step in steps}
        good = [name for name, step in last.items() if ends_well(step, node.name)]
        passed = len(good) == len(last) or (node.fan_in == FanIn.ANY and bool(good))
        taken = [step for step in steps if step.subtask in good or not passed]
        writes = {field: value for step in taken for field, value in step.wrote.items()}
        writes["subtasks"] = {name: step.outcome for name, step in last.items()}
        if not passed:
            failed = [step for name, step in last.items() if name not in good]
            report = "\n".join(f"`{step.node}`: {step.outcome}. {step.why}" for step in failed)
            return saying(node, Outcome.FAILED, report, **writes), base
        commits = [last[name].commit for name in good if last[name].commit != base]
        try:
            with self.in_git():
                merged = combine(self.execution.trees, base, commits, f"Fan in: {', '.join(good)}")
        except MergeConflict as conflict:
            return saying(node, Outcome.CONFLICT, str(conflict), **writes), base
        return saying(node, Outcome.MERGED, "", **writes), merged

    def given_up(self, outcome: Outcome, why: str, spent: Step | None = None) -> Step:
        """The step of a subtask that broke or lost a race. It keeps no work, and counts what was spent."""
        cost = (spent.tokens, spent.calls) if spent else (0, int(self.node.kind == Kind.AGENT))
        return replace(self.step(Reply(outcome, {}, *cost), self.at.commit), why=why)

    def step(self, reply: Reply, commit: str) -> Step:
        """The record of this turn, before any rule has fired."""
        return Step(
            node=self.node.name,
            round=self.at.round,
            outcome=str(reply.outcome),
            rule="",
            subtask=self.at.subtask,
            why="",
            targets=[],
            rollback=False,
            wrote=dict(reply.writes),
            commit=commit,
            started=self._started,
            ended=self.execution.clock(),
            overhead=self._overhead,
            tokens=reply.tokens,
            calls=reply.calls or 0,
            context_size=self._context_size,
            stand_in=self.node.stand_in,
            tick=self.at.tick,
            hop=self.at.hop,
            base=self.at.base,
            said="" if reply.outcome in GOOD else reply.said,
        )

    @contextmanager
    def named(self) -> Iterator[None]:
        """An error inside names this node."""
        try:
            yield
        except LabkitError as error:
            raise error.at(node_place(self.node.name)) from error.__cause__
        except OSError as error:
            raise LabkitError(str(error), node_place(self.node.name)) from error

    @contextmanager
    def in_git(self) -> Iterator[None]:
        """The time inside counts as the overhead of coordination."""
        began = perf_counter()
        try:
            yield
        finally:
            self._overhead += perf_counter() - began


def routed(topology: Topology, step: Step, at: Position) -> Step:
    """A step with the rule that fires on it. At the cap on rounds, a rule that goes back leads nowhere."""
    routing = topology.workflow.route({**at.fields, **step.wrote, "node": step.node, "outcome": step.outcome})
    rule, cap = routing.rule, topology.workflow.max_rounds
    rollback = rule in topology.rollbacks
    if rollback and step.round >= cap:
        why = _("The cap of {rounds} rounds is reached. Raise `max_rounds` to go on.", rounds=cap)
        return replace(step, rule=str(rule), why=why)
    started = {"subtasks": dict.fromkeys(rule.targets, "running")} if topology.fans_out(rule) else {}
    return replace(
        step,
        rule=str(rule),
        why=routing.why,
        targets=list(rule.targets),
        rollback=rollback,
        wrote=step.wrote | started,
    )


def ends_well(step: Step, fan_in: str) -> bool:
    """Whether this step brings its subtask to the fan-in with a good outcome."""
    return step.outcome in GOOD and list(step.targets) == [fan_in]
