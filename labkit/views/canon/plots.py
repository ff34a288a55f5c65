"""Pictures of gates against cases, and of a ledger over time."""

from collections.abc import Mapping
from datetime import timedelta
from itertools import groupby, pairwise
from typing import TYPE_CHECKING

from labkit.canon.cases import Case
from labkit.canon.gates import GATES, explain
from labkit.errors import BadInput
from labkit.i18n import _
from labkit.views.canon.verdicts import COLOURS
from labkit.views.page import GREEN, INK, RED
from labkit.views.picture import Picture, axes, label_rows

if TYPE_CHECKING:
    from labkit.canon.ledger.ledger import Ledger


def plot_gates(cases: Mapping[str, Case]) -> Picture:
    gates, figures = [gate for gate in GATES if gate.fields], []
    plot = axes(
        _("Which gates are closed (✓) and which are open (✗)"), 11, 0.9 + 0.38 * len(cases), (2.3, 0.4)
    )
    for y, (name, case) in enumerate(cases.items()):
        state, closed = explain(case).state, [gate.is_closed(case) for gate in gates]
        marks = ["✓" if shut else "✗" for shut in closed]
        colours = [*(GREEN if shut else RED for shut in closed), COLOURS[state]]
        centres, widths = [*range(len(gates)), len(gates) + 0.25], [*[0.96] * len(gates), 1.46]
        plot.bar(centres, 0.9, widths, y - 0.45, color=colours)
        for x, text in zip(centres, [*marks, state], strict=True):
            plot.text(x, y, text, ha="center", va="center", color=INK, fontsize=9 if text is state else 12)
        figures.append(f"{name}: {' '.join(marks)} {state}")
    plot.set_xticks(range(len(gates)), [_(gate.name) for gate in gates])
    label_rows(plot, list(cases), -0.5, len(gates) + 1)
    return Picture(plot, "\n".join(figures))


def plot_timeline(ledger: "Ledger") -> Picture:
    if not (days := sorted({event.at.date() for event in ledger.events()})):
        raise BadInput(_("The ledger has no events yet."))
    states = {day: ledger.replay(day) for day in days}
    items, end = list(states[days[-1]]), days[-1] + max(timedelta(1), (days[-1] - days[0]) / 4)
    plot = axes(_("Each item's state over time"), 11, 1.3 + 0.7 * len(items), (1.2, 0.85))
    figures, changes = [], set()
    for y, item in enumerate(items):
        known = [day for day in days if item in states[day]]
        spans = [(next(run), state) for state, run in groupby(known, lambda day: states[day][item].state)]  # noqa: B023
        for (start, state), (stop, _next) in pairwise([*spans, (end, spans[-1][1])]):
            left, width = (start - days[0]).days, (stop - start).days
            plot.barh(y, width, 0.85, left, color=COLOURS[state], edgecolor="white")
            narrow = width * 140 < len(state) * (end - days[0]).days
            size, turn = (5.5, 90) if narrow else (8, 0)
            plot.text(left + width / 2, y, state, ha="center", va="center", fontsize=size, rotation=turn)
            figures.append(f"{item}: {start} {state}")
            changes.add(start)
    ticks = sorted(changes)
    plot.set_xticks([(day - days[0]).days for day in ticks], list(map(str, ticks)), rotation=90)
    label_rows(plot, items, 0, (end - days[0]).days)
    return Picture(plot, "\n".join(figures))
