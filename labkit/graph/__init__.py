"""Workflows as explicit graphs: write, check, draw and run them. LangGraph is loaded only by `run`."""

from labkit.graph.checks import Finding, check
from labkit.graph.context import Context, Reply
from labkit.graph.deliverables import Deliverable, Summary, draw, submit, summary
from labkit.graph.drawing import edge_rows, field_rows, graph_md, mermaid, node_rows
from labkit.graph.experiments import Comparison, Transition, compare, implicit_edges, transitions
from labkit.graph.git import switch
from labkit.graph.journal import runs
from labkit.graph.measuring import measures
from labkit.graph.node import Node
from labkit.graph.records import Decision, Request, Run, Status, Step
from labkit.graph.rules import Routing, Rule
from labkit.graph.runner import decide, pending, run
from labkit.graph.spec import Workflow
from labkit.graph.spec_file import load, loads
from labkit.graph.starter import BRANCHES, init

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
