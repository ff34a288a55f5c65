"""Exercises on workflows. Rules are judged by where they send a run, not by their wording."""

from itertools import product
from typing import Any

from labkit import graph
from labkit.graph.spec.workflow import read_rules
from labkit.i18n import _
from labkit.paths import COURSE
from labkit.study.exercises import Wrong, expect, function
from labkit.study.repositories import scratch


def stop_rule(answer: object) -> None:
    for verified, claimed, rounds_left in product([True, False], [True, False], [2, 1, 0]):
        given = function(answer)(verified, claimed, rounds_left)
        right = "done" if verified else "again" if rounds_left else "give up"
        values = f"verified={verified}, maker_says_done={claimed}, rounds_left={rounds_left}"
        expect(given == right, _("For `{given}` you gave `{answer}`.", given=values, answer=given))


def draw_loop(answer: object) -> None:
    """The drawing has every transition that the loop really takes, and no edge that it never takes."""
    rules, repo = read_rules(_rules(answer)), scratch(graph.BRANCHES[0])
    run = graph.run(repo, graph.load(repo / "loop.toml"))
    for edge in graph.implicit_edges(rules, run):
        raise Wrong(_("The loop left `{node}` by an edge that you have not drawn.", node=edge.source))
    taken = {(move.source, move.outcome, move.target) for move in graph.transitions(run)}
    taken |= {("verify", "passed", "end"), ("verify", "passed", "merge"), ("merge", "merged", "end")}
    for rule in rules:
        real = {target for source, outcome, target in taken if source == rule.source and rule.takes(outcome)}
        expect(real >= set(rule.targets), _("The loop never took `{rule}`.", rule=rule))


def routes(
    answer: object,
    branch: str,
    remove: list[str],
    goes: list[dict[str, Any]],
    nodes: list[dict[str, Any]] | None = None,
) -> None:
    """With `answer` for the removed rules, the workflow is sound and each state goes `to` its nodes."""
    workflow = graph.load(COURSE / "fixtures" / "project08" / "workflows" / f"{branch}.toml")
    workflow = workflow.with_nodes(*(graph.Node(**node) for node in nodes or ()))
    workflow = workflow.with_rules(_rules(answer), remove=remove)
    expect(not (findings := graph.check(workflow)), "\n".join(map(str, findings[:3])))
    for state in goes:
        routing = workflow.route(state)
        told = ", ".join(f"{key}={value}" for key, value in state.items() if key != "to")
        message = _(
            "For `{state}`, `{rule}` fires. That is not where it should go.", state=told, rule=routing.rule
        )
        expect(sorted(routing.targets) == sorted(state["to"]), message)


def _rules(answer: object) -> list[str]:
    lines = answer.splitlines() if isinstance(answer, str) else answer
    if not isinstance(lines, list | tuple) or not all(isinstance(line, str) for line in lines):
        raise Wrong(_("Give a list of rules, each a string."))
    return [line for line in lines if line.strip()]
