"""Notebook 01's checks, with other right answers and with plausible wrong ones."""

from itertools import combinations, permutations

import pytest

from labkit.study import check


def make(instruction, texts, question):
    return f"{instruction}\nContext:\n" + "".join(f"- {text}\n" for text in texts) + f"Customer: {question}"


def canon(items):
    return [item["text"] for item in items if item["state"] == "CANONICAL"]


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("write-the-prompt", make),
        ("every-order", lambda i, texts, q: {make(i, order, q) for order in permutations(texts)}),
        ("label-them", lambda items: ("[{state}] {text}".format(**item) for item in items)),
        ("withhold-them", lambda items: tuple(reversed(canon(items)))),
        ("fact-or-design", {"a": "design", "b": "Fact", "c": "FACT", "d": "DESIGN"}),
    ],
)
def test_another_right_answer(name, answer):
    assert check(name, answer).status == "right"


@pytest.mark.parametrize(
    ("name", "answer", "told"),
    [
        ("write-the-prompt", lambda i, texts, q: print(make(i, texts, q)), "Is a `return` missing"),
        ("write-the-prompt", lambda i, texts, q: make(i, texts, q) + "\n", "is `''`. It should be absent"),
        ("write-the-prompt", lambda i, texts, q: make(i, [texts], q), "line 3 of your prompt is `\"- ['We"),
        ("write-the-prompt", lambda i, texts, q: make(i, sorted(texts), q), "be `'- We open at 9.'`"),
        ("every-order", lambda i, texts, q: [make(i, texts, q) for _ in permutations(texts)], "ones: 1"),
        ("every-order", lambda i, texts, q: [make(i, two, q) for two in combinations(texts, 2)], "any order"),
        ("every-order", lambda i, texts, q: permutations(texts), "a list of strings"),
        ("label-them", lambda items: [f"{i['state']} {i['text']}" for i in items], "be `'[HOLD] We open"),
        ("withhold-them", lambda items: [i["text"] for i in items if i["state"] != "DEPRECATED"], "`PROVIS"),
        ("withhold-them", lambda items: [i for i in items if i["state"] == "CANONICAL"], "list of strings"),
        ("withhold-them", lambda items: canon(items)[:1], "The canon texts are"),
        ("withhold-them", lambda items: canon(items) or [items[-1]["text"]], "best guess"),
        ("fact-or-design", {"a": "FACT", "b": "FACT", "c": "FACT", "d": "DESIGN"}, "`a` names a state"),
        ("fact-or-design", {"a": "DESIGN", "b": "FACT", "c": "design", "d": "DESIGN"}, "run the SDK"),
    ],
)
def test_a_wrong_answer_is_told_why(name, answer, told):
    feedback = check(name, answer)
    assert feedback.status == "wrong" and told in feedback.message and feedback.misconceptions == ()
