"""answers.md, as editors and keyboards leave it."""

import textwrap
import unicodedata

import pytest

from labkit.project08 import writing


@pytest.mark.parametrize("language", ["en", "fa"])
@pytest.mark.parametrize(
    "saved",
    [
        "## {}\n\n".format,
        "**{}** ".format,
        lambda question: f"{question.upper()}\n",
        lambda question: textwrap.fill(question, 20) + "\n",
        lambda question: unicodedata.normalize("NFD", question) + "\n",
        lambda question: question.replace(" ", "\u00a0").replace("\u200c", " ").replace("ی", "\u064a") + "\n",
    ],
)
def test_each_answer_stays_with_its_question(language, saved):
    answers = {question.id: f"- About {question.id}, in short." for question in writing.questions()}
    text = "".join(f"{saved(each.text[language])}{answers[each.id]}\n\n" for each in writing.questions())
    assert writing.answers_in(f"# My answers\n\n{text}") == answers
