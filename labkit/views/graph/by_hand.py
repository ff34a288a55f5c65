"""Runs of the graphs that students write by hand: a list of steps, each a node and the state after it."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from labkit.errors import one_of
from labkit.i18n import N_, _
from labkit.views.page import AMBER, BLUE, Page, grid
from labkit.views.picture import Picture, axes, default_style, grouped_bars

Steps = Sequence[tuple[str, Mapping[str, Any]]]

_TITLES = {
    "simulated": N_("Seconds in this run, with simulated latency"),
    "recorded": N_("Seconds in this run, with recorded latency replayed"),
    "live": N_("Seconds in this run, with a live model"),
}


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


@default_style()
def plot_seconds(measured: Mapping[str, tuple[float, float]], latency: str) -> Picture:
    """Each case's seconds, in series and in parallel. They vary, so only the image has them.

    `latency` says where the waits came from: `simulated`, `recorded` or `live`.
    """
    title = _(_TITLES[one_of(latency, _TITLES)])
    plot = axes(title, 0.8 * len(measured), 0.35)
    bars = [[(seconds, f"{seconds:.2f}") for seconds in pair] for pair in measured.values()]
    grouped_bars(plot, list(measured), {_("in series"): AMBER, _("in parallel"): BLUE}, bars)
    return Picture(plot, "\n".join([title, *measured]))


def _words(text: object) -> str:
    return re.sub(r"[^\w ]", lambda sign: f"#{ord(sign[0])};", str(text))
