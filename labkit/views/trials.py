"""Notebook 01's experiment: the statements with their states, and the rates as a plot."""

from collections.abc import Mapping, Sequence
from textwrap import fill

from labkit.i18n import _
from labkit.model.recordings import SMALLER_MODEL
from labkit.model.translations import translation
from labkit.model.trials import TRIALS, Given, Trial, score
from labkit.views.canon.verdicts import show_rows
from labkit.views.page import Page
from labkit.views.picture import Picture, axes, default_style, grouped_bars

_COLOURS = {Given.EVERYTHING: "#d9d9d9", Given.LABELS: "#f0b04a", Given.CANON: "#2f6fb5"}


def show_states(items: Sequence[Mapping[str, str]]) -> Page:
    """The statements of `labkit.model.shop`, each with its id and state."""
    rows = {item["id"]: {"content": item["text"]} for item in items}
    return show_rows(rows, states={item["id"]: item["state"] for item in items})


@default_style()
def plot_trials() -> Picture:
    """The share of right replies in the recordings, for each question and each kind of context."""
    plot = axes(_("Right replies in the recordings"), 1.15 * len(TRIALS), 0.55)
    labels, bars, figures = [], [], []
    for trial in TRIALS:
        expected = _("Right: {answer}", answer=_(trial.expected)).replace(" ", "\N{NO-BREAK SPACE}")
        labels.append(fill(f"{_title(trial)} ({expected})", 54))
        scores = {given: score(trial, given) for given in _COLOURS}
        bars.append([(right / asked, f"{right}/{asked}") for right, asked in scores.values()])
        figures += [_title(trial), *("  {}: {}/{}".format(_(given), *scores[given]) for given in scores)]
    grouped_bars(plot, labels, {_(given): colour for given, colour in _COLOURS.items()}, bars)
    return Picture(plot, "\n".join(figures))


def _title(trial: Trial) -> str:
    if trial.model == SMALLER_MODEL:
        return _("The first question, put to a smaller model")
    return translation(trial.question) or trial.question
