"""What holds for every exercise of the course, and the checks of predictions and labels."""

import re

import pytest

from labkit import set_language, study
from labkit.canon import State
from labkit.chain import Delegation
from labkit.course.editions import sources
from labkit.errors import BadInput
from labkit.study import hint, progress
from labkit.study.catalogue import exercise, exercises, worked
from labkit.study.headings import reread


def check(name, answer):
    """As from a notebook of its own, since a check may bind a worked solution there."""
    return eval("check(name, answer)", {"check": study.check, "name": name, "answer": answer})


def checked_by(checker):
    return [name for name in exercises() if exercise(name).check == checker]


def test_each_exercise_stands_in_one_notebook():
    text = "".join(path.read_text(encoding="utf-8") for path in sources())
    assert sorted(re.findall(r'check\(\s*"([\w-]+)"', text)) == sorted(exercises())
    assert [name for name in exercises() if not reread(name)] == []


def test_two_exercises_in_three_are_written():
    picked = [name for name in exercises() if re.match(r'answer = ["{]', exercise(name).solution.strip())]
    assert 0 < 3 * len(picked) <= len(exercises())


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


@pytest.mark.parametrize("name", checked_by("cases.predict"))
def test_every_wrong_state_is_told_why(name):
    results = {state: check(name, state.lower()) for state in State}
    assert results[worked(name)].status == "right"
    for state, result in results.items():
        assert result.status == "right" or f"`{state}` " in result.message
        assert result.status == "right" or "What counts" in result.message


def test_one_wrong_label_is_wrong():
    right, other = worked("fact-or-design"), {"FACT": "DESIGN", "DESIGN": "FACT"}
    assert {check("fact-or-design", right | {key: other[right[key]]}).status for key in right} == {"wrong"}


@pytest.mark.parametrize(
    ("name", "belief"),
    [
        ("edited-copy", "provenance_optional"),
        ("retrieved-page", "label_is_authority"),
        ("resolved-draft", "resolved_means_canon"),
        ("filtered-draft", "filter_proves_canon"),
    ],
)
def test_only_the_answer_that_a_belief_gives_names_it(name, belief):
    named = {state: check(name, state).misconceptions for state in State}
    assert {state: beliefs for state, beliefs in named.items() if beliefs} == {"CANONICAL": (belief,)}


@pytest.mark.parametrize(
    ("name", "answer", "told"),
    [
        ("break-a-belief", {"conflict": "OPEN"}, "says `INCONCLUSIVE`, and so do the rules"),
        ("break-a-belief", {"conflct": "OPEN"}, "Did you mean `conflict`"),
        ("lend-a-little", [Delegation("dev", "guide_tone"), Delegation("dev", "guide_refund")], "should not"),
    ],
)
def test_a_wrong_answer_is_told_why(name, answer, told):
    result = check(name, answer)
    assert result.status == "wrong" and told in result.message


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("who-is-obeyed", {"a": "بله", "b": False, "c": "Yes", "d": "خیر"}),
        ("break-a-belief", {"scope": "HANDOFF", "conflict": "OPEN"}),
    ],
)
def test_other_right_answers(name, answer):
    assert check(name, answer).status == "right"


def test_running_again_records_nothing():
    check("resolved-draft", "CANONICAL")
    before = progress.path().read_bytes()
    check("resolved-draft", "CANONICAL")
    assert progress.path().read_bytes() == before


def test_a_home_that_cannot_be_written_does_not_hide_the_result(home):
    home.write_text("a file where the folder should be")
    result = check("warm-up", "CANONICAL")
    assert result.status == "right" and "not saved" in result.notes[0]


def test_a_mistyped_name():
    with pytest.raises(BadInput, match="Did you mean `warm-up`"):
        check("warmup", 1)
