"""Workflows as explicit graphs: write, check, draw and run them."""

from typing import TYPE_CHECKING

from labkit.lazy import names_from

if TYPE_CHECKING:
    from labkit.graph.drawing import edge_rows, field_rows, graph_md, mermaid, node_rows
    from labkit.graph.engine.answering import decide, pending
    from labkit.graph.engine.context import Context
    from labkit.graph.engine.journal import runs
    from labkit.graph.engine.replies import Reply
    from labkit.graph.engine.runner import run
    from labkit.graph.git.repository import switch
    from labkit.graph.records import Decision, Request, Run, Step
    from labkit.graph.spec.checks import Finding, check
    from labkit.graph.spec.node import Node
    from labkit.graph.spec.rules import Routing, Rule
    from labkit.graph.spec.words import Status
    from labkit.graph.spec.workflow import Workflow
    from labkit.graph.spec.workflow_file import load, loads
    from labkit.project08.deliverables import Deliverable, Summary, draw, submit, summary
    from labkit.project08.experiments import Comparison, Transition, compare, implicit_edges, transitions
    from labkit.project08.measures import measures
    from labkit.project08.recognition import BRANCHES
    from labkit.project08.starter import init

__all__ = [
    "BRANCHES",
    "Comparison",
    "Context",
    "Decision",
    "Deliverable",
    "Finding",
    "Node",
    "Reply",
    "Request",
    "Routing",
    "Rule",
    "Run",
    "Status",
    "Step",
    "Summary",
    "Transition",
    "Workflow",
    "check",
    "compare",
    "decide",
    "draw",
    "edge_rows",
    "field_rows",
    "graph_md",
    "implicit_edges",
    "init",
    "load",
    "loads",
    "measures",
    "mermaid",
    "node_rows",
    "pending",
    "run",
    "runs",
    "submit",
    "summary",
    "switch",
    "transitions",
]

__getattr__ = names_from(
    {
        "graph.drawing": "edge_rows field_rows graph_md mermaid node_rows",
        "graph.engine.context": "Context",
        "graph.engine.replies": "Reply",
        "graph.engine.answering": "decide pending",
        "graph.engine.journal": "runs",
        "graph.engine.runner": "run",
        "graph.git.repository": "switch",
        "graph.records": "Decision Request Run Step",
        "graph.spec.words": "Status",
        "graph.spec.checks": "Finding check",
        "graph.spec.node": "Node",
        "graph.spec.rules": "Routing Rule",
        "graph.spec.workflow": "Workflow",
        "graph.spec.workflow_file": "load loads",
        "project08.deliverables": "Deliverable Summary draw submit summary",
        "project08.experiments": "Comparison Transition compare implicit_edges transitions",
        "project08.measures": "measures",
        "project08.recognition": "BRANCHES",
        "project08.starter": "init",
    }
)
