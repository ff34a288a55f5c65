"""Two runs on one time axis."""

from labkit.graph import Run
from labkit.i18n import _
from labkit.project08.experiments import Cost
from labkit.views.page import AMBER, BLUE, INK
from labkit.views.picture import Picture, axes, label_rows


def plot_runs(before: Run, after: Run) -> Picture:
    """The seconds differ on every run, so they are in the image alone."""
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
