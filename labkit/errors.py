"""Errors that are meant for the user, and the exit status of each."""

from collections.abc import Collection, Iterable
from enum import IntEnum
from typing import Self

from labkit.i18n import _, isolate


class Exit(IntEnum):
    DONE = 0
    FAILED = 1
    BAD_INPUT = 2
    WAITING = 3


class LabkitError(Exception):
    """Says what is wrong, where, and what to do. It is shown without a traceback."""

    status = Exit.FAILED

    def __init__(self, cause: str, *places: str) -> None:
        super().__init__(cause, *places)
        self.cause, self.places = cause, places

    def __str__(self) -> str:
        return f"{_(', ').join(self.places)}: {self.cause}" if self.places else self.cause

    def at(self, *places: str) -> Self:
        """The same error, with wider places in front: a file before its row, a row before its column."""
        return type(self)(self.cause, *places, *self.places)

    def _render_traceback_(self) -> list[str]:
        """IPython prints these lines in place of a traceback."""
        return [isolate(line) for line in str(self).splitlines()]


class BadInput(LabkitError, ValueError):
    status = Exit.BAD_INPUT


def not_one_of(value: object, choices: Iterable[str]) -> str:
    """The sentence for a value outside a fixed set, with the likeliest intended one."""
    from difflib import get_close_matches

    known = {choice.casefold(): choice for choice in choices}
    typed = str(value)[:80]
    message = _("`{value}` is not one of `{choices}`.", value=typed, choices=", ".join(known.values()))
    for close in get_close_matches(typed.casefold(), known, n=1):
        message += " " + _("Did you mean `{choice}`?", choice=known[close])
    return message


def one_of(value: str, choices: Collection[str]) -> str:
    if value not in choices:
        raise BadInput(not_one_of(value, choices))
    return value


def given_twice(name: str) -> BadInput:
    return BadInput(_("`{name}` is given twice. Keep one.", name=name))


def other_format(file: object, found: object, known: int) -> BadInput:
    message = _("`{file}` has format {found}, and this labkit reads format {known}. Update labkit.")
    return BadInput(message.format(file=file, found=found, known=known))
