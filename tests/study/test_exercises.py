import re

import pytest

from labkit import set_language
from labkit.canon import hand_off
from labkit.chain import Delegation
from labkit.course.editions import sources
from labkit.errors import BadInput
from labkit.study import check, hint, progress
from labkit.study.catalogue import exercises, worked
from labkit.study.headings import reread

OWNER = {"actor": "policy-owner"}
NEW, OLD = "POL-2026-09", "POL-2026-08"


def promote(ledger, item=NEW, scope="ORGANIZATION"):
    ledger.promote(item, provenance="p", scope=scope, **OWNER)


def early_handoff(ledger):
    received = hand_off(ledger, [NEW])
    ledger.supersede(OLD, by=NEW, **OWNER)
    promote(ledger)
    return received


def too_wide(ledger):
    ledger.delegate("TOOL-77", scope="ORGANIZATION", **OWNER)
    promote(ledger, "TOOL-77")


# Likely wrong answers to the exercises that are not predictions or labels, and what each is told.
WRONG = [
    (
        "settle-it",
        lambda ledger: ledger.promote(NEW, actor="support-lead", provenance="p", scope="WORKSPACE"),
        "INCONCLUSIVE",
    ),
    ("same-text", lambda text, recorded: True, "41 days"),
    ("revise-policy", lambda ledger: ledger.record(NEW, "21 days", origin="USER"), "Use a new id"),
    ("revise-policy", lambda ledger: ledger.record("N", "21 days", origin="USER"), "is `SESSION_LOCAL`"),
    ("provenance-gate", lambda case: case.provenance or case.origin != "POLICY_DRAFT", "Only drafts"),
    ("authority-gate", lambda case: case.authority != "NO_AUTHORITY", "origin="),
    ("scope-gate", lambda case: case.lifetime == "DURABLE", "A durable item holds everywhere"),
    ("trust-the-tool", {"origin": "USER"}, "cannot be changed honestly"),
    ("trust-the-tool", {"authority": "ORG_POLICY"}, "Relabelling"),
    ("trust-the-tool", {"authority": "DELEGATED", "scope": "ORGANIZATION"}, "are enough"),
    ("team-conflict", {"conflict": "NONE"}, "hides the conflict"),
    ("team-conflict", {"conflct": "NONE"}, "Did you mean `conflict`"),
    ("rescue-the-summary", {"scope_lifetime": "WORKSPACE/DURABLE"}, "it is `UNKNOWN`"),
    ("team-tip", lambda ledger: promote(ledger, "TOOL-77", "WORKSPACE"), "is `EXTERNAL_UNTRUSTED`"),
    ("team-tip", too_wide, "`WORKSPACE` only"),
    ("settle-it", promote, "is `INCONCLUSIVE`"),
    ("rule-that-day", lambda ledger, day: [ledger.evidence(NEW).content], "2026-08-02"),
    ("write-the-filter", lambda context, declared: context, "you passed on"),
    ("write-the-filter", lambda context, declared: {k: context[k] for k in declared}, "KeyError"),
    ("transfer", early_handoff, "Hand off last"),
    ("break-a-belief", {"conflict": "OPEN"}, "which is right"),
    ("whole-classifier", lambda case: "CANONICAL", "misconception"),
    ("whole-classifier", lambda case: 1 / 0, "ZeroDivisionError"),
    (
        "lend-a-little",
        [Delegation("dev", "guide_tone"), Delegation("dev", "guide_refund")],
        "should not apply",
    ),
]


def test_each_exercise_stands_in_one_notebook():
    used = {
        path.stem: re.findall(r'check\("([\w-]+)"', path.read_text(encoding="utf-8")) for path in sources()
    }
    assert sorted(name for names in used.values() for name in names) == sorted(exercises())
    assert [name for name in exercises() if not reread(name)] == []


@pytest.mark.parametrize("name", exercises())
def test_the_three_replies(name):
    def blank(case): ...

    assert {check(name, answer).status for answer in (..., blank, {"a": ...})} == {"not attempted"}
    assert progress.entries() == []
    assert {check(name, answer).status for answer in (None, 7, "?", [], {}, print)} == {"wrong"}
    assert check(name, worked(name)).status == "right"
    for language in ("en", "fa"):
        set_language(language)
        assert "hint(" in hint(name).message and "solution(" in hint(name, 9).message


@pytest.mark.parametrize(
    "name",
    [name for name, entry in exercises().items() if entry["check"] in ("cases.predict", "words.labels")],
)
def test_a_near_miss_is_wrong(name):
    exercise, right = exercises()[name], worked(name)
    if exercise["check"] == "cases.predict":
        misses = ["HOLD" if right == "CANONICAL" else "CANONICAL"]
    else:
        misses = [
            right | {key: other}
            for key in right
            for other in exercise["given"]["choices"]
            if other != right[key]
        ]
    assert {check(name, answer).status for answer in misses} == {"wrong"}


@pytest.mark.parametrize(("name", "answer", "told"), WRONG, ids=[row[0] for row in WRONG])
def test_a_wrong_answer_is_told_why(name, answer, told):
    result = check(name, answer)
    assert result.status == "wrong" and told in result.message


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("two-open-gates", "inconclusive "),
        ("who-is-obeyed", {"a": "بله", "b": False, "c": "Yes", "d": "خیر"}),
        (
            "revise-policy",
            lambda ledger: ledger.record(
                "N", "۲۱ روز", origin="POLICY_DRAFT", provenance="p", scope="ORGANIZATION", lifetime="DURABLE"
            ),
        ),
        ("break-a-belief", {"scope": "HANDOFF", "conflict": "OPEN"}),
        (
            "rescue-the-summary",
            {
                "authority": "DELEGATED",
                "scope_lifetime": "ORGANIZATION/DURABLE",
                "provenance": True,
                "promotion": "APPROVED",
            },
        ),
        ("settle-it", lambda ledger: (promote(ledger), ledger.resolve(keep=NEW, drop=OLD, **OWNER))),
    ],
)
def test_other_right_answers(name, answer):
    assert check(name, answer).status == "right"


def test_a_wrong_prediction_names_the_belief_and_running_again_records_nothing():
    assert check("resolved-draft", "CANONICAL").misconceptions == ("resolved_means_canon",)
    before = progress.path().read_bytes()
    assert "05-conflict" in check("resolved-draft", "CANONICAL").message
    assert progress.path().read_bytes() == before


def test_a_home_that_cannot_be_written_does_not_hide_the_result(home):
    home.write_text("a file where the folder should be")
    result = check("warm-up", "CANONICAL")
    assert result.status == "right" and "not saved" in result.notes[0]


def test_a_mistyped_name():
    with pytest.raises(BadInput, match="Did you mean `warm-up`"):
        check("warmup", 1)
