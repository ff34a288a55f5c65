"""A plot, together with the figures that it plots: nbval compares those, and never the image."""

import io
import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from labkit.views.page import INK, start_side

if TYPE_CHECKING:
    from matplotlib.axes import Axes

BARS = 0.55  # the share of a row that is left for its bars, below its name


@contextmanager
def default_style() -> Iterator[None]:
    """Decorates a function that plots. A student's own matplotlibrc may name a font that has no Persian."""
    # Its notice about building the font cache would be a cell's output on a new machine only.
    logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)
    from matplotlib import style

    with style.context("default"):
        yield


def axes(title: str, height: float, below: float) -> "Axes":
    """Axes narrow enough to be read on a phone. `height` is their inches, and `below` those for labels."""
    from matplotlib.figure import Figure

    whole = below + height + 0.4
    plot = Figure(figsize=(4.6, whole), dpi=110).add_axes((0.02, below / whole, 0.96, height / whole))
    plot.set_title(title, loc=start_side(), fontsize=11)
    plot.spines[:].set_visible(False)
    plot.tick_params(length=0, labelsize=9)
    return plot


def label_rows(plot: "Axes", rows: list[str], start: float, end: float) -> None:
    """Name each row `y` above its bars, which reach from `y` to `y + BARS`.

    The first row is on top, and the horizontal axis runs from `start` to `end` as the language reads.
    """
    for y, row in enumerate(rows):
        plot.text(start, y - 0.02, row, ha=start_side(), va="bottom", parse_math=False)
    plot.set_yticks([])
    plot.set_ylim(len(rows) - 0.9 + BARS, BARS - 1)
    plot.set_xlim((end, start) if start_side() == "right" else (start, end))


def grouped_bars(
    plot: "Axes", rows: list[str], colours: Mapping[str, str], bars: Sequence[Sequence[tuple[float, str]]]
) -> None:
    """Each row's bars, a length and a caption for each of the named `colours`, which make the legend."""
    end, thickness = 1.18 * max(length for row in bars for length, _caption in row), BARS / len(colours)
    for y, row in enumerate(bars):
        for place, (colour, (length, caption)) in enumerate(zip(colours.values(), row, strict=True)):
            middle = y + (place + 0.5) * thickness
            plot.barh(middle, length, 0.9 * thickness, color=colour, ec=INK, lw=0.5)
            plot.text(length + end / 70, middle, caption, ha=start_side(), va="center")
    label_rows(plot, rows, 0, end)
    plot.set_xticks([])
    plot.figure.legend(list(colours), loc="lower center", ncols=2, frameon=False)


class Picture:
    def __init__(self, plot: "Axes", figures: str) -> None:
        image = io.BytesIO()
        plot.figure.figure.savefig(image, format="png", metadata={"Software": None})
        self.png, self.figures = image.getvalue(), figures

    def __repr__(self) -> str:
        return self.figures

    def _repr_png_(self) -> bytes:
        return self.png
