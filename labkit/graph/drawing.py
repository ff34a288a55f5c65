"""A workflow as a mermaid diagram, as tables, and as graph.md."""

from collections.abc import Iterable

from labkit.graph import markdown
from labkit.graph.markdown import Row
from labkit.graph.spec.guarantees import written
from labkit.graph.spec.node import Node
from labkit.graph.spec.rules import END
from labkit.graph.spec.topology import Topology
from labkit.graph.spec.words import Edge, Kind
from labkit.graph.spec.workflow import Workflow
from labkit.i18n import N_, _

_SHAPES = {Kind.AGENT: '("{}")', Kind.DETERMINISTIC: '["{}"]', Kind.HUMAN: '{{{{"{}"}}}}', END: '(("{}"))'}
_KINDS: dict[str, str] = {
    Kind.AGENT: N_("agent"),
    Kind.DETERMINISTIC: N_("deterministic code"),
    Kind.HUMAN: N_("human"),
    Edge.PLAIN: N_("plain edge"),
    Edge.CONDITIONAL: N_("conditional edge"),
    Edge.ROLLBACK: N_("rollback edge"),
}


def mermaid(workflow: Workflow, highlight: str | Iterable[str] = ()) -> str:
    """The diagram: agents are rounded, code is square, a human is a hexagon, rollback edges are dotted."""
    topology = Topology(workflow)
    named = [name for rule in workflow.rules for name in (rule.source, *rule.targets)]
    ids = {name: f"n{number}" for number, name in enumerate(dict.fromkeys([*workflow.nodes, *named]))}
    lines = []
    for name, key in ids.items():
        node = workflow.nodes.get(name)
        label = f"{name} ({node.fan_in})" if node and node.fan_in else name
        lines.append(key + _SHAPES[node.kind if node else END].format(_label(label)))
    for rule in workflow.rules:
        arrow = "-.->" if rule in topology.rollbacks else "-->"
        label = f'|"{_label(rule.condition)}"|' if rule.condition else ""
        targets = [ids[target] for target in rule.targets]
        if len(targets) > 1 and rule in topology.rollbacks:
            # One edge to a frame around them. An edge to each would make mermaid stagger the subtasks.
            frame = "_".join(sorted(targets))
            if (opening := f'subgraph {frame} [" "]') not in lines:
                lines += [opening, *targets, "end"]
            targets = [frame]
        lines += [f"{ids[rule.source]} {arrow}{label} {target}" for target in targets]
    marked = [highlight] if isinstance(highlight, str) else highlight
    lines += [f"style {ids[name]} fill:#ffd54f,color:#000,stroke-width:3px" for name in marked if name in ids]
    return "\n    ".join(["flowchart TD", *lines])


def node_rows(workflow: Workflow) -> list[Row]:
    """A row for each node: its kind, responsibility, inputs, outputs and outcomes."""
    return [
        {
            _("node"): node.name,
            _("kind of node"): kind_of(node),
            _("responsibility"): node.responsibility,
            _("inputs"): ", ".join(node.reads),
            _("outputs"): ", ".join([*sorted(written(node)), *[_("(files)")] * node.edits]),
            _("outcomes"): ", ".join(node.outcomes),
        }
        for node in workflow.nodes.values()
    ]


def edge_rows(workflow: Workflow) -> list[Row]:
    """A row for each edge, with its kind and condition."""
    topology = Topology(workflow)
    return [
        {
            _("from node"): rule.source,
            _("to node"): target,
            _("kind of edge"): _(_KINDS[topology.kind(rule)]),
            _("condition"): rule.condition,
        }
        for rule in workflow.rules
        for target in rule.targets
    ]


def field_rows(workflow: Workflow) -> list[Row]:
    """A row for each field of the shared state, with who writes it and who reads it."""
    topology, nodes = Topology(workflow), workflow.nodes.values()
    writes = [(field, "[state]") for field in workflow.state]
    writes += [(field, node.name) for node in nodes for field in sorted(written(node))]
    writes += [("subtasks", rule.source) for rule in workflow.rules if topology.fans_out(rule)]
    writes += [("subtasks", node.name) for node in nodes if node.fan_in]
    reads = [(field, node.name) for node in nodes for field in node.reads]
    reads += [(rule.field, _("routing rules")) for rule in workflow.rules if rule.field]
    return [
        {_("state field"): field, _("writers"): _users(field, writes), _("readers"): _users(field, reads)}
        for field in dict.fromkeys(field for field, _user in writes + reads)
    ]


def graph_md(workflow: Workflow) -> str:
    """The text of graph.md: the diagram, the three tables and the rules."""
    return markdown.document(
        workflow.name,
        f"```mermaid\n{mermaid(workflow)}\n```",
        markdown.section(_("Nodes"), markdown.table(node_rows(workflow))),
        markdown.section(_("Edges"), markdown.table(edge_rows(workflow))),
        markdown.section(_("Shared state"), markdown.table(field_rows(workflow))),
        rules_section(workflow.rules),
    )


def rules_section(rules: Iterable[object]) -> str:
    return markdown.section(_("Routing rules"), "\n".join(f"- `{rule}`" for rule in rules))


def kind_of(node: Node) -> str:
    """Agent, code or human, in words. A script that stands in for one says so."""
    kind = _(_KINDS[node.kind])
    return f"{kind} ({_('scripted stand-in')})" if node.stand_in else kind


def _users(field: str, uses: list[tuple[str, str]]) -> str:
    return ", ".join(dict.fromkeys(user for used, user in uses if used == field))


def _label(text: str) -> str:
    safe = "".join(c if c.isalnum() or c in " -()" else f"#{ord(c)};" for c in text)
    return safe if text.isascii() else f"\u2067{safe}\u2069"
