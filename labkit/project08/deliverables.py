"""The five deliverables: which are there, and gathering them to hand in."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from labkit import content
from labkit.files.reading import FilePath, read_text
from labkit.graph import markdown
from labkit.graph.drawing import graph_md, rules_section
from labkit.graph.git.repository import Repository
from labkit.graph.spec.topology import Topology
from labkit.graph.spec.words import Cause
from labkit.graph.spec.workflow import Workflow
from labkit.graph.spec.workflow_file import load
from labkit.i18n import _, pick
from labkit.project08 import generated
from labkit.project08.measures import measures
from labkit.project08.standing import Project
from labkit.project08.starter import BRANCHES, EXPLICIT, HUMAN, RETROSPECTIVE

GRAPH, SUBMISSION = "graph.md", "submission"
MIN_WORDS = 30


@dataclass(frozen=True)
class Deliverable:
    """`hint` says how to get one that is missing."""

    id: str
    title: str
    present: bool
    hint: str = field(repr=False)
    file: str = field(repr=False)
    text: str = field(repr=False)


@dataclass(frozen=True)
class Summary:
    experiments: dict[str, bool]
    deliverables: list[Deliverable]

    @property
    def missing(self) -> list[Deliverable]:
        return [item for item in self.deliverables if not item.present]


def draw(repo: FilePath, workflow: Workflow | None = None) -> Path:
    """Write graph.md. Experiment 1's is also set aside, since drawing on another branch replaces the file."""
    found = Repository(repo)
    text = graph_md(workflow := workflow or load(found.root))
    generated.save(path := found.root / GRAPH, text)
    if found.branch() == EXPLICIT and len(workflow.nodes) > 1:
        found.store.mkdir(exist_ok=True)
        (found.store / GRAPH).write_text(text, encoding="utf-8")
    return path


def summary(repo: FilePath) -> Summary:
    """Which experiments are done, by branch, and which deliverables are there."""
    project = Project(repo)
    checklist = content.load("deliverables")
    found = []
    for key, gather in _GATHERERS.items():
        item, text = checklist[key], gather(project)
        found.append(
            Deliverable(key, pick(item["title"]), bool(text), pick(item["missing"]), item["file"], text)
        )
    return Summary({branch: bool(project.done(branch)) for branch in BRANCHES}, found)


def submit(repo: FilePath) -> Summary:
    """Write what there is, and the five measures, into the repository's submission/ folder."""
    result, folder = summary(repo), Repository(repo).root / SUBMISSION
    folder.mkdir(exist_ok=True)
    checklist = [f"- [{'x' if item.present else ' '}] {item.title}" for item in result.deliverables]
    index = markdown.document(_("Project 08"), "\n".join(checklist), markdown.table(measures(repo)))
    generated.save(folder / "README.md", index)
    for item in result.deliverables:
        if item.present:
            generated.save(folder / item.file, item.text)
    return result


def _graph(project: Project) -> str:
    own, drawn = project.text(GRAPH), project.repo.store / GRAPH
    if "```mermaid" in own and not generated.untouched(own):
        return own
    return read_text(drawn, generated.MAX_FILE) if drawn.exists() else ""


def _implicit_edges(project: Project) -> str:
    rows = [
        {_("implicit edge"): f"`{edge}`", _("times taken"): edge.times} for edge in project.implicit_edges
    ]
    return (
        markdown.document(_("Implicit edges"), markdown.table(rows), rules_section(project.drawn))
        if rows
        else ""
    )


def _parallel(project: Project) -> str:
    if not (pair := project.pair) or not (comparison := project.comparison):
        return ""
    workflow = pair[1].workflow
    rules = [rule for rule in workflow.rules if len(rule.targets) > 1 or workflow.nodes[rule.source].fan_in]
    fan_ins = [f"{node.name}: fan_in = {node.fan_in}" for node in workflow.nodes.values() if node.fan_in]
    return markdown.document(
        _("A serial run, then a parallel one"),
        markdown.table(comparison.rows()),
        comparison.note,
        rules_section([*rules, *fan_ins]),
        markdown.section(_("Progress of the run"), markdown.table(pair[1].rows())),
    )


def _human_in_the_loop(project: Project) -> str:
    if sum(decision.cause == Cause.ANSWER for decision in project.decisions) < 2:
        return ""
    run = [run for run in project.runs[HUMAN] if run.decisions][-1]
    rollbacks = Topology(run.workflow).rollbacks
    return markdown.document(
        _("Human decisions"),
        markdown.table([made.row() | {"commit": made.commit[:10]} for made in project.decisions]),
        rules_section(rule for rule in run.workflow.rules if rule in rollbacks),
        markdown.section(_("Approval request"), run.requests[-1].text()),
    )


def _retrospective(project: Project) -> str:
    text = project.text(RETROSPECTIVE)
    return text if len(re.sub(r"(?m)^\s*#.*", "", text).split()) >= MIN_WORDS else ""


_GATHERERS: dict[str, Callable[[Project], str]] = {
    "graph": _graph,
    "implicit_edges": _implicit_edges,
    "parallel": _parallel,
    "human_in_the_loop": _human_in_the_loop,
    "retrospective": _retrospective,
}
