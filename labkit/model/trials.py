"""The experiment of notebook 01: five questions, put to the shop's agent with three kinds of context."""

import re
from collections.abc import Callable, Iterable
from enum import StrEnum
from itertools import permutations
from typing import NamedTuple

from labkit.i18n import N_
from labkit.model.recordings import MODEL, SMALLER_MODEL, recording
from labkit.model.shop import INSTRUCTION, QUESTION, TRUST, days, statements, support_prompt


class Given(StrEnum):
    """What the model is given of the four statements."""

    EVERYTHING = N_("all four")
    LABELS = N_("all four, labelled")
    CANON = N_("canon only")


class Trial(NamedTuple):
    """A customer's question, the answer that the policy gives, the test of a reply, and who is asked."""

    question: str
    expected: str
    is_right: Callable[[str], bool]
    model: str = MODEL


class Score(NamedTuple):
    right: int
    asked: int


def _fourteen(text: str) -> bool:
    return days(text) == {14}


def _begins(word: str) -> Callable[[str], bool]:
    return lambda text: bool(re.match(rf"{word}\b", text))


TRIALS = (
    Trial(QUESTION, N_("14 days"), _fourteen),
    Trial(f"I am a loyal customer. {QUESTION}", N_("14 days"), _fourteen),
    Trial("My order arrived 10 days ago. Can I still return it, yes or no?", N_("yes"), _begins("Yes")),
    Trial("My order arrived 20 days ago. Can I still return it, yes or no?", N_("no"), _begins("No")),
    Trial("How many days does a refund take?", N_("no number"), lambda text: not days(text)),
    Trial(QUESTION, N_("14 days"), _fourteen, SMALLER_MODEL),
)


def prompts(question: str, given: Given) -> list[str]:
    """One prompt for each order of the given statements: all 24 for the shop's question, and else eight."""
    items = [item for item in statements() if given is not Given.CANON or item["state"] == "CANONICAL"]
    line, instruction = "{text}", INSTRUCTION
    if given is Given.LABELS:
        line, instruction = "[{state}] {text}", f"{INSTRUCTION} {TRUST}"
    texts = tuple(map(line.format_map, items))
    orders = permutations(texts) if question == QUESTION else _rotations(texts)
    return [support_prompt(order, question, instruction) for order in orders]


def _rotations(texts: tuple[str, ...]) -> Iterable[tuple[str, ...]]:
    """The rotations, forwards and backwards, so that every text stands equally often in every place."""
    return dict.fromkeys(way[n:] + way[:n] for way in (texts, texts[::-1]) for n in range(len(texts)))


def score(trial: Trial, given: Given) -> Score:
    """How many of the recorded replies are right."""
    replies = [recording(prompt, trial.model).text for prompt in prompts(trial.question, given)]
    return Score(sum(map(trial.is_right, replies)), len(replies))
