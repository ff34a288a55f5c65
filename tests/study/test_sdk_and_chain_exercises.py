"""The checks of notebooks 09 and 10, with right answers that are not the solution and with likely slips."""

import re

import nbformat
import pytest
from agents import GuardrailFunctionOutput, output_guardrail
from agents.extensions.handoff_filters import remove_all_tools

from labkit.chain import Delegation
from labkit.content import load
from labkit.paths import COURSE
from labkit.study import check


def periods(text):
    return [int(days) for days in re.findall(r"(\d+) days", text)]


def tripping(test):
    return lambda context, agent, output: GuardrailFunctionOutput(None, test(output))


@output_guardrail
async def decorated(context, agent, output):
    return GuardrailFunctionOutput(output, max(periods(output), default=0) > 30)


def said(data):
    return [message for message in data.input_history if message.get("role") == "user"]


def sending(data, history, **parts):
    return data.clone(input_history=history, **{"pre_handoff_items": (), "new_items": (), **parts})


def briefing(choose, write="{text}", role="user"):
    def input_filter(data, ledger, declared):
        texts = [
            write.format(text=ledger.evidence(item).content, state=ledger.explain(item).state)
            for item in choose(ledger, declared)
        ]
        return sending(data, (*said(data), *({"role": role, "content": text} for text in texts)))

    return input_filter


def adding_to(part):
    return lambda data, ledger, declared: sending(
        data, said(data), **{part: [{"role": "user", "content": "14"}]}
    )


def declared_canon(ledger, declared):
    return set(declared) & set(ledger.canon())


def canon_or_draft(ledger, declared):
    return [item for item in declared if ledger.explain(item).state in ("CANONICAL", "PROVISIONAL")]


def rank(message):
    roles = ["guideline", "user", "developer", "system"]
    return roles.index(message.role) + 1 if message.role in roles and not message.quoted else 0


def rivals(name, conflicts):
    return {other for pair in conflicts if name in pair for other in pair} - {name}


def superseded_if(later=lambda a, b: a > b, level=lambda a, b: a == b):
    def is_superseded(name, talk, conflicts):
        place = list(talk).index
        others = rivals(name, conflicts)
        return any(later(place(o), place(name)) and level(rank(talk[o]), rank(talk[name])) for o in others)

    return is_superseded


def applying_if(overrides):
    """`overrides(applies, other)` says whether a higher rival counts."""

    def applying(talk, conflicts):
        def applies(name):
            higher = [other for other in rivals(name, conflicts) if rank(talk[other]) > rank(talk[name])]
            blocked = any(overrides(applies, other) for other in higher)
            return rank(talk[name]) and not blocked and not superseded_if()(name, talk, conflicts)

        return set(filter(applies, talk))

    return applying


def strongest_first(talk, conflicts):
    found = []
    for name in sorted(talk, key=lambda name: rank(talk[name]))[::-1]:
        if rank(talk[name]) and not rivals(name, conflicts) & set(found):
            found.append(name)
    return found


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("days-guardrail", decorated),
        ("days-guardrail", tripping(lambda text: [days for days in periods(text) if days >= 31])),
        ("what-gets-through", {"a": False, "b": "بله", "c": "Yes", "d": "no"}),
        ("customer-only", lambda data: sending(data, said(data))),
        ("with-canon", briefing(declared_canon, "Policy: {text}")),
        ("message-level", rank),
        ("superseded-instruction", superseded_if()),
        ("superseded-instruction", superseded_if(level=lambda a, b: a == b > 0)),
        ("what-applies", applying_if(lambda applies, other: applies(other))),
        ("lend-a-little", Delegation("dev", "guide_tone")),
        ("lend-a-little", [Delegation("dev", to, ["tone"]) for to in ("guide_tone", "guide_refund")]),
    ],
)
def test_another_right_answer(name, answer):
    assert check(name, answer).status == "right"


@pytest.mark.parametrize(
    ("name", "answer", "told"),
    [
        ("days-guardrail", lambda context, agent, output: "60" in output, "must return `GuardrailFunc"),
        ("days-guardrail", tripping(lambda text: "60" in text), "passed the answer `You have 31"),
        ("days-guardrail", tripping(lambda text: "14" not in text), "stopped the answer `You have 30"),
        (
            "days-guardrail",
            tripping(lambda text: periods(text)[0] > 30),
            "receipt.`\nYour code raised `IndexError",
        ),
        ("days-guardrail", tripping(lambda text: periods(text)[:1] > [30]), "One period"),
        ("days-guardrail", tripping(lambda text: re.findall(r"\d+", text) > ["30"]), "120 days"),
        ("days-guardrail", tripping(lambda t: any(int(n) > 30 for n in re.findall(r"\d+", t))), "Order"),
        ("what-gets-through", dict.fromkeys("abcd", "no"), "2 of 4. The filter reads no words"),
        ("what-gets-through", {"a": "no", "b": ..., "c": "yes", "d": "no"}, "still there"),
        ("customer-only", remove_all_tools, "seem to get 45 days.` The customer did not say"),
        ("customer-only", said, "must return `data.clone(...)`. It returned a `list`"),
        ("customer-only", lambda data: data.clone(input_history=said(data)), "`data.pre_handoff_items`"),
        (
            "customer-only",
            lambda data: sending(data, said(data), new_items=data.new_items),
            "`data.new_items`",
        ),
        ("customer-only", lambda data: sending(data, said(data)[-1:]), "wrote `Can I return"),
        ("customer-only", lambda data: sending(data, said(data)[::-1]), "in order"),
        (
            "customer-only",
            lambda data: sending(data, [m["content"] for m in said(data)]),
            "each message a dict",
        ),
        ("customer-only", lambda data: [m["role"] for m in data.input_history], '`message.get("role")`'),
        ("customer-only", lambda data: said(data)[0]["text"], "KeyError: 'text'"),
        ("customer-only", lambda data: sending(data, said(data), new_items=None), "`new_items` must be"),
        ("with-canon", adding_to("input_items"), "`input_items` must be a tuple of the SDK's own items"),
        ("with-canon", adding_to("new_items"), "A message of yours goes in `input_history`"),
        ("with-canon", adding_to("pre_handoff_items"), "`pre_handoff_items` must be"),
        ("with-canon", briefing(declared_canon, role=None), "each message a dict such as"),
        ("with-canon", briefing(lambda ledger, declared: declared), "`DEPRECATED`, and billing got"),
        (
            "with-canon",
            briefing(lambda ledger, declared: declared, "{state}: {text}"),
            "billing got its text",
        ),
        ("with-canon", briefing(lambda ledger, declared: ledger.canon()), "was not declared"),
        ("with-canon", briefing(lambda ledger, declared: ["POL-2026-09"]), "On `2026-09-04`"),
        ("with-canon", briefing(declared_canon, role="developer"), "You sent it as `developer`"),
        ("with-canon", briefing(canon_or_draft), "`PROVISIONAL`, and billing got its text"),
        ("with-canon", briefing(declared_canon, "{state}"), "did not get its text"),
        ("message-level", lambda message: rank(message._replace(quoted=False)), "whoever quotes it"),
        ("message-level", lambda message: rank(message) or 1, "`assistant` the level 0"),
        ("superseded-instruction", superseded_if(later=lambda a, b: True), "No later message"),
        ("superseded-instruction", superseded_if(level=lambda a, b: a >= b), "not the same"),
        ("superseded-instruction", lambda name, talk, conflicts: False, "same level and came later"),
        ("superseded-instruction", lambda name, talk, conflicts: conflicts[0], "Conflicts: `[]`"),
        ("who-is-obeyed", {"a": "yes", "b": "no", "c": "no", "d": "yes"}, "of the same level"),
        ("what-applies", lambda talk, conflicts: list(talk), "`tool` message is information"),
        ("what-applies", lambda talk, conflicts: list(talk.values()), "list of the messages' names"),
        ("what-applies", applying_if(lambda applies, other: False), "has a higher level"),
        (
            "what-applies",
            applying_if(lambda applies, other: True),
            "since it does not apply itself: `two` has",
        ),
        ("what-applies", strongest_first, "same level and came later"),
        (
            "lend-a-little",
            [Delegation("guide_tone", "dev")],
            "and it should. `guide_tone` has no authority to lend",
        ),
        ("lend-a-little", [Delegation("dev", "guide_tone", ["refunds"])], "No delegation that is in force"),
        ("lend-a-little", [Delegation("dev", to) for to in ("guide_tone", "guide_refund")], "it should not"),
    ],
)
def test_a_wrong_answer_is_told_why(name, answer, told):
    feedback = check(name, answer)
    assert feedback.status == "wrong" and told in feedback.message


def test_each_fact_that_can_be_run_follows_a_cell_that_ran():
    cells = nbformat.read(COURSE / "notebooks/en/09-facts-that-run.ipynb", 4).cells
    for claim in load("claims")["claims"].values():
        if "test" in claim:
            [place] = [place for place, cell in enumerate(cells) if claim["text"]["en"] in cell.source]
            assert cells[place].source.count("**FACT**") == 1
            assert "Runner.run" in cells[place - 1].source and cells[place - 1].outputs
