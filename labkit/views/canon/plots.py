"""Pictures of gates against cases, and of a ledger over time."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from itertools import groupby, pairwise
from textwrap import fill
from typing import TYPE_CHECKING

from labkit.canon.cases import BASELINE, Case
from labkit.canon.gates import GATES
from labkit.errors import BadInput
from labkit.i18n import _
from labkit.views.canon.verdicts import COLOURS
from labkit.views.page import GREEN, GREY, INK, RED
from labkit.views.picture import BARS, Picture, axes, default_style, label_rows

if TYPE_CHECKING:
    from labkit.canon.ledger.ledger import Ledger


@default_style()
def plot_gates(cases: Mapping[str, Sequence[str]]) -> Picture:
    """Each case, labkit's or a student's own, against each gate."""
    gates, figures = [gate for gate in GATES if gate.fields], []
    plot = axes(_("Which gates pass (✓) and which fail (✗)"), 0.48 * len(cases), 0.4)
    for y, (name, values) in enumerate(cases.items()):
        case = BASELINE.change(**dict(zip(Case._fields, values, strict=True)))
        passed = [gate.passes(case) for gate in gates]
        marks = ["✓" if passes else "✗" for passes in passed]
        plot.bar(range(len(gates)), BARS, 0.96, y, color=[GREEN if passes else RED for passes in passed])
        for x, mark in enumerate(marks):
            plot.text(x, y + BARS / 2, mark, ha="center", va="center", color=INK, fontsize=12)
        figures.append(f"{name}: {' '.join(marks)}")
    plot.set_xticks(range(len(gates)), [fill(_(gate.name), 11) for gate in gates], fontsize=8.5)
    label_rows(plot, list(cases), -0.5, len(gates) - 0.5)
    return Picture(plot, "\n".join(figures))


@default_style()
def plot_timeline(ledger: "Ledger") -> Picture:
    """Each item's state from day to day, by colour."""
    if not (days := sorted({event.at.date() for event in ledger.events()})):
        raise BadInput(_("The ledger has no events yet."))
    states = {day: ledger.replay(day) for day in days}
    items, end = list(states[days[-1]]), days[-1] + max(timedelta(1), (days[-1] - days[0]) / 4)
    plot = axes(_("Each item's state over time"), 0.55 * len(items), 1.75)
    figures, changes, bars = [], set(), {}
    for y, item in enumerate(items):
        plot.barh(y, (end - days[0]).days, BARS, align="edge", fill=False, ec=GREY)  # leads from name to bar
        known = [day for day in days if item in states[day]]
        spans = [(next(run), state) for state, run in groupby(known, lambda day: states[day][item].state)]  # noqa: B023
        for (start, state), (stop, _next) in pairwise([*spans, (end, spans[-1][1])]):
            left, width = (start - days[0]).days, (stop - start).days
            bars[state] = plot.barh(y, width, BARS, left, align="edge", color=COLOURS[state], ec="white")[0]
            figures.append(f"{item}: {start} {state}")
            changes.add(start)
    ticks = sorted(changes)
    plot.set_xticks([(day - days[0]).days for day in ticks], list(map(str, ticks)), rotation=90)
    plot.figure.legend(bars.values(), bars, loc="lower center", ncols=2, frameon=False)
    label_rows(plot, items, 0, (end - days[0]).days)
    return Picture(plot, "\n".join(figures))
