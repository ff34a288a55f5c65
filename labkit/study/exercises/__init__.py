"""The checkers that assessment/exercises/ names. A checker returns for a right answer, or raises `Wrong`."""

from collections.abc import Callable
from typing import Any

from labkit.i18n import _


class Wrong(Exception):
    def __init__(self, message: str, *misconceptions: str | None, names_a_section: bool = False) -> None:
        self.message, self.names_a_section = message, names_a_section
        self.misconceptions = tuple(filter(None, misconceptions))


def expect(condition: object, message: str) -> None:
    if not condition:
        raise Wrong(message)


def function(answer: object) -> Callable[..., Any]:
    if not callable(answer):
        raise Wrong(_("Pass the function itself, without calling it."))
    return answer
