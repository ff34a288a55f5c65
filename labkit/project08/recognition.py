"""Tells Project 08's repositories and workflows from others. Every `labkit graph` command asks."""

import re

from labkit.graph.git.repository import Repository
from labkit.graph.spec.workflow import Workflow

BRANCHES = EXPLICIT, PARALLEL, HUMAN = ("p08-explicit-graph", "p08-parallel", "p08-human-in-the-loop")


def is_project(repo: Repository) -> bool:
    """Whether a repository has a branch of Project 08."""
    return not repo.branches("p08-*").keys().isdisjoint(BRANCHES)


def is_example(text: str) -> bool:
    """Whether a workflow's text, or a command, calls one of the receipt's stand-ins."""
    return bool(re.search(r"stand_ins[/\\]+(research|implement|verify)\.py", text))


def calls_example(workflow: Workflow) -> bool:
    """Whether the receipt's stand-ins do a workflow's work."""
    return any(is_example(word) for node in workflow.nodes.values() for word in node.command)


def is_unwritten(text: str) -> bool:
    """Whether a workflow's text is empty, or is the assignment's first one, with no node in it yet."""
    return not text.strip() or ("[state]" in text and "nodes" not in text.lower())
