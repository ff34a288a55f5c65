"""The checkers that assessment/exercises/ names. A checker returns for a right answer, or raises `Wrong`."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from labkit.i18n import _


class Wrong(Exception):
    """Why an answer is wrong, the misconceptions that explain it, and the lesson's section to reread."""

    def __init__(self, message: str, *misconceptions: str | None, section: int | None = None) -> None:
        self.message, self.section = message, section
        self.misconceptions = tuple(filter(None, misconceptions))


def expect(condition: object, message: str) -> None:
    if not condition:
        raise Wrong(message)


def function(answer: object) -> Callable[..., Any]:
    """The student's function. What it raises, when called through this, is reported as theirs."""
    if not callable(answer):
        raise Wrong(_("Pass the function itself, without calling it."))

    @wraps(answer)
    def students_code(*arguments: object, **named: object) -> Any:
        return answer(*arguments, **named)

    return students_code
