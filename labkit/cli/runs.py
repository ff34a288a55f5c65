"""A run, as a terminal shows it."""

from collections.abc import Sequence

from labkit.graph import Run, Step
from labkit.graph.markdown import Row
from labkit.i18n import _
from labkit.text import aligned


def step_line(step: Step) -> str:
    return f"{step.round:>2}  {step.label}: {step.outcome}    {step.way}"


def table(rows: Sequence[Row]) -> str:
    return aligned([list(rows[0]), *([str(cell) for cell in row.values()] for row in rows)])


def show(text: str, indent: str = "") -> None:
    """Print a text that may hold a program's output or a person's words."""
    for line in text.splitlines():
        print(indent + aligned([[line]]))


def report(run: Run) -> None:
    """Print how a run stands."""
    print(f"{run.workflow.name} ({run.branch}): {run.status}")
    if run.latency:
        print(_("The latency is simulated: each call of a stand-in just waits that long."))
    show(run.note)
