"""Workflows and their runs."""

from collections.abc import Iterable

from markupsafe import Markup

from labkit import graph
from labkit.graph import Request, Routing, Run, Summary, Workflow
from labkit.graph.experiments import Cost
from labkit.i18n import _
from labkit.views.live import Live
from labkit.views.page import (
    AMBER,
    BLUE,
    GREEN,
    INK,
    RED,
    Page,
    chip,
    panel,
    paragraph,
    records,
    shows,
    strong,
)
from labkit.views.picture import Picture, axes, label_rows

# JupyterLab's own styles for these tags ignore the page's direction.
_PLAIN_TAGS = {
    "<code>": '<code dir="ltr">',
    '<pre><code class="language-text">|': '<pre dir="auto" style="white-space:pre-wrap;text-align:start">\n|',
    "\n| ": "\n",
    "\n|\n": "\n\n",
    "</code></pre>": "</pre>",
    "<h3>": '<div style="font-weight:bold;margin-top:0.8em">',
    "</h3>": "</div>",
    "<p>": "<div>",
    "</p>": "</div>",
    "blockquote>": "div>",
}


class Diagram:
    def __init__(self, workflow: Workflow, highlight: Iterable[str] = (), *, down: bool = False) -> None:
        # Across by default: a tall diagram pushes what follows it off the screen.
        source = graph.mermaid(workflow, highlight).replace("TD", "TD" if down else "LR", 1)
        self.data = {"text/vnd.mermaid": source, "text/plain": "\n".join(map(str, workflow.rules))}

    def _repr_mimebundle_(self, **options: object) -> dict[str, str]:
        return self.data


@shows("labkit.graph.records", "Run")
def run_view(run: Run) -> Page:
    colour = {"done": GREEN, "waiting": AMBER}.get(run.status, RED)
    rows = [step.row() | {_("rule fired"): f"`{step.rule}`" if step.rule else ""} for step in run.steps]
    return Page(
        records(rows),
        paragraph(chip(run.status, colour)),
        *([run.note] if run.status != "waiting" and run.note else []),
    )


@shows("labkit.graph.rules", "Routing")
def routing_view(routing: Routing) -> Page:
    return Page(f"`{routing.rule}`", routing.why)


@shows("labkit.graph.records", "Request")
def request_view(request: Request) -> Page:
    from markdown_it import MarkdownIt

    html = (
        MarkdownIt("zero")
        .enable(["heading", "fence", "list", "blockquote", "backticks", "escape"])
        .render(request.text())
    )
    for tag, plain in _PLAIN_TAGS.items():
        html = html.replace(tag, plain)
    return panel(AMBER, _("Approval request"), Markup(html))


@shows("labkit.graph.deliverables", "Summary")
def summary_view(summary: Summary) -> Page:
    return Page(
        *(
            f"✓ {item.title}" if item.present else f"✗ {item.title}\n{item.hint}"
            for item in summary.deliverables
        )
    )


def faults(workflow: Workflow) -> Page:
    if findings := graph.check(workflow):
        return panel(RED, _("Faults"), *findings)
    return panel(GREEN, _("No faults"))


def plot_runs(before: Run, after: Run) -> Picture:
    """Two runs on one time axis. The seconds differ on every run, so they are in the image alone."""
    lanes = [
        (number, name)
        for number, run in enumerate((before, after))
        for name in dict.fromkeys(s.node for s in run.steps)
    ]
    first, second = Cost.of(before), Cost.of(after)
    title = _(
        "Serial {before:.2f} s (overhead {cost_before:.2f}), "
        "parallel {after:.2f} s (overhead {cost_after:.2f})",
        before=first.seconds,
        after=second.seconds,
        cost_before=first.overhead,
        cost_after=second.overhead,
    )
    plot, end = axes(title, 10, 1.2 + 0.28 * len(lanes), (1.9, 0.6)), 0.0
    for number, (run, colour) in enumerate([(before, AMBER), (after, BLUE)]):
        zero = min(step.started for step in run.steps)
        for step in run.steps:
            start, stop = ((moment - zero).total_seconds() for moment in (step.started, step.ended))
            plot.barh(
                lanes.index((number, step.node)),
                stop - start,
                0.7,
                start,
                color=colour,
                edgecolor=INK,
                linewidth=0.5,
            )
            end = max(end, stop)
    plot.set_xlabel(_("Seconds, with {latency:g} s of simulated latency a call", latency=after.latency))
    names = (_("serial"), _("parallel"))
    label_rows(plot, [f"{names[number]}: {node}" for number, node in lanes], 0, end * 1.02)
    order = [
        f"{name}: {' '.join(step.node for step in run.steps)}"
        for name, run in zip(names, (before, after), strict=True)
    ]
    return Picture(plot, "\n".join(order))


class StepThrough(Live):
    """One step at a time, on the diagram. Each picture is drawn once, and a click chooses among them."""

    def __init__(self, run: Run) -> None:
        super().__init__(run_view(run))
        self.steps, self.position, self.nodes = run.steps, 0, list(run.workflow.nodes)
        outputs = [
            {"output_type": "display_data", "data": Diagram(run.workflow, [node]).data, "metadata": {}}
            for node in self.nodes
        ]
        self.pictures = [
            self.w.Output(outputs=(output,), layout={"display": "none"}).add_class("labkit-code")
            for output in outputs
        ]
        self.back = self.button(_("Previous step"), lambda: self.move(-1))
        self.next = self.button(_("Next step"), lambda: self.move(1), "primary")
        self.result = self.w.HTML()
        self.move(0)
        self.show(self.row(self.back, self.next), *self.pictures, self.result)

    def move(self, by: int) -> None:
        self.position = (self.position + by) % len(self.steps)
        step = self.steps[self.position]
        for node, picture in zip(self.nodes, self.pictures, strict=True):
            picture.layout.display = None if node == step.node else "none"
        title = _(
            "Step {number} of {count}, round {round}",
            number=self.position + 1,
            count=len(self.steps),
            round=step.round,
        )
        written = [
            f"`{field}`: {value}" for field, value in step.wrote.items() if value and field != "decision"
        ]
        self.result.value = Page(
            paragraph(strong(title)), step.label, f"`{step.rule}`", step.why, *written
        ).html
