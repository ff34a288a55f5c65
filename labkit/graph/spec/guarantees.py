"""What is certain when a node starts, whichever path led to it: the fields written and the gates passed."""

from collections.abc import Iterable, Iterator

from labkit.graph.spec.node import Node
from labkit.graph.spec.topology import Topology
from labkit.graph.spec.words import GOOD, FanIn, Kind, Outcome, Role

VERIFIED, APPROVED = "→ verified", "→ approved"  # no field can have these names
GATES = frozenset({VERIFIED, APPROVED})

Facts = frozenset[str]


def guarantees(topology: Topology) -> dict[str, Facts]:
    """The facts that hold at the start of each node that can be reached."""
    workflow = topology.workflow
    return _spread(topology, workflow.start, frozenset(workflow.state) | unopposed(workflow.nodes.values()))


def written(node: Node) -> Facts:
    """The fields that a node sets, with the `decision` that labkit sets for a human."""
    return frozenset([*node.writes, *["decision"] * (node.kind == Kind.HUMAN)])


def unopposed(nodes: Iterable[Node]) -> Facts:
    """A fact for each verifier: it has not objected to this work. Another's pass does not restore it."""
    return frozenset(f"→ {node.name} content" for node in nodes if node.role == Role.VERIFY)


def _spread(topology: Topology, start: str, facts: Facts) -> dict[str, Facts]:
    """Carry facts along every path. Sets only shrink, so the walk ends."""
    known, queue = {start: facts}, {start: None}
    inside = start in topology.subtask_of
    while queue:
        del queue[name := next(iter(queue))]
        for target, facts in _leaving(topology, name, known[name]):
            if target in topology.workflow.nodes and not (inside and target not in topology.subtask_of):
                facts &= known.get(target, facts)
                if facts != known.get(target):
                    known[target] = facts
                    if inside or target not in topology.subtask_of:
                        queue[target] = None
    return known


def _leaving(topology: Topology, name: str, before: Facts) -> Iterator[tuple[str, Facts]]:
    node = topology.workflow.nodes[name]
    for rule in topology.workflow.leaving(name):
        for outcome in filter(rule.takes, node.outcomes):
            facts = _after(topology, node, outcome, before)
            if topology.fans_out(rule):
                yield from _through_subtasks(topology, rule.targets, facts | {"subtasks"})
            else:
                yield rule.targets[0], facts


def _after(topology: Topology, node: Node, outcome: str, before: Facts) -> Facts:
    nodes, facts = topology.workflow.nodes, before | written(node)
    if node.edits:
        facts |= unopposed(nodes.values())
    elif node.fan_in and outcome not in GOOD:
        inside = (name for name, head in topology.subtask_of.items() if topology.fan_in_of[head] == node.name)
        facts -= unopposed(nodes[name] for name in inside)
    else:
        facts = facts | unopposed([node]) if outcome == Outcome.PASSED else facts - unopposed([node])
    if node.edits or (outcome not in GOOD and (node.role == Role.VERIFY or node.fan_in)):
        return facts - GATES
    if node.kind == Kind.HUMAN and outcome == Outcome.REJECTED:
        return facts - GATES  # it may bring a commit that a person changed
    if node.kind == Kind.HUMAN:
        return facts | {APPROVED} if outcome == Outcome.APPROVED else facts - {APPROVED}
    return facts | {VERIFIED} if node.role == Role.VERIFY and outcome == Outcome.PASSED else facts


def _through_subtasks(
    topology: Topology, heads: tuple[str, ...], facts: Facts
) -> Iterator[tuple[str, Facts]]:
    nodes, fan_in = topology.workflow.nodes, topology.fan_in_of[heads[0]]
    results, edits, content = [], False, unopposed(nodes.values())
    for head in heads:
        known = _spread(topology, head, facts)
        yield from known.items()
        edits |= any(nodes[name].edits for name in known)
        # A subtask that ends badly is not merged, so only its good endings count for the gates.
        endings = [
            _after(topology, nodes[name], outcome, before)
            | (frozenset() if outcome in GOOD else GATES | content)
            for name, before in known.items()
            for rule in topology.workflow.leaving(name)
            for outcome in filter(rule.takes, nodes[name].outcomes)
            if rule.targets == (fan_in,)
        ]
        results.append(frozenset.intersection(*endings) if endings else facts)
    if nodes[fan_in].fan_in == FanIn.ANY:
        yield fan_in, frozenset.intersection(*results)
    else:
        objections = (facts & content) - frozenset.intersection(*results)
        yield fan_in, frozenset.union(*results) - objections - (GATES if edits else frozenset())
