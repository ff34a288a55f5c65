"""The drill widget."""

from functools import partial

from labkit.canon.cases import Case
from labkit.canon.rules import RULES, State, allowed_verdicts
from labkit.i18n import _
from labkit.study import drills, progress
from labkit.study.checks import Feedback, Grade
from labkit.study.misconceptions import MISCONCEPTIONS
from labkit.study.reasons import why_not
from labkit.views.live import Live
from labkit.views.page import Page, paragraph, strong
from labkit.views.study.feedback import feedback_view


class Drills(Live):
    """One story at a time, with a button for each state."""

    def __init__(self, seed: int = 0) -> None:
        super().__init__(_question(drills.next_drill([], seed)))
        self.seed, self.answers = seed, dict[Case, State]()
        self.story, self.count = self.w.HTML(), self.w.HTML()
        self.result = self.w.Output()  # JupyterLab opens a link to a notebook from here, and not from HTML
        self.choices = {state: self.button(state.value, partial(self.answer, state)) for state in State}
        self.next = self.button(_("Next story"), self.deal, "primary")
        self.show(self.story, self.row(*self.choices.values()), self.result, self.row(self.next, self.count))
        self.guard(self.deal)()

    def deal(self) -> None:
        self.drill = drills.next_drill(progress.entries(), self.seed)
        self.story.value, self.result.outputs = _question(self.drill).html, ()
        self._turn(answering=True)

    def answer(self, state: State) -> None:
        if self.choices[state].disabled:  # a second click was already on its way
            return
        outcome = drills.answer(self.drill, state, progress.now(), self.answers).data
        self.answers[self.drill.case] = state
        if outcome["right"]:
            feedback = Feedback(Grade.RIGHT, _why(self.drill.case, state))
        else:
            message = _("You answered `{state}`. The lesson allows `{allowed}`.")
            lines = [
                message.format(state=state, allowed=" | ".join(_allowed(self.drill.case))),
                *(MISCONCEPTIONS[key].naming() for key in outcome["misconceptions"]),
                why_not(self.drill.case, state, self.drill.fact),
            ]
            feedback = Feedback(Grade.WRONG, "\n".join(lines))
        shown = feedback_view(feedback)._repr_mimebundle_()
        self.result.outputs = ({"output_type": "display_data", "data": shown, "metadata": {}},)
        self._turn(answering=False)

    def _turn(self, answering: bool) -> None:
        """Let the student either answer or go on, and show their streak."""
        for button in self.choices.values():
            button.disabled = not answering
        self.next.disabled = answering
        streak = drills.streak(progress.entries())
        if streak < drills.GOAL:
            count = _("Right in a row: {streak} of {goal}", streak=streak, goal=drills.GOAL)
        else:
            count = _("Right in a row: {streak}. You are ready to go on.", streak=streak)
        self.count.value = Page(count).html


def _question(drill: drills.Drill) -> Page:
    return Page(*drill.story, paragraph(strong(_("What is the rule's state?"))))


def _allowed(case: Case) -> list[State]:
    return list(dict.fromkeys(verdict.state for verdict in allowed_verdicts(case)))


def _why(case: Case, state: State) -> str:
    """The rule that gives a right answer, and the other answers that would have been right."""
    rule = next(rule for rule in RULES if rule.state is state and rule.applies(case))
    lines = [f"`{state}`: {_(rule.when)}"]
    if others := [other for other in _allowed(case) if other is not state]:
        lines.append(_("More than one gate fails, so `{others}` is right too.", others=" | ".join(others)))
    return "\n".join(lines)
