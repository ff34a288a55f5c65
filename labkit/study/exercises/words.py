"""Answers that are words from a fixed set."""

from labkit.errors import not_one_of
from labkit.i18n import _
from labkit.study.exercises import Wrong, expect
from labkit.text import fold


def labels(answer: object, choices: list[str], right: dict[str, str]) -> None:
    """A label for each key."""
    if not isinstance(answer, dict) or answer.keys() != right.keys():
        raise Wrong(_("Give a dict with these keys: `{keys}`.", keys=", ".join(right)))
    for key, label in answer.items():
        expect(label is not ..., _("`{key}` has no answer yet.", key=key))
    for label in answer.values():
        expect(fold(str(label)) in map(fold, choices), not_one_of(label, choices))
    mistaken = [key for key, label in answer.items() if fold(str(label)) != fold(right[key])]
    expect(not mistaken, _("Think again about `{keys}`.", keys=", ".join(mistaken)))
