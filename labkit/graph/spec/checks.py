"""Faults that can be found in a workflow without running it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, islice

from labkit.errors import not_one_of
from labkit.graph.spec.guarantees import APPROVED, VERIFIED, guarantees, unopposed, written
from labkit.graph.spec.node import node_place
from labkit.graph.spec.rules import END, Rule
from labkit.graph.spec.topology import Topology
from labkit.graph.spec.words import FanIn, Fault, Kind, Role
from labkit.graph.spec.workflow import Workflow, no_rule, overlap
from labkit.i18n import _
from labkit.walk import reach


@dataclass(frozen=True)
class Finding:
    """One fault. `kind` and `place` (a node's name, a rule, or `start`) are the same in every language."""

    kind: Fault
    place: str
    message: str

    def __str__(self) -> str:
        place = _("rule `{rule}`", rule=self.place) if "→" in self.place else node_place(self.place)
        return f"{'`start`' if self.place == 'start' else place}: {self.message} [{self.kind}]"


def check(workflow: Workflow) -> list[Finding]:
    """The faults of a workflow. Paths are followed only once its names and fan-outs are right."""
    if findings := list(islice(_unknown_names(workflow), 20)):
        return findings
    topology = Topology(workflow)
    findings = [*_unreachable(topology), *_routing(workflow), *_loops(topology)]
    broken = list(_escapes(topology)) or list(_fan_outs(topology))
    findings += broken or [*_parallel_writers(topology), *_paths(topology)]
    return list(dict.fromkeys(findings))


def _unknown_names(workflow: Workflow) -> Iterator[Finding]:
    nodes = workflow.nodes
    if workflow.start not in nodes:
        yield Finding(Fault.UNKNOWN_NODE, "start", not_one_of(workflow.start, nodes))
    for rule in workflow.rules:
        for name in (rule.source, *(target for target in rule.targets if target != END)):
            if name not in nodes:
                yield Finding(Fault.UNKNOWN_NODE, str(rule), not_one_of(name, nodes))
        if rule.source in nodes and rule.outcome not in ("", *(outcomes := nodes[rule.source].outcomes)):
            yield Finding(Fault.UNKNOWN_OUTCOME, str(rule), not_one_of(rule.outcome, outcomes))


def _unreachable(topology: Topology) -> Iterator[Finding]:
    reached = set(reach([topology.workflow.start], topology.after))
    for name in topology.workflow.nodes:
        if name not in reached:
            yield Finding(Fault.UNREACHABLE_NODE, name, _("No path from the start leads here."))


def _routing(workflow: Workflow) -> Iterator[Finding]:
    for name, node in workflow.nodes.items():
        for outcome in node.outcomes:
            rules = [rule for rule in workflow.leaving(name) if rule.takes(outcome)]
            if clash := next((pair for pair in combinations(rules, 2) if _can_both_fire(*pair)), None):
                yield Finding(Fault.OVERLAPPING_RULES, str(clash[1]), overlap(*clash))
            elif not rules:
                yield Finding(Fault.MISSING_RULE, name, no_rule(outcome))
            elif rules[0].field and not (len(rules) == 2 and any(rule.negated for rule in rules)):
                message = _("No rule says where `{outcome}` goes for the other values of `{field}`.")
                yield Finding(Fault.MISSING_RULE, name, message.format(outcome=outcome, field=rules[0].field))


def _can_both_fire(one: Rule, other: Rule) -> bool:
    if not one.field or one.field != other.field or (one.negated and other.negated):
        return True
    return (one.value == other.value) == (one.negated == other.negated)


def _loops(topology: Topology) -> Iterator[Finding]:
    workflow = topology.workflow
    before: dict[str, list[str]] = {name: [] for name in (*workflow.nodes, END)}
    for name in workflow.nodes:
        for target in [target for rule in workflow.leaving(name) for target in rule.targets] or [END]:
            before[target].append(name)
    can_end = set(reach([END], before.__getitem__))
    for rule in workflow.rules:
        if rule in topology.rollbacks and rule.source not in can_end:
            yield Finding(
                Fault.ENDLESS_LOOP, str(rule), _("This loop has no way out: no path from it reaches `end`.")
            )


def _escapes(topology: Topology) -> Iterator[Finding]:
    """Rules that lead out of a subtask. All that lies beyond one would seem to be part of that subtask."""
    workflow = topology.workflow
    outside = {name for name, node in workflow.nodes.items() if node.built_in}
    outside |= {END, workflow.start, *(rule.source for rule in workflow.rules if len(rule.targets) > 1)}
    for head, fan_in in topology.fan_in_of.items():
        barred = outside | topology.members.keys() - {head}
        for name in reach([head], lambda name: sorted(set(topology.after(name)) - barred)):  # noqa: B023
            for rule in workflow.leaving(name):
                if fan_in and (target := rule.targets[0]) != fan_in and target in barred:
                    message = _(
                        "A subtask cannot leave by itself. Send this outcome to `{fan_in}`, which ends with "
                        "`failed` if a subtask ends badly, and route that."
                    )
                    yield Finding(Fault.BAD_FAN_OUT, str(rule), message.format(fan_in=fan_in))


def _fan_outs(topology: Topology) -> Iterator[Finding]:
    workflow, subtask_of = topology.workflow, topology.subtask_of
    owners = Counter(name for members in topology.members.values() for name in members)
    for name, node in workflow.nodes.items():
        if name in subtask_of and (node.built_in or owners[name] > 1 or name == workflow.start):
            message = _(
                "Each subtask needs nodes of its own, and must reach a `fan_in` node before this one."
            )
            yield Finding(Fault.BAD_FAN_OUT, name, message)
    for rule in workflow.rules:
        if not _keeps_subtasks_apart(topology, rule):
            message = _("Subtasks are entered at their first node, and left only through one `fan_in` node.")
            yield Finding(Fault.BAD_FAN_OUT, str(rule), message)
    if workflow.nodes[workflow.start].fan_in:
        yield Finding(Fault.BAD_FAN_OUT, "start", _("A run cannot start at a `fan_in` node."))


def _keeps_subtasks_apart(topology: Topology, rule: Rule) -> bool:
    target = rule.targets[0]
    if head := topology.subtask_of.get(rule.source):
        return len(rule.targets) == 1 and target in (*topology.members[head], topology.fan_in_of[head])
    if topology.fans_out(rule):
        fan_ins = {topology.fan_in_of.get(name, "") for name in rule.targets}
        return len(fan_ins) == 1 and "" not in fan_ins
    return target == END or not topology.workflow.nodes[target].fan_in


def _parallel_writers(topology: Topology) -> Iterator[Finding]:
    """Under `any` only the winner's writes count, so its subtasks may share a field."""
    nodes = topology.workflow.nodes
    for rule in filter(topology.fans_out, topology.workflow.rules):
        if nodes[topology.fan_in_of[rule.targets[0]]].fan_in == FanIn.ALL:
            first: dict[str, str] = {}
            for name in (name for head in rule.targets for name in topology.members[head]):
                for field in nodes[name].writes:
                    other = first.setdefault(field, name)
                    if topology.subtask_of[other] != topology.subtask_of[name]:
                        message = _(
                            "It writes `{field}` in parallel with `{other}`. Give each a field of its own, "
                            "and let the next node read both.",
                            field=field,
                            other=other,
                        )
                        yield Finding(Fault.PARALLEL_WRITERS, name, message)


def _paths(topology: Topology) -> Iterator[Finding]:
    workflow, known = topology.workflow, guarantees(topology)
    needs_approval = any(node.kind == Kind.HUMAN for node in workflow.nodes.values())
    for name, node in workflow.nodes.items():
        if (facts := known.get(name)) is None:
            continue
        tested = [rule.field for rule in workflow.leaving(name) if rule.field not in ("", *written(node))]
        for field in (field for field in (*node.reads, *tested) if field not in facts):
            message = _("`{field}` can be read here before any write. Give it a first value in `[state]`.")
            yield Finding(Fault.READ_BEFORE_WRITE, name, message.format(field=field))
        if node.role == Role.MERGE and VERIFIED not in facts:
            yield Finding(
                Fault.SKIPS_VERIFICATION, name, _("A path brings work here that no verify node has passed.")
            )
        elif node.role == Role.MERGE and not unopposed(workflow.nodes.values()) <= facts:
            yield Finding(
                Fault.SKIPS_VERIFICATION, name, _("A path brings work here that a verify node has failed.")
            )
        if node.role == Role.MERGE and needs_approval and APPROVED not in facts:
            yield Finding(
                Fault.SKIPS_APPROVAL, name, _("A path brings work here that no human has approved.")
            )
