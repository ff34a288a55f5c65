"""Notebook 01's experiment: the statements with their states, and the rates as a plot."""

from collections.abc import Mapping, Sequence
from textwrap import fill

from labkit.i18n import _, direction
from labkit.model.recordings import SMALLER_MODEL
from labkit.model.translations import translation
from labkit.model.trials import TRIALS, Given, Trial, score
from labkit.views.canon.verdicts import show_rows
from labkit.views.page import INK, Page
from labkit.views.picture import Picture, axes, default_style, label_rows

_COLOURS = {Given.EVERYTHING: "#d9d9d9", Given.LABELS: "#f0b04a", Given.CANON: "#2f6fb5"}


def show_states(items: Sequence[Mapping[str, str]]) -> Page:
    """The statements of `labkit.model.shop`, each with its id and state."""
    rows = {item["id"]: {"content": item["text"]} for item in items}
    return show_rows(rows, states={item["id"]: item["state"] for item in items})


@default_style()
def plot_trials() -> Picture:
    """The share of right replies in the recordings, for each question and each kind of context."""
    plot = axes(_("Right replies in the recordings"), 8, 6.2, (3.1, 0.75))
    labels = [
        f"{fill(_title(trial), 36)}\n{_('Right: {answer}', answer=_(trial.expected))}" for trial in TRIALS
    ]
    label_rows(plot, labels, 0, 116)
    figures, side = [], "right" if direction() == "rtl" else "left"
    for row, trial in enumerate(TRIALS):
        figures.append(_title(trial))
        for place, (given, colour) in enumerate(_COLOURS.items(), -1):
            right, asked = score(trial, given)
            percent, y = 100 * right / asked, row + 0.27 * place
            plot.barh(y, percent, 0.25, color=colour, ec=INK, lw=0.5)
            plot.text(percent + 2, y, f"{right}/{asked}", ha=side, va="center", fontsize=10)
            figures.append(f"  {_(given)}: {right}/{asked}")
    plot.set_xticks([0, 50, 100], ["0%", "50%", "100%"])
    plot.tick_params(labelsize=10)
    plot.figure.legend([_(given) for given in _COLOURS], loc="lower center", ncols=3, frameon=False)
    return Picture(plot, "\n".join(figures))


def _title(trial: Trial) -> str:
    if trial.model == SMALLER_MODEL:
        return _("The first question, put to a smaller model")
    return translation(trial.question) or trial.question
