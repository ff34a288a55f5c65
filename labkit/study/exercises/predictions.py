"""Predictions that are answered with one of two words."""

from collections.abc import Mapping

from labkit.canon.cases import Word, YesNo
from labkit.i18n import _, pick
from labkit.study.exercises import Wrong, expect
from labkit.study.exercises.calls import with_keys

Reasons = Mapping[str, Mapping[str, str]]  # by key, then by language


def yes_or_no(answer: object, yes: list[str], reasons: Reasons) -> None:
    """`answer` says yes to just these keys."""
    choices(answer, YesNo, {key: "YES" if key in yes else "NO" for key in reasons}, reasons)


def choices(answer: object, words: type[Word], right: Mapping[str, str], reasons: Reasons) -> None:
    """`answer` has the right one of `words` for each key. A miss is told its reason."""
    given = with_keys(answer, right)
    expect(... not in given.values(), _("One `...` is still there."))
    if missed := [key for key in right if words.read(given[key]) != right[key]]:
        count = _("Right so far: {right} of {all}.", right=len(right) - len(missed), all=len(right))
        raise Wrong(f"{count} {pick(reasons[missed[0]])}")
