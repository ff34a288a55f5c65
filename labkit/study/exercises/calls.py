"""One call of a student's function, and the sentences for a result that is not the right one."""

import io
from collections.abc import Collection
from contextlib import redirect_stdout
from typing import Any

from labkit.i18n import _
from labkit.study.exercises import Wrong, expect, function
from labkit.study.student_code import failure


def ask(answer: object, about: str, *arguments: object, refusal: bool = False) -> Any:
    """What the student's function returns. With `refusal`, a ValueError that it raises is returned too."""
    call = function(answer)
    try:
        with redirect_stdout(io.StringIO()):  # a `print` left in for debugging would run thousands of times
            return call(*arguments)
    except Exception as error:
        if refusal and isinstance(error, ValueError):
            return error
        files = [answer.__code__.co_filename] if hasattr(answer, "__code__") else []
        raise Wrong(f"{about}\n{failure(error, files)}") from None


def differs(given: object, right: object) -> str:
    """The sentence that sets what the student's function returned beside what it should have."""
    if given is None:
        return _("Your function returned nothing. Is a `return` missing?")
    return _("You returned `{given}`. It should be `{right}`.", given=repr(given), right=repr(right))


def expect_equal(given: object, right: object, about: str, why: str = "") -> None:
    """Wrong unless the student's function returned `right` for the input that `about` describes."""
    expect(given == right, f"{about}\n{differs(given, right)}\n{why}".strip())


def as_a(kind: type, given: object, about: str = "") -> Any:
    """What the student's function returned, which must be a `kind`."""
    if not isinstance(given, kind):
        raise Wrong(f"{about}\n{not_a(given, kind.__name__)}".strip())
    return given


def not_a(given: object, kind: str) -> str:
    if given is None:
        return differs(None, kind)
    return _("You returned a `{given}`. Return a `{kind}`.", given=type(given).__name__, kind=kind)


def with_keys(given: object, keys: Collection[str], only: bool = True) -> dict[str, Any]:
    """An answer that must be a dict with these keys, and with no others if `only`."""
    if not isinstance(given, dict) or not (given.keys() == set(keys) if only else given.keys() >= set(keys)):
        raise Wrong(_("Give a dict with these keys: `{keys}`.", keys=", ".join(keys)))
    return given
