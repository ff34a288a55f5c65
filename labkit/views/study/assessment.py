"""The widget for one of Q1-Q6. It keeps nothing in memory that is not also in the progress file."""

from functools import partial

from labkit.content import load
from labkit.errors import one_of
from labkit.i18n import _, pick
from labkit.study import assessment, progress
from labkit.study.assessment import Attempt, Work
from labkit.views.live import Live
from labkit.views.page import AMBER, GREEN, Page, folded, panel, paragraph, strong, typed


class Question(Live):
    def __init__(self, question: str) -> None:
        one_of(question, assessment.questions())
        super().__init__(Page(assessment.wording(question, 0)))
        self.question, self.variant = question, 0
        self.attempt: Attempt | None = None
        self.top, self.saved = self.w.HTML(), self.w.HTML()
        self.box = self.text_box(_("Your answer"))
        self.aids = {
            key: self.checkbox(_("I used {aid}", aid=_(name))) for key, name in assessment.AIDS.items()
        }
        self.ticks = {
            key: self.checkbox(f"{name}: {pick(load('rubric')[key]['look_for'])}")
            for key, name in assessment.criteria(question).items()
        }
        self.save = self.button(_("Save draft"), self.save_draft)
        self.commit = self.button(_("Commit my answer"), self.commit_answer, "primary")
        self.got_it = self.button(_("Got it"), partial(self.mark, True), "success")
        self.needs_review = self.button(_("Needs review"), partial(self.mark, False), "warning")
        self.again = self.button(_("Answer another variant"), partial(self.refresh, writing=True))
        self.stages = {
            "write": self.w.VBox(
                [self.box, self.row(*self.aids.values()), self.row(self.commit, self.save, self.saved)]
            ),
            "mark": self.w.VBox([*self.ticks.values(), self.row(self.got_it, self.needs_review)]),
            "done": self.row(self.again),
        }
        self.stage, self.draft = "write", ""
        self.stages["mark"].layout.display = self.stages["done"].layout.display = "none"
        self.show(self.top, *self.stages.values())
        self.guard(self.refresh)()
        self.box.observe(self.guard(self.save_draft), "value")

    def refresh(self, writing: bool = False) -> None:
        history = progress.entries()
        work = assessment.work(history)[self.question]
        self.attempt, self.variant = work.unmarked, work.next_variant
        if self.attempt:
            stage, page = (
                "mark",
                Page(
                    _written(self.attempt), paragraph(strong(_("Tick what your answer does, then mark it.")))
                ),
            )
        elif writing or work.drafts or not work.attempts:
            stage, page = "write", Page(assessment.wording(self.question, self.variant))
            self.draft = work.drafts[-1].data["text"] if work.drafts else ""
            self.box.value, self.saved.value = self.draft, ""
        else:
            stage, page = "done", _outcome(work)
        earlier = [typed(e.data["text"]) for e in history if (e.kind, e.subject) == ("draft", self.question)]
        kept = [*map(_written, work.attempts), paragraph(strong(_("Drafts"))), *reversed(earlier)]
        self.top.value = Page(
            page, *([folded(_("All that you have written"), *kept)] if earlier or work.attempts else [])
        ).html
        self.stage = stage
        for name, controls in self.stages.items():  # hiding them is far quicker than building them again
            controls.layout.display = None if name == stage else "none"
        for tick in self.ticks.values():
            tick.value = False

    def save_draft(self) -> None:
        if self.box.value != self.draft:
            assessment.save_draft(self.question, self.box.value, progress.now())
            self.draft = self.box.value
        if self.draft:
            self.saved.value = _("Draft saved.")

    def commit_answer(self) -> None:
        if self.stage == "write":  # a double click arrives twice
            aids = [key for key, box in self.aids.items() if box.value]
            assessment.commit(self.question, self.variant, self.box.value, aids, progress.now())
            self.refresh()

    def mark(self, got_it: bool) -> None:
        if self.attempt:
            met = [key for key, box in self.ticks.items() if box.value]
            assessment.mark(self.attempt.answer, met, got_it, progress.now())
            self.refresh()


def _written(attempt: Attempt) -> Page:
    answer = attempt.answer
    return Page(
        assessment.wording(answer.subject, answer.data["variant"]),
        paragraph(strong(_("Your answer of `{day}`", day=answer.at.astimezone().date()))),
        typed(answer.data["text"]),
    )


def _outcome(work: Work) -> Page:
    if work.marks[-1].data["got_it"]:
        return panel(GREEN, work.standing, _written(work.attempts[-1]))
    sections = ", ".join(map(str, assessment.questions()[work.question]["sections"]))
    message = _(
        "It is in your review queue. Reread sections `{sections}`, then answer again.", sections=sections
    )
    return panel(AMBER, work.standing, message, _written(work.attempts[-1]))
