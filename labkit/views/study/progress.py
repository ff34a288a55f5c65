"""Where a student stands. Each still picture shows an empty record, whoever runs the cell."""

from collections.abc import Sequence

from labkit.i18n import _
from labkit.paths import make_home
from labkit.study import assessment, handin, progress
from labkit.study.progress import Entry
from labkit.study.review import overview
from labkit.views.live import Live
from labkit.views.page import GREEN, GREY, RED, Page, grid, panel
from labkit.views.picture import Picture, axes, label_rows


class Progress(Live):
    """What is due and what is done."""

    def __init__(self) -> None:
        super().__init__(_overview([]))
        self.result, self.refresh = self.w.HTML(), self.button(_("Refresh"), self.update)
        self.show(self.result, self.row(self.refresh))
        self.guard(self.update)()

    def update(self) -> None:
        self.result.value = _overview(progress.entries()).html


class Standing(Live):
    """A picture of the rubric's criteria, by the student's own latest marks."""

    def __init__(self) -> None:
        super().__init__(
            Page(
                grid(
                    (_("Criterion"), ""), [(name, _("not marked")) for name in assessment.criteria().values()]
                )
            )
        )
        self.image, self.result = self.w.Image(layout={"max_width": "720px", "width": "100%"}), self.w.HTML()
        self.refresh, self.drawn = self.button(_("Refresh"), self.update), dict[str, bool | None]()
        self.show(self.image, self.result, self.row(self.refresh))
        self.guard(self.update)()

    def update(self) -> None:
        met = assessment.criteria_met(assessment.work(progress.entries()))
        if met != self.drawn:
            self.image.value, self.drawn = plot_criteria(met).png, met
        full = _("Full credit, by your own marks.")
        self.result.value = Page(
            full
            if assessment.full_credit(met)
            else _("Full credit needs all eight of the lesson's criteria.")
        ).html


class HandInForm(Live):
    def __init__(self) -> None:
        super().__init__(Page(_("Write your name, and export one file to hand in.")))
        self.name, self.result = (
            self.line(_("Your name")),
            self.w.HTML(),
        )
        self.export = self.button(_("Export"), self.write, "primary")
        self.show(self.row(self.name, self.export), self.result)

    def write(self) -> None:
        handin.export(self.name.value, path := make_home() / handin.file_name(self.name.value))
        self.result.value = panel(GREEN, _("Exported"), _("Hand in this file: `{file}`", file=path)).html


def plot_criteria(met: dict[str, bool | None]) -> Picture:
    names = assessment.criteria()
    looks = {True: (3, GREEN, _("met")), False: (2, RED, _("not met")), None: (1, GREY, _("not marked"))}
    plot = axes(_("The rubric, by your own marks"), 8, 4, (4.2, 0.1))
    for y, key in enumerate(names):
        width, colour, word = looks[met[key]]
        plot.barh(y, width, 0.8, color=colour)
        plot.text(width / 2, y, word, ha="center", va="center", fontsize=9)
    plot.set_xticks([])
    label_rows(plot, list(names.values()), 0, 3)
    return Picture(plot, "\n".join(f"{name}: {looks[met[key]][2]}" for key, name in names.items()))


def _overview(history: Sequence[Entry]) -> Page:
    (header, *rows), sentences = overview(history, progress.now())
    return Page(grid(header, rows), *sentences)
