"""Parts of a workflow.toml. Each is judged inside the worked example's file, in place of that file's own."""

import re
from collections.abc import Mapping, Sequence

from labkit.graph.spec.checks import check
from labkit.graph.spec.words import FanIn, Kind
from labkit.graph.spec.workflow import Workflow
from labkit.graph.spec.workflow_file import loads
from labkit.i18n import _
from labkit.project08 import demands
from labkit.project08.recognition import EXPLICIT, HUMAN, PARALLEL
from labkit.project08.starter import example
from labkit.study.exercises import Wrong, expect


def maker(answer: object) -> None:
    node = _joined(answer, EXPLICIT, "[nodes.implement]", sound=False).nodes["implement"]
    expect(node.kind == Kind.AGENT, _needs('kind = "agent"'))
    expect(node.responsibility.strip(), _needs('responsibility = "…"'))
    _holds("reads", node.reads, "requirements", "feedback")
    _holds("writes", node.writes, "summary")
    _holds("outcomes", node.outcomes, "done", "lacks information")
    expect(node.edits, _needs("edits = true"))
    expect(node.stand_in, _needs("stand_in = true"))
    _holds("command", node.command, "{python}", "{repo}/stand_ins/implement.py", "amount", "phone")
    _joined(answer, EXPLICIT, "[nodes.implement]")


def rules(answer: object, routes: Mapping[str, Sequence[str]], human: bool = False) -> None:
    _follows(_joined(answer, HUMAN if human else EXPLICIT, "rules"), routes)


def fan_in(answer: object, routes: Mapping[str, Sequence[str]]) -> None:
    gather = _joined(answer, PARALLEL, "rules", "[nodes.gather]", sound=False).nodes["gather"]
    expect(gather.fan_in, _needs('fan_in = "…"'))
    workflow = _joined(answer, PARALLEL, "rules", "[nodes.gather]")
    _follows(workflow, routes)
    expect(
        gather.fan_in == FanIn.ALL, _("With `any`, only one module would be kept. The receipt needs both.")
    )
    for field in (field for field in gather.writes if field in workflow.nodes["research"].reads):
        raise Wrong(_("The fan-in would write over `{field}`, which research must still read.", field=field))


def approval(answer: object) -> None:
    node = _joined(answer, HUMAN, "[nodes.approval]", sound=False).nodes["approval"]
    expect(node.kind == Kind.HUMAN, _needs('kind = "human"'))
    _holds("reads", node.reads, "sample")
    _holds("writes", node.writes, "feedback")
    expect(node.timeout == 48 * 3600, _needs('timeout = "48h"'))
    expect(node.on_timeout == "reject", _needs('on_timeout = "reject"'))
    for missing in demands.of_approval([node]):
        raise Wrong(missing)
    _joined(answer, HUMAN, "[nodes.approval]")


def _joined(answer: object, branch: str, *parts: str, sound: bool = True) -> Workflow:
    """The example's workflow, with the student's text in place of its rules or of one node's table."""
    if not isinstance(answer, str):
        raise Wrong(_("Give the TOML as a string, between triple quotes."))
    for part in parts:
        expect(re.search(rf"(?m)^\s*{re.escape(part)}", answer), _needs(part.replace("rules", "rules = […]")))
    top, *tables = re.split(r"(?m)^(?=\[)", example(branch))
    kept = "".join(table for table in tables if not table.startswith(parts))
    loads(f"{answer}\n[nodes.any-node]")  # alone first, so that a slip is reported by the answer's own line
    workflow = loads(
        f"start = 'research'\n{answer}\n{kept}" if "rules" in parts else f"{top}{kept}\n{answer}"
    )
    if sound and (findings := check(workflow)):
        raise Wrong("\n".join(map(str, findings)))
    return workflow


def _follows(workflow: Workflow, routes: Mapping[str, Sequence[str]]) -> None:
    """`routes` gives, for each `node: outcome` or `node: outcome: layer`, the targets that would do."""
    for situation, allowed in routes.items():
        state = dict(zip(("node", "outcome", "layer"), situation.split(": "), strict=False))
        if (targets := ", ".join(sorted(workflow.route(state).targets))) not in allowed:
            message = _("After `{situation}`, your rules go to `{targets}`. Which node can act on that?")
            raise Wrong(message.format(situation=situation, targets=targets))


def _holds(key: str, given: Sequence[str], *wanted: str) -> None:
    for value in wanted:
        expect(value in given, _("`{key}` should hold `{value}`.", key=key, value=f'"{value}"'))


def _needs(line: str) -> str:
    return _("Write it with `{line}`.", line=line)
