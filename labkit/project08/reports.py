"""The Markdown of the files in submission/."""

import getpass
import re
from collections.abc import Callable, Iterator
from contextlib import suppress

from labkit.errors import BadInput
from labkit.graph import markdown
from labkit.graph.drawing import graph_md, rules_section
from labkit.graph.records import Decision
from labkit.graph.spec.topology import Topology
from labkit.graph.spec.words import Kind
from labkit.i18n import _, pick
from labkit.project08 import writing
from labkit.project08.experiments import caught
from labkit.project08.measures import measures
from labkit.project08.recognition import EXPLICIT, HUMAN
from labkit.project08.standing import Project

_RULE = r"`[^`→]*→[^`]*`"


def index(project: Project, name: str, checklist: list[str]) -> str:
    """README.md: the student, the checklist, and each experiment's five measures."""
    rows = measures(project)
    label, *experiments = rows[0]
    sections = [
        markdown.section(title, "\n".join(_measure(row[label], str(row[title])) for row in rows))
        for title in experiments
    ]
    student = _("Student: {name}", name=markdown.inline(name)) if name else ""
    return markdown.document(_("Project 08"), student, "\n".join(checklist), *sections)


def parts(project: Project, deliverable: str, name: str) -> list[str]:
    """What there is of a deliverable, counted or not: the runs' facts, then the student's words."""
    found = list(_FACTS[deliverable](project, name))
    for question in writing.questions():
        if question.deliverable == deliverable and question.file == writing.ANSWERS:
            answer = project.answers.get(question.id)
            found += [markdown.section(pick(question.text), answer)] if answer else []
    return found


def decided_by(made: Decision, name: str) -> str:
    """An empty `actor:` is stored as the login name, which tells an instructor nothing."""
    return name if name and made.actor == getpass.getuser() else made.actor


def _measure(name: object, cell: str) -> str:
    """Each rule gets a line of its own. In a right-to-left paragraph, rules would wrap into each other."""
    rules = re.search(rf"(?<=: ){_RULE}(?:[,،] {_RULE})*$", cell)
    head, listed = (cell[: rules.start()], re.findall(_RULE, rules[0])) if rules else (cell, [])
    return "\n  - ".join([f"- **{name}:** {markdown.inline(head)}", *map(markdown.inline, listed)])


def _graph(project: Project, name: str) -> Iterator[str]:
    for run in (project.done(EXPLICIT) or project.runs[EXPLICIT])[-1:]:
        yield graph_md(run.workflow)
    for file, text in project.texts.items():
        if file.startswith("graph."):
            yield markdown.section(_("Your own `{file}`", file=file), text.replace("<!-- labkit 1 ", "<!-- "))


def _implicit_edges(project: Project, name: str) -> Iterator[str]:
    if not project.drawing:
        return
    yield markdown.section(
        _("The first drawing"), markdown.block("\n".join(writing.rule_lines(project.drawing)))
    )
    with suppress(BadInput):  # the deliverable's hint says what is wrong with the drawing
        if project.witnesses:
            rows = [{_("implicit edge"): f"`{e}`", _("times taken"): e.times} for e in project.implicit_edges]
            table = markdown.table(rows) if rows else _("You drew every edge that was taken.")
            unused = [f"- {_('drawn, and never taken')}: `{rule}`" for rule in project.never_taken]
            yield markdown.section(_("Implicit edges"), table, "\n".join(unused))


def _parallel(project: Project, name: str) -> Iterator[str]:
    if project.pair and (comparison := project.comparison):
        workflow = (run := project.pair[1]).workflow
        rules = [
            rule for rule in workflow.rules if len(rule.targets) > 1 or workflow.nodes[rule.source].fan_in
        ]
        fan_ins = [f"{node.name}: fan_in = {node.fan_in}" for node in workflow.nodes.values() if node.fan_in]
        yield from (rules_section([*rules, *fan_ins]), markdown.table(comparison.rows()), comparison.note)
        yield markdown.section(_("Progress of the run"), markdown.table(run.rows()))


def _human_in_the_loop(project: Project, name: str) -> Iterator[str]:
    rows = [
        {_("run"): number}
        | made.row()
        | {_("decided by"): decided_by(made, name), _("caught a problem"): "✓" * (made in caught(run))}
        | {"commit": made.commit[:10]}
        for number, run in enumerate(project.runs[HUMAN], 1)
        for made in run.decisions
    ]
    if rows:
        run = (project.done(HUMAN) or [run for run in project.runs[HUMAN] if run.decisions])[-1]
        rollbacks, nodes = Topology(run.workflow).rollbacks, run.workflow.nodes.values()
        limits = [
            f"{node.name}: timeout = {node.timeout / 3600:g}h, on_timeout = {node.on_timeout}"
            for node in nodes
            if node.kind == Kind.HUMAN
        ]
        yield rules_section([*(rule for rule in run.workflow.rules if rule in rollbacks), *limits])
        telling = {made.request for made in caught(run)} | {run.requests[-1].id}
        for request in (request for request in run.requests if request.id in telling):
            yield markdown.section(f"{_('Approval request')} ({_('round')} {request.round})", request.text())
        yield markdown.section(_("Human decisions"), markdown.table(rows))


def _retrospective(project: Project, name: str) -> Iterator[str]:
    yield from (text for file, text in project.texts.items() if file.startswith(writing.RETROSPECTIVE))


_FACTS: dict[str, Callable[[Project, str], Iterator[str]]] = {
    "graph": _graph,
    "implicit_edges": _implicit_edges,
    "parallel": _parallel,
    "human_in_the_loop": _human_in_the_loop,
    "retrospective": _retrospective,
}
