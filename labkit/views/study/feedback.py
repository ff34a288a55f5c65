"""An exercise's feedback, hints and solution."""

from labkit.i18n import _
from labkit.study.checks import Advice, Feedback, Grade
from labkit.views.page import AMBER, BLUE, GREEN, GREY, RED, Page, aside, code, panel, shows


@shows("labkit.study.checks", "Feedback")
def feedback_view(feedback: Feedback) -> Page:
    colour, title = {
        Grade.NOT_ATTEMPTED: (GREY, "○ " + _("Not attempted")),
        Grade.WRONG: (RED, "✗ " + _("Wrong")),
        Grade.RIGHT: (GREEN, "✓ " + _("Right")),
        Grade.SOLVED_BEFORE: (GREEN, "✓ " + _("Solved before")),
        Grade.NOT_CHECKED: (AMBER, "? " + _("Not checked")),
    }[feedback.status]
    return panel(colour, title, feedback.message, *map(aside, feedback.notes))


@shows("labkit.study.checks", "Advice")
def advice_view(advice: Advice) -> Page:
    return panel(BLUE, advice.title, *([code(advice.code)] if advice.code else []), advice.message)
