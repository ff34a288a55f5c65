"""Workflows and their runs."""

import re
from collections.abc import Iterable

from markupsafe import Markup

from labkit import graph
from labkit.graph import Request, Routing, Run, Workflow
from labkit.i18n import _
from labkit.text import writing_direction
from labkit.views.page import AMBER, GREEN, RED, Page, chip, panel, paragraph, records, shows

# JupyterLab's own styles for these tags ignore the page's direction.
_PLAIN_TAGS = {
    "<code>": '<code dir="ltr">',
    '<pre><code class="language-text">|': '<pre dir="?" style="white-space:pre-wrap;text-align:start">\n|',
    "\n| ": "\n",
    "\n|\n": "\n\n",
    "</code></pre>": "</pre>",
    "<h3>": '<div style="font-weight:bold;margin-top:0.8em">',
    "</h3>": "</div>",
    "<p>": "<div>",
    "</p>": "</div>",
    "<blockquote>": '<div dir="?" style="text-align:start">',
    "</blockquote>": "</div>",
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
    rows = [step.row() | {_("rule fired"): f"`{step.rule}`" if step.rule else step.why} for step in run.steps]
    return Page(
        records(rows),
        paragraph(chip(run.status, colour)),
        *([run.note] if run.status != "waiting" and run.note else []),
    )


@shows("labkit.graph.spec.rules", "Routing")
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
    html = re.sub(r'(?s)<(\w+) dir="\?"([^>]*>)(.*?)</', _directed, html)
    return panel(AMBER, _("Approval request"), Markup(html))


def _directed(found: re.Match[str]) -> str:
    """What a person or an agent wrote runs in its own direction, whatever the page's is."""
    tag, rest, text = found.groups()
    return f'<{tag} dir="{writing_direction(text)}"{rest}{text}</'
