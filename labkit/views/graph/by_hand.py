"""Runs of the graphs that students write by hand: a list of steps, each a node and the state after it."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from labkit.i18n import _
from labkit.views.page import AMBER, BLUE, INK, Page, grid
from labkit.views.picture import Picture, axes, label_rows

Steps = Sequence[tuple[str, Mapping[str, Any]]]


def show_steps(steps: Steps, *fields: str) -> Page:
    """A row for each step, with each of `fields` where that step changed it."""
    rows: list[list[object]] = []
    before: Mapping[str, Any] = {}
    for number, (node, state) in enumerate(steps, 1):
        changed = [state.get(field, "") if state.get(field) != before.get(field) else "" for field in fields]
        rows.append([number, node, state["outcome"], *changed])
        before = state
    table = grid([_("step"), _("node"), "outcome", *fields], rows, ltr=True)
    return Page(table, _("The agents in this run are mocks. The tests are real."))


class EdgesTaken:
    """A diagram of the edges that a run took. One that goes back to an earlier node is dotted."""

    def __init__(self, steps: Steps, route: Callable[[str, Any], str]) -> None:
        edges = dict.fromkeys((node, state["outcome"], route(node, state)) for node, state in steps)
        names = list(dict.fromkeys(name for source, _, target in edges for name in (source, target)))
        lines = [f'n{number}["{_words(name)}"]' for number, name in enumerate(names)]
        for source, outcome, target in edges:
            start, end = names.index(source), names.index(target)
            lines.append(f'n{start} {"-->" if end > start else "-.->"}|"{_words(outcome)}"| n{end}')
        self.data = {
            "text/vnd.mermaid": "\n".join(["flowchart LR", *lines]),
            "text/plain": "\n".join("if {} {} -> {}".format(*edge) for edge in edges),
        }

    def _repr_mimebundle_(self, **options: object) -> dict[str, str]:
        return self.data


def plot_seconds(measured: Mapping[float, tuple[float, float]]) -> Picture:
    """Serial and parallel seconds for each simulated latency. They vary, so only the image has them."""
    bars = [
        (_("{way}, latency {latency:g} s", way=way, latency=latency), seconds, colour)
        for latency, pair in measured.items()
        for way, seconds, colour in zip((_("in series"), _("in parallel")), pair, (AMBER, BLUE), strict=True)
    ]
    labels, lengths, colours = zip(*bars, strict=True)
    plot = axes(
        _("Seconds, measured in this run. The latency is simulated."), 8, 1 + 0.4 * len(bars), (2.2, 0.4)
    )
    plot.barh(range(len(bars)), lengths, 0.7, color=colours, edgecolor=INK, linewidth=0.5)
    for row, seconds in enumerate(lengths):
        plot.text(seconds + max(lengths) * 0.05, row, f"{seconds:.2f}", ha="center", va="center")
    label_rows(plot, list(labels), 0, max(lengths) * 1.12)
    return Picture(plot, "\n".join(labels))


def _words(text: object) -> str:
    return re.sub(r"[^\w ]", lambda sign: f"#{ord(sign[0])};", str(text))
