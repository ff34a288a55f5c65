"""The widget for one of Q1-Q6. It keeps nothing in memory that is not also in the progress file."""

from enum import StrEnum
from functools import partial

from markupsafe import Markup

from labkit.content import load
from labkit.errors import LabkitError, one_of
from labkit.i18n import _, pick
from labkit.study import assessment, drafts, progress, review
from labkit.study.assessment import Attempt, Work
from labkit.study.headings import reread
from labkit.study.owner import owner
from labkit.text import writing_direction
from labkit.views.live import Live
from labkit.views.page import AMBER, GREEN, Page, folded, panel, paragraph, strong


class Stage(StrEnum):
    WRITE = "write"
    MARK = "mark"
    DONE = "done"


class Question(Live):
    """Write, commit, then mark yourself. `work` is what the widget shows, which another tab may outdate."""

    def __init__(self, question: str) -> None:
        from labkit.views.text_box import Draft, TextBox  # imports anywidget

        one_of(question, assessment.questions())
        note = _("Each student gets a variant of their own. One of them reads:")
        super().__init__(Page(note, assessment.wording(question, 0)))
        self.question, self.variant, self.work, self.stage = question, 0, Work(question), Stage.DONE
        self._pages: dict[tuple[str, str], Page] = {}  # drawing each earlier answer again is half of a click

        def read() -> Draft:
            aids = self.work.drafts[-1].data.get("aids", ()) if self.work.drafts else ()
            return Draft(
                self.work.draft, tuple(aids), {"follows": self.work.last_answer, "variant": self.variant}
            )

        self.top = self.w.HTML()
        self.box = TextBox(
            question,
            read,
            self.guard,
            look=self.refresh,
            aids={key: _("I used {aid}", aid=_(name)) for key, name in assessment.AIDS.items()},
            placeholder=_("Your answer"),
        )
        self.ticks = {
            key: self.checkbox(f"{name}: {pick(load('rubric')[key]['look_for'])}")
            for key, name in assessment.criteria(question).items()
        }
        self.commit = self.button(_("Commit my answer"), self.commit_answer, "primary")
        self.got_it = self.button(_("Got it"), partial(self.mark, True), "success")
        self.needs_review = self.button(_("Needs review"), partial(self.mark, False), "warning")
        self.again = self.button(_("Answer another variant"), partial(self.refresh, again=True))
        self.stages = {
            Stage.WRITE: self.w.VBox([self.box, self.row(self.commit)]),
            Stage.MARK: self.w.VBox([*self.ticks.values(), self.row(self.got_it, self.needs_review)]),
            Stage.DONE: self.row(self.again),
        }
        for controls in self.stages.values():
            controls.layout.display = "none"
        self.show(self.top, *self.stages.values())
        self.guard(self.refresh)()

    def refresh(self, again: bool = False) -> None:
        """Show what is stored now. With `again`, a finished question is opened for another answer."""
        works = assessment.work(progress.entries(self.question))
        work, before = works[self.question], self.work
        writing = again or (self.stage is Stage.WRITE and work.last_answer == before.last_answer)
        self.work, self.variant = work, work.next_variant(owner().id)
        if work.unmarked:
            task = paragraph(strong(_("Tick what your answer does, then mark it.")))
            self.stage, page = Stage.MARK, Page(_written(work.unmarked), task)
        elif writing or work.draft or not work.attempts:
            self.stage, page = Stage.WRITE, Page(assessment.wording(self.question, self.variant))
        else:
            due = self.question in review.due(works, progress.now().date())
            self.stage, page = Stage.DONE, _outcome(work, due)
        self.top.value = Page(page, *self._history()).html
        self.box.reload()
        for stage, controls in self.stages.items():  # hiding them is far quicker than building them again
            controls.layout.display = None if stage is self.stage else "none"
        if work.unmarked != before.unmarked:
            for tick in self.ticks.values():
                tick.value = False

    def commit_answer(self) -> None:
        if self.stage is Stage.WRITE:  # a double click arrives twice
            self._refuse_if_outdated()
            assessment.commit(
                self.question, self.variant, self.box.value, self.box.draft.aids, progress.now()
            )
            self.refresh()

    def mark(self, got_it: bool) -> None:
        if attempt := self.work.unmarked:
            self._refuse_if_outdated()
            met = [key for key, box in self.ticks.items() if box.value]
            assessment.mark(attempt.answer, met, got_it, progress.now())
            self.refresh()

    def _refuse_if_outdated(self) -> None:
        stored = assessment.work(progress.entries(self.question))[self.question]
        retyped = self.stage is Stage.WRITE and stored.draft != self.box.value and self.box.saved
        if retyped or stored.attempts != self.work.attempts:
            self.refresh()
            message = _(
                "Another tab has changed this question. This is how it stands now, and no text is lost."
            )
            raise LabkitError(message)

    def _history(self) -> list[Markup]:
        kept: list[object] = [*map(self._page_of, self.work.attempts)]
        if self.stage is not Stage.WRITE and (others := drafts.others(self.question, "")):
            kept += [paragraph(strong(_("Other versions that you typed"))), *map(_own_words, others)]
        return [folded(_("All that you have written"), *kept)] if kept else []

    def _page_of(self, attempt: Attempt) -> Page:
        if (key := (attempt.answer.id, attempt.standing)) not in self._pages:
            self._pages[key] = _written(attempt)
        return self._pages[key]


def _own_words(text: str) -> Markup:
    side = "right" if (direction := writing_direction(text)) == "rtl" else "left"
    style = f"white-space:pre-wrap;text-align:{side};padding:4px 8px;margin:4px 0;background-color:#8882"
    return Markup('<div dir="{}" style="{}">{}</div>').format(direction, style, text)


def _written(attempt: Attempt) -> Page:
    title = _("Your answer of `{day}`", day=attempt.answer.at.date())
    return Page(
        attempt.asked,
        paragraph(strong(f"{title} · {attempt.aids} · {attempt.standing}")),
        _own_words(attempt.answer.data["text"]),
    )


def _outcome(work: Work, due: bool) -> Page:
    if not due:
        return panel(GREEN, work.standing, _written(work.attempts[-1]))
    sections = dict.fromkeys(map(reread, assessment.questions()[work.question]["sections"]))
    advice = " ".join([*sections, _("Then answer another variant.")])
    return panel(AMBER, _("Due for review"), advice, _written(work.attempts[-1]))
