"""The drill widget."""

from functools import partial

from labkit.canon.gates import explain
from labkit.canon.rules import State
from labkit.i18n import _
from labkit.study import drills, progress
from labkit.study.checks import Feedback, Grade
from labkit.study.misconceptions import MISCONCEPTIONS
from labkit.views.canon.verdicts import explanation_view
from labkit.views.live import Live
from labkit.views.page import Page, paragraph, strong
from labkit.views.study.feedback import feedback_view


class Drills(Live):
    def __init__(self, seed: int = 0) -> None:
        super().__init__(_question(drills.next_drill([], seed)))
        self.seed, self.answered = seed, False
        self.story, self.result = self.w.HTML(), self.w.HTML()
        self.choices = {state: self.button(state.value, partial(self.answer, state)) for state in State}
        self.next = self.button(_("Next case"), self.deal, "primary")
        self.show(self.story, self.row(*self.choices.values()), self.row(self.next), self.result)
        self.guard(self.deal)()

    def deal(self) -> None:
        self.drill, self.answered = drills.next_drill(progress.entries(), self.seed), False
        self.story.value, self.result.value = _question(self.drill).html, ""

    def answer(self, state: State) -> None:
        if self.answered:  # the explanation has given the answer away
            return
        outcome = drills.answer(self.drill, state, progress.now()).data
        self.answered = True
        found = explain(self.drill.case)
        lines = [
            _("You answered `{state}`.", state=state),
            *(str(MISCONCEPTIONS[key]) for key in outcome["misconceptions"]),
        ]
        if outcome["right"] and state != found.state:
            lines.append(_("The lesson allows that. This course's order of the rules gives another state."))
        feedback = Feedback(Grade.RIGHT if outcome["right"] else Grade.WRONG, " ".join(lines))
        self.result.value = Page(feedback_view(feedback), explanation_view(found)).html


def _question(drill: drills.Drill) -> Page:
    return Page(drill.story, paragraph(strong(_("What is its state?"))))
