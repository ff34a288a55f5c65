from collections import Counter

import pytest

from labkit import set_language
from labkit.canon import RULES, State, classify
from labkit.canon.answers import is_right
from labkit.canon.cases import BASELINE
from labkit.canon.rules import is_canon
from labkit.study import drills, progress
from labkit.study.catalogue import exercises
from labkit.study.headings import heading
from labkit.study.misconceptions import MISCONCEPTIONS, behind
from labkit.study.progress import Entry
from labkit.study.reasons import why_not
from labkit.views import Drills


def entry(kind, subject, right, *misconceptions):
    return Entry("", None, kind, subject, {"right": right, "misconceptions": list(misconceptions)})


def sitting(student, length, seed=0):
    """The drills that a student is dealt, and the beliefs that are recorded of them."""
    history, answers, dealt = [], {}, []
    for _ in range(length):
        dealt.append(drill := drills.next_drill(history, seed))
        state = student(drill.case)
        belief = behind(drill.case, state, earlier=answers)
        history.append(entry("drill", drill.aim, is_right(drill.case, state), *filter(None, [belief])))
        answers[drill.case] = state
    return dealt, Counter(key for done in history for key in done.data["misconceptions"])


def never_wrong(case):
    return classify(case).state


STUDENTS = {
    "only signed documents": MISCONCEPTIONS["only_signed_is_canon"].state,
    "no provenance needed": MISCONCEPTIONS["provenance_optional"].state,
    "two states confused": lambda case: (
        State.PROVISIONAL if never_wrong(case) == "UNKNOWN" else never_wrong(case)
    ),
    "the rules' order": lambda case: next(
        (rule.state for rule in RULES[-2::-1] if rule.applies(case)), State.CANONICAL
    ),
}


@pytest.mark.parametrize("student", STUDENTS.values(), ids=STUDENTS)
def test_every_kind_of_mistake_brings_more_stories_of_its_kind(student):
    def traps(for_whom):
        dealt = [drill for seed in range(5) for drill in sitting(for_whom, 60, seed)[0]]
        return sum(not is_right(drill.case, student(drill.case)) for drill in dealt)

    assert traps(student) > 1.5 * traps(never_wrong)


@pytest.mark.parametrize("key", ["only_signed_is_canon", "provenance_optional", "resolved_means_canon"])
def test_a_sitting_records_the_students_belief_and_no_other(key):
    assert set(sitting(MISCONCEPTIONS[key].state, 40)[1]) == {key}


def test_an_exercises_mistake_pulls_and_right_answers_ease_it_off():
    named = [entry("exercise", "one-that-has-gone", False, "any_actor")]
    assert drills.weights(named)["any_actor"] == 7
    assert drills.weights(named + [entry("drill", "any_actor", True)] * 2)["any_actor"] == 2.5
    assert drills.weights([entry("exercise", "one-that-has-gone", False)]) == drills.weights([])


def test_an_unexplained_mistake_pulls_towards_what_its_notebook_teaches():
    notebook = heading(8).notebook
    name = next(name for name in exercises() if heading(name).notebook == notebook)
    weight = drills.weights([entry("exercise", name, False)])
    assert weight["any_actor"] > 1 == weight["filter_optional"]


def test_drills_reach_every_state_and_canon_is_no_rarity():
    dealt = [drills.next_drill([], seed) for seed in range(200)]
    assert {classify(drill.case).state for drill in dealt} == set(State)
    assert 25 < sum(is_canon(drill.case) for drill in dealt) < 70


@pytest.mark.parametrize("language", ["en", "fa"])
def test_a_story_tells_all_that_decides_and_not_in_one_order(language):
    set_language(language)
    dealt = [drills.next_drill([], seed) for seed in range(100)]
    for drill in dealt:
        told = [name for name, value in drill.case._asdict().items() if value != getattr(BASELINE, name)]
        assert all(drill.fact(name) in " ".join(drill.story) for name in told)
    orders = {d.story[1].index(d.fact("promotion")) < d.story[1].index(d.fact("provenance")) for d in dealt}
    assert orders == {True, False}


def test_a_wrong_click_is_told_why_in_the_storys_words_and_counts_once():
    widget = Drills()
    widget.drill = drills.Drill(BASELINE.change(promotion="NO_ACTOR"), "approved_is_enough", 1)
    assert widget.next.disabled
    widget.choices[State.CANONICAL].click()
    widget.choices[State.UNKNOWN].click()
    assert [e.data for e in progress.entries()] == [
        {"right": False, "misconceptions": ["approved_is_enough"]}
    ]
    [shown] = widget.result.outputs
    assert "the approver's name is blank" in shown["data"]["text/plain"]
    assert heading(8).notebook in shown["data"]["text/html"] and not widget.next.disabled


def test_the_streak_is_counted_kept_and_broken():
    widget = Drills(seed=1)
    for done in range(10):
        assert f"{done} of 10" in widget.count.value and not widget.result.outputs
        widget.choices[classify(widget.drill.case).state].click()
        widget.next.click()
    widget = Drills(seed=1)
    assert "ready to go on" in widget.count.value
    widget.choices[next(state for state in State if not is_right(widget.drill.case, state))].click()
    assert "0 of 10" in widget.count.value


def test_an_approval_is_said_not_to_give_authority():
    approved = BASELINE.change(authority="NO_AUTHORITY")
    assert "separate gates" in why_not(approved, State.CANONICAL)
    assert "separate gates" not in why_not(approved.change(promotion="NONE"), State.CANONICAL)
