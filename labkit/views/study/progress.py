"""Where a student stands. No still picture here shows progress, since it would not be the reader's."""

from collections.abc import Sequence
from datetime import date
from typing import Any

from markupsafe import Markup

from labkit.i18n import _
from labkit.paths import make_home
from labkit.study import assessment, handin, progress, review, standing
from labkit.study.catalogue import exercises
from labkit.study.owner import owner
from labkit.study.progress import Entry
from labkit.study.standing import Chapter
from labkit.views.live import Live
from labkit.views.page import AMBER, BLUE, GREEN, GREY, RED, Page, chip, folded, grid, panel, paragraph


class Progress(Live):
    """What is due, what is next and what is done."""

    def __init__(self) -> None:
        super().__init__(Page(_("Your progress appears here.")))
        # JupyterLab opens the links of an output in its own window, and not those of an HTML widget.
        self.result, self.refresh = self.w.Output(), self.button(_("Refresh"), self.update)
        self.show(self.result, self.row(self.refresh))
        self.guard(self.update)()

    def update(self) -> None:
        self.result.outputs = (as_output(overview(progress.entries(), progress.now().date())),)


class Standing(Live):
    """The rubric's criteria, by the student's own latest marks."""

    def __init__(self) -> None:
        super().__init__(Page(_("Your own marks appear here, criterion by criterion.")))
        self.result, self.refresh = self.w.HTML(), self.button(_("Refresh"), self.update)
        self.show(self.result, self.row(self.refresh))
        self.guard(self.update)()

    def update(self) -> None:
        met = assessment.criteria_met(works := assessment.work(progress.entries()))
        looks = {True: (_("met"), GREEN), False: (_("not met"), RED), None: (_("not marked"), GREY)}
        rows = [(chip(*looks[met[key]]), name) for key, name in assessment.criteria().items()]
        if assessment.full_credit(works):
            message = _("Full credit, by your own marks.")
        else:
            message = _("Full credit needs all eight of the lesson's criteria, on answers marked “got it”.")
        self.result.value = Page(grid(("", _("The rubric, by your own marks")), rows), message).html


class HandInForm(Live):
    """Exports the file for the instructor."""

    def __init__(self) -> None:
        super().__init__(Page(_("Write your name, and export one file to hand in.")))
        self.name, self.result = self.text_box("name", placeholder=_("Your name"), rows=1), self.w.HTML()
        if not self.name.value and (known := owner().name):
            self.name.value = known
        self.export = self.button(_("Export"), self.write, "primary")
        self.show(self.name, self.row(self.export), self.result)

    def write(self) -> None:
        self.result.value = ""
        warnings = handin.export(self.name.value, path := make_home() / handin.file_name(self.name.value))
        sentences = [*warnings, _("Hand in this file: `{file}`", file=path)]
        self.result.value = panel(AMBER if warnings else GREEN, _("Exported"), *sentences).html


def as_output(page: Page) -> dict[str, Any]:
    """The page as a notebook stores a cell's output."""
    return {"output_type": "display_data", "data": page._repr_mimebundle_(), "metadata": {}}


def overview(history: Sequence[Entry], today: date) -> Page:
    """What is due, what is next and what is done, each with a link that works from a notebook."""
    runs = standing.assignment_runs()
    if not history and not runs:
        return panel(BLUE, _("Welcome"), _("You have no work on this machine yet. Read on below."))
    totals, chapters = standing.totals(history, today), standing.chapters()
    due = review.due(assessment.work(history), today)
    links = [_link(chapter, name, name) for name in due for chapter in chapters if name in chapter.questions]
    parts: list[object] = [paragraph(_spaced(chip(totals.due, AMBER if due else GREEN), *links))]
    if following := standing.up_next(history, runs):
        parts.append(paragraph(_spaced(chip(_("Next"), BLUE), _link(*following, following[0].title))))
    parts += standing.waiting(runs)
    header, *rows = standing.question_rows(history, today)
    return Page(
        *parts,
        folded(totals.exercises, _exercises(standing.solved(history))),
        folded(_("Your answers and their review dates"), grid(header, rows)),
        *(_link_line(totals.drills, chapter) for chapter in chapters if chapter.drills),
        _link_line(totals.project, next((chapter for chapter in chapters if chapter.project), None)),
    )


def _exercises(solved: set[str]) -> Page:
    def ticked(chapter: Chapter, name: str) -> Markup:
        return chip(f"✓ {name}", GREEN) if name in solved else _link(chapter, name, name)

    rows = [
        (_link(chapter, "", chapter.title), _spaced(*(ticked(chapter, name) for name in chapter.exercises)))
        for chapter in standing.chapters()
        if chapter.exercises
    ]
    gone = ", ".join(sorted(solved - exercises().keys()))
    earlier = [_("Solved in an earlier edition: `{names}`", names=gone)] if gone else []
    return Page(grid((_("notebook"), _("Exercises")), rows), *earlier)


def _link(chapter: Chapter, task: str, words: str) -> Markup:
    return Markup('<a href="{}" style="display:inline-block">{}</a>').format(chapter.address(task), words)


def _link_line(words: str, chapter: Chapter | None) -> Markup:
    return paragraph(_link(chapter, "", words) if chapter else words)


def _spaced(*parts: Markup) -> Markup:
    return Markup(" &ensp;").join(parts)
