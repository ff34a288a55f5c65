"""A plot, together with the figures that it plots: nbval compares those, and never the image."""

import io
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from labkit.i18n import direction

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@contextmanager
def default_style() -> Iterator[None]:
    """Decorates a function that plots. A student's own matplotlibrc may name a font that has no Persian."""
    # Its notice about building the font cache would be a cell's output on a new machine only.
    logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)
    from matplotlib import style

    with style.context("default"):
        yield


def axes(title: str, width: float, height: float, margins: tuple[float, float]) -> "Axes":
    """Axes that read in the language's direction. `margins` is the inches for labels, beside and below."""
    from matplotlib.figure import Figure

    rtl, side, below = direction() == "rtl", margins[0] / width, margins[1] / height
    plot = Figure(figsize=(width, height), dpi=90).add_axes(
        (0.02 if rtl else side, below, 0.98 - side, 1 - below - 0.45 / height)
    )
    plot.set_title(title, loc="right" if rtl else "left")
    plot.spines[:].set_visible(False)
    plot.tick_params(length=0, labelsize=9)
    if rtl:
        plot.yaxis.tick_right()
    return plot


def label_rows(plot: "Axes", rows: list[str], start: float, end: float) -> None:
    """The first row on top, and the horizontal axis running from `start` to `end` as the language reads."""
    plot.set_yticks(range(len(rows)), rows, parse_math=False)
    plot.set_ylim(len(rows) - 0.5, -0.5)
    plot.set_xlim((end, start) if direction() == "rtl" else (start, end))


class Picture:
    def __init__(self, plot: "Axes", figures: str) -> None:
        image = io.BytesIO()
        plot.figure.figure.savefig(image, format="png", metadata={"Software": None})
        self.png, self.figures = image.getvalue(), figures

    def __repr__(self) -> str:
        return self.figures

    def _repr_png_(self) -> bytes:
        return self.png
