"""Notebook 01's exercises: a prompt, its orders, labels on its statements, and withholding them."""

from collections import Counter
from collections.abc import Iterable
from itertools import permutations, zip_longest

from labkit.canon.cases import Word
from labkit.canon.rules import State
from labkit.i18n import _
from labkit.model.shop import support_prompt
from labkit.study.exercises import Wrong, expect, function
from labkit.study.exercises.calls import as_a
from labkit.study.exercises.predictions import Reasons, choices

# None of these is the shop's, so that an answer cannot be copied from the page.
_INSTRUCTION, _QUESTION = "Be brief.", "When do you open?"
_TEXTS = ["We open at 9.", "We close at 5.", "Fridays are off."]


def prompt(answer: object) -> None:
    """`answer(instruction, texts, question)` is the support agent's prompt."""
    for texts in (_TEXTS[:2], _TEXTS[::-1], []):
        given = as_a(str, function(answer)(_INSTRUCTION, list(texts), _QUESTION))
        lines = zip_longest(given.split("\n"), support_prompt(texts, _QUESTION, _INSTRUCTION).split("\n"))
        for number, (line, right) in enumerate(lines, 1):
            message = _(
                "With the texts `{texts}`, line {number} of your prompt is {line}. It should be {right}."
            )
            told = message.format(texts=texts, number=number, line=_line(line), right=_line(right))
            expect(line == right, told)


def _line(line: str | None) -> str:
    return _("absent") if line is None else f"`{line!r}`"


def orders(answer: object) -> None:
    """`answer(instruction, texts, question)` has one prompt for each order of the texts."""
    for texts in (_TEXTS, _TEXTS[:1]):
        given = Counter(_strings(function(answer)(_INSTRUCTION, list(texts), _QUESTION)))
        right = Counter(support_prompt(order, _QUESTION, _INSTRUCTION) for order in permutations(texts))
        for stray in given.keys() - right.keys():
            message = _(
                "With the texts `{texts}` you gave `{prompt}`, which is not their prompt in any order."
            )
            raise Wrong(message.format(texts=texts, prompt=repr(stray)))
        message = _(
            "The texts `{texts}` have {orders} orders. Your prompts: {given}. Distinct ones: {different}."
        )
        counts = {"orders": len(right), "given": given.total(), "different": len(given)}
        expect(given == right, message.format(texts=texts, **counts))


def labelled(answer: object) -> None:
    """`answer(items)` has each text behind its state."""
    states = [State.HOLD, State.CANONICAL, State.DEPRECATED]
    given = _strings(function(answer)(_items(states)))
    right = [f"[{state}] {text}" for state, text in zip(states, _TEXTS, strict=True)]
    for number, (line, wanted) in enumerate(zip_longest(given, right), 1):
        message = _(
            "For items in the states `{states}`, text {number} of your list is {line}. It should be {right}."
        )
        told = message.format(states=", ".join(states), number=number, line=_line(line), right=_line(wanted))
        expect(line == wanted, told)


def withheld(answer: object) -> None:
    """`answer(items)` has the texts of the canon items, and no others."""
    for other in State:
        states = [State.CANONICAL, other, State.CANONICAL]
        given = _strings(function(answer)(_items(states)))
        right = [text for state, text in zip(states, _TEXTS, strict=True) if state is State.CANONICAL]
        if other is not State.CANONICAL and any(_TEXTS[1] in text for text in given):
            message = _(
                "You passed on the text of a `{state}` item. Once the model has read it, it can repeat it."
            )
            raise Wrong(message.format(state=other))
        message = _("For items in the states `{states}` you gave `{given}`. The canon texts are `{right}`.")
        expect(
            sorted(given) == sorted(right), message.format(states=", ".join(states), given=given, right=right)
        )
    nothing = _strings(function(answer)(_items([State.PROVISIONAL] * 3)))
    expect(not nothing, _("When no item is canon, the list is empty: a best guess is not canon."))


class _ClaimKind(Word):
    FACT = "FACT"
    DESIGN = "DESIGN"


def claims(answer: object, right: dict[str, str], because: Reasons) -> None:
    """`answer` calls each claim FACT or DESIGN."""
    choices(answer, _ClaimKind, right, because)


def _items(states: list[State]) -> list[dict[str, str]]:
    return [
        {"id": f"ITEM-{number}", "text": text, "state": str(state)}
        for number, (state, text) in enumerate(zip(states, _TEXTS, strict=True), 1)
    ]


def _strings(given: object) -> list[str]:
    if isinstance(given, Iterable) and not isinstance(given, str):
        given = list(given)
        if all(isinstance(text, str) for text in given):
            return given
    raise Wrong(_("Return a list of strings. Yours returned `{value}`.", value=repr(given)[:200]))
