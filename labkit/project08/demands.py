"""What the project's text asks of each experiment. Each function yields what is missing, and runs nothing.

Nothing here depends on a node's name, or on how many nodes there are.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, groupby

from labkit.errors import BadInput, not_one_of
from labkit.graph.records import Run, Step
from labkit.graph.spec.node import REQUEST_PARTS, Node, node_place
from labkit.graph.spec.topology import Topology
from labkit.graph.spec.words import GOOD, FanIn, Kind, Outcome, Role, Status
from labkit.graph.spec.workflow import Workflow
from labkit.i18n import _
from labkit.project08.recognition import EXPLICIT, HUMAN, PARALLEL, calls_example
from labkit.project08.starter import Task
from labkit.project08.writing import words_in

MIN_REQUEST_WORDS = 4
_PARTS = {"implement": ("days", "fine", "notice"), "verify": ("tests", "review")}


def of_workflow(branch: str, workflow: Workflow, task: Task) -> Iterator[str]:
    """What a sound workflow lacks, as far as reading it can tell."""
    nodes = list(workflow.nodes.values())
    if calls_example(workflow):
        own = _("`stand_ins/` belongs to the receipt. The programs of this task are in `mocks/`.")
        yield own if task == Task.ASSIGNMENT else worked_example()
        return
    for node in filter(mock_of, nodes):
        script = next(place for place, word in enumerate(node.command) if "mocks" in word)
        known = _PARTS.get(mock_of(node), ())
        for part in (part for part in node.command[script + 1 :] if known and part not in known):
            yield str(BadInput(not_one_of(part, known), node_place(node.name)))
            return
    if silent := [node.name for node in nodes if not node.responsibility.strip()]:
        yield _("Give each node a `responsibility`. These have none: `{nodes}`.", nodes=", ".join(silent))
    if hidden := [n.name for n in nodes if mock_of(n) and not (n.kind == Kind.AGENT and n.stand_in)]:
        message = _('A mock plays an agent. Give `{nodes}` both `kind = "agent"` and `stand_in = true`.')
        yield message.format(nodes=", ".join(hidden))
    if not any(node.edits for node in nodes):
        yield _("No node makes anything. The maker needs `edits = true`.")
    if not any(node.role == Role.MERGE for node in nodes):
        yield _("No node merges the work. Add `[nodes.merge]`, and lead passed work to it.")
    made = {part for node in nodes if node.edits for part in parts_of(node)}
    for module in (module for module in _PARTS["implement"] if made and module not in made):
        yield _("No node writes `{module}`. Give it to a maker.", module=module)
    if not Topology(workflow).rollbacks:
        yield _("No rule goes back. Where should the work go when verify fails it?")
    if branch == PARALLEL:
        yield from _split(workflow)
    if branch == HUMAN:
        yield from of_approval(nodes)
        yield from _layers(workflow, task)


def of_run(branch: str, run: Run, task: Task) -> Iterator[str]:
    """What a run shows to be missing."""
    merges = [n for n, step in enumerate(run.steps) if run.workflow.nodes[step.node].role == Role.MERGE]
    if run.status != Status.DONE or not merges:
        cause = run.note.removesuffix(_("Run again to retry from here."))  # it is the graph that must change
        yield f"{_('The run does not reach the merge.')} {cause}".strip()
        return
    merged = run.steps[merges[-1] - 1].commit
    if merged == run.base:
        yield _("The run changed no file, so it shows nothing of the graph.")
    if task == Task.ASSIGNMENT:
        yield from _both_checks(run, merged)
    if branch == EXPLICIT:
        yield from _detour(run)
    if branch == PARALLEL and not _ran_side_by_side(run):
        yield _("In this run, no two agents or checks worked side by side.")
    if branch == HUMAN:
        if any(request.verdict != Outcome.PASSED for request in run.requests):
            yield _("A human was asked about work that verify had not passed. Ask just before the merge.")
        if task == Task.ASSIGNMENT:
            yield from _rollbacks(run)


def worked_example() -> str:
    return _(
        "The receipt is the worked example, and does not count. "
        "Make the assignment with `labkit graph init assignment --assignment`."
    )


def mock_of(node: Node) -> str:
    """Which of the assignment's mocks does a node's work, if any does."""
    found = re.search(r"mocks[/\\](research|implement|verify|refresh)\.py", " ".join(node.command))
    return found[1] if found else ""


def parts_of(node: Node) -> set[str]:
    """The parts of the assignment's work that a node does."""
    parts = _PARTS.get(mock_of(node), ())
    return {"tests"} if node.tests else set(parts).intersection(node.command) or set(parts)


def _split(workflow: Workflow) -> Iterator[str]:
    topology, nodes = Topology(workflow), workflow.nodes
    if not topology.members:
        yield _("Nothing fans out. A rule with two targets, such as `a → b, c`, starts two subtasks.")
    for rule in filter(topology.fans_out, workflow.rules):
        if nodes[topology.fan_in_of[rule.targets[0]]].fan_in == FanIn.ANY:
            members = [[nodes[name] for name in topology.members[head]] for head in rule.targets]
            made = {frozenset(p for node in part if node.edits for p in parts_of(node)) for part in members}
            if len(made) > 1:
                yield _(
                    "`any` keeps the files of one subtask, and yours write different modules. Is one enough?"
                )
                return
            continue  # the rivals of a race may do the same work
        for one, other in combinations((nodes[name] for name in rule.targets), 2):
            same = all(getattr(one, key) == getattr(other, key) for key in ("command", "tests", "function"))
            if (one.edits and parts_of(one) & parts_of(other)) or (
                same and (mock_of(one) or one.responsibility == other.responsibility)
            ):
                message = _("`{one}` and `{other}` do the same work. Give each subtask a part of its own.")
                yield message.format(one=one.name, other=other.name)
                return


def of_approval(nodes: Sequence[Node]) -> Iterator[str]:
    """What the human nodes among these lack."""
    humans = [node for node in nodes if node.kind == Kind.HUMAN]
    if not humans:
        yield _('Nobody approves the merge. Put a node with `kind = "human"` before it.')
    elif all(node.default_timeout for node in humans):
        message = _(
            "`{node}` has no timeout rule. Say how long it waits in `timeout`, and what then in `on_timeout`."
        )
        yield message.format(node=humans[0].name)
    for node in humans:
        said = {part: words_in(node.request.get(part, "")) for part in REQUEST_PARTS}
        if thin := [
            f"request.{part}"
            for part, words in said.items()
            if len(words) < MIN_REQUEST_WORDS or list(said.values()).count(words) > 1
        ]:
            message = _("In `{node}`, write a sentence of its own for each of these: `{parts}`.")
            yield message.format(node=node.name, parts=", ".join(thin))


def _layers(workflow: Workflow, task: Task) -> Iterator[str]:
    """The assignment's run shows where a partial pass goes. Another task's run may never meet one."""
    checks = [node for node in workflow.nodes.values() if node.role == Role.VERIFY]
    if not any(Outcome.PASSED in node.outcomes and "partial" in node.outcomes for node in checks):
        yield _("Verify cannot pass work in part. Add `partial` to its `outcomes`, and route it.")
    elif task == Task.ASSIGNMENT:
        if not any("layer" in node.writes for node in checks):
            yield _("The state does not record the layer at fault. Add `layer` to verify's `writes`.")
    else:
        written = {field for node in checks for field in node.writes}
        if len({rule.targets for rule in workflow.rules if rule.field in written}) < 2:
            yield _(
                "A partial pass always goes the same way. Route it by a field that names the layer at fault."
            )


def _both_checks(run: Run, merged: str) -> Iterator[str]:
    passes = [step for step in run.steps if (step.commit, step.outcome) == (merged, Outcome.PASSED)]
    passed = {part for step in passes for part in parts_of(run.workflow.nodes[step.node])}
    for part in (part for part in _PARTS["verify"] if part not in passed):
        yield _("The run merged code that `{part}` had not passed. It must pass both checks.", part=part)


def _detour(run: Run) -> Iterator[str]:
    for step in run.steps:
        if step.outcome == "stale" and (after := _next_of(run, step, "research", "implement", "refresh")):
            if mock_of(run.workflow.nodes[after.node]) != "refresh":
                message = _("After `stale`, your graph goes to `{node}`. The loop went elsewhere.")
                yield message.format(node=after.node)
            return


def _ran_side_by_side(run: Run) -> bool:
    nodes = run.workflow.nodes
    works = [s for s in run.steps if nodes[s.node].kind == Kind.AGENT or nodes[s.node].role == Role.VERIFY]
    return any(len({s.subtask for s in tick}) > 1 for _tick, tick in groupby(works, lambda s: s.tick))


def _rollbacks(run: Run) -> Iterator[str]:
    """Where another check objects at the same moment, either objection may be mended first."""
    objections = [step for step in run.steps if step.outcome not in GOOD]
    alone = [step for step in objections if sum(other.tick == step.tick for other in objections) == 1]
    for step in (step for step in alone if step.outcome == "partial"):
        after, layer = _next_of(run, step, "research", "implement"), step.wrote.get("layer")
        if after and mock_of(run.workflow.nodes[after.node]) != layer:
            message = _(
                "In round {round} the layer at fault was `{layer}`, and the work went back to `{node}`."
            )
            yield message.format(round=step.round, layer=layer, node=after.node)
            return


def _next_of(run: Run, step: Step, *mocks: str) -> Step | None:
    """The first step after this one that one of these mocks took."""
    later = run.steps[run.steps.index(step) + 1 :]
    return next((after for after in later if mock_of(run.workflow.nodes[after.node]) in mocks), None)
