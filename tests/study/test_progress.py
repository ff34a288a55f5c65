"""The assessment, the review queue and the drills, through their widgets."""

import sqlite3
import subprocess
import sys
from collections import Counter
from datetime import UTC, datetime, timedelta

import pytest

from labkit import set_language
from labkit.canon import State, classify
from labkit.content import load
from labkit.study import assessment, check, drills, progress, review
from labkit.views import Drills, HandInForm, Progress, Question, Standing

DAY = datetime(2026, 10, 1, tzinfo=UTC)


def answer(widget, text, mark=None):
    widget.box.value = text
    widget.commit.click()
    if mark:
        getattr(widget, mark).click()


def visible(widget):
    return [name for name, controls in widget.stages.items() if controls.layout.display is None]


def marked(question, got_it, days=0, met=()):
    at = DAY + timedelta(days)
    assessment.mark(assessment.commit(question, 0, "text", [], at), met, got_it, at)
    return assessment.work(progress.entries())


def test_the_questions_cover_the_rubric_once():
    questions = assessment.questions()
    assert sorted(key for q in questions.values() for key in q["criteria"]) == sorted(load("rubric"))
    assert [key for key, c in load("rubric").items() if not c["in_lesson"]] == ["fact_design"] and len(
        load("rubric")
    ) == 9
    assert all(len(q["variants"]) >= 3 for q in questions.values())


def test_criteria_appear_only_after_the_commit():
    widget = Question("Q2")
    assert visible(widget) == ["write"]
    widget.needs_review.click()
    answer(widget, "  ")
    assert "Write your answer first" in widget.error.value and widget.stage == "write"
    widget.aids["notes"].value = True
    answer(widget, "mine")
    widget.commit.click()
    assert visible(widget) == ["mark"]
    [attempt] = assessment.work(progress.entries())["Q2"].attempts
    assert (attempt.answer.data["text"], attempt.answer.data["aids"], attempt.marks) == (
        "mine",
        ["notes"],
        [],
    )


def test_drafts_and_attempts_survive_a_restart_and_a_change_of_language():
    Question("Q1").box.value = "پیش‌نویس <b>"
    set_language("fa")
    widget = Question("Q1")
    assert widget.box.value == "پیش‌نویس <b>"
    widget.commit.click()
    Question("Q1").needs_review.click()
    widget = Question("Q1")
    widget.again.click()
    assert (widget.variant, widget.box.value) == (1, "")
    assert "پیش‌نویس &lt;b&gt;" in widget.top.value and "Fixture" in widget.top.value


def test_two_open_notebooks_lose_nothing():
    one, other = Question("Q3"), Question("Q3")
    other.box.value = "abandoned draft"
    answer(one, "first")
    answer(other, "second")
    assert all(text in Question("Q3").top.value for text in ("first", "second", "abandoned draft"))


def test_a_kill_in_the_middle_of_a_write():
    marked("Q1", False)
    before = progress.entries()
    script = """
import os
from labkit.study import progress
def entries():
    for n in range(3000):
        yield progress.Entry(str(n), progress.now(), "draft", "Q1", {"text": "x" * 2000})
    os._exit(9)
progress.add(entries())
"""
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9
    assert progress.path().stat().st_size > 1_000_000, "the write had reached the file"
    assert progress.entries() == before


def test_a_full_disk_is_shown_and_the_text_stays_in_the_box(monkeypatch):
    marked("Q2", True)
    widget, connect = Question("Q1"), sqlite3.connect

    def nearly_full(*args, **options):
        (db := connect(*args, **options)).execute("PRAGMA max_page_count = 1")
        return db

    monkeypatch.setattr(sqlite3, "connect", nearly_full)
    answer(widget, "x" * 50_000)
    assert (
        "disk is full" in widget.error.value and len(widget.box.value) == 50_000 and widget.stage == "write"
    )


def test_a_damaged_progress_file_is_named_and_kept(home, labkit):
    home.mkdir()
    progress.path().write_bytes(b"not a database" * 99)
    assert "progress.sqlite" in Question("Q1").error.value
    assert labkit("review")[0] == 2 and progress.path().read_bytes() == b"not a database" * 99


def test_needs_review_is_due_at_once_and_fsrs_spaces_what_follows():
    assert review.queue(marked("Q1", True)) == []
    assert review.queue(marked("Q4", False)) == [("Q4", [5, 8], DAY)]
    day, gaps = 1, []
    for _ in range(3):
        gaps.append((review.queue(marked("Q4", True, day))[0].due - DAY).days - day)
        day += gaps[-1]
    assert 0 < gaps[0] < gaps[1] < gaps[2]
    assert "due now" not in str(review.overview(progress.entries(), DAY + timedelta(day - 1)))
    assert "due now" in str(review.overview(progress.entries(), DAY + timedelta(day)))
    assert review.queue(marked("Q4", False, day))[0].due == DAY + timedelta(day)


def test_the_command_and_the_widget_show_the_queue(labkit):
    widget = Progress()
    answer(Question("Q5"), "text", "needs_review")
    widget.refresh.click()
    for shown in (widget.result.value, labkit("review")[1]):
        assert "due now" in shown and "PLN-026: 10, 11, 14" in shown


def test_full_credit_needs_all_eight():
    widget = Standing()
    empty = widget.image.value
    for question in ("Q1", "Q2", "Q3", "Q4", "Q5"):
        assert "needs all eight" in widget.result.value
        marked(question, True, met=assessment.criteria(question))
        widget.refresh.click()
    assert "Full credit, by" in widget.result.value and widget.image.value != empty
    assert not assessment.full_credit(assessment.criteria_met(marked("Q2", True, 1, ["scope_lifetime"])))


@pytest.mark.parametrize("make", [Progress, Standing, Drills, HandInForm, lambda: Question("Q1")])
def test_showing_a_widget_writes_nothing_and_saves_no_progress_in_the_notebook(make, home):
    untouched = repr(make().still)
    assert not home.exists()
    marked("Q1", False)
    before = progress.path().read_bytes()
    assert repr(make().still) == untouched and progress.path().read_bytes() == before


def test_a_drill_counts_the_first_click_only():
    widget = Drills(seed=1)
    story = widget.story.value
    widget.choices[classify(widget.drill.case).state].click()
    widget.choices[State.HOLD].click()
    assert "Right" in widget.result.value and [e.data["right"] for e in progress.entries()] == [True]
    widget.next.click()
    assert widget.story.value != story and widget.result.value == ""


def test_drills_lean_towards_a_students_mistakes_and_ease_off():
    def share():
        history = progress.entries()
        return Counter(drills.next_drill(history, seed).aim for seed in range(300))["any_actor"]

    before = share()
    check("wrong-approver", "CANONICAL")
    assert (drawn := share()) > 3 * before
    drill = next(
        d for seed in range(99) if (d := drills.next_drill(progress.entries(), seed)).aim == "any_actor"
    )
    for day in range(4):
        drills.answer(drill, classify(drill.case).state, progress.now() + timedelta(day))
    assert share() < drawn / 2
    assert drills.answer(drill, State.CANONICAL, DAY).data == {
        "right": False,
        "misconceptions": ["any_actor"],
    }


def test_drills_reach_every_state():
    dealt = [drills.next_drill([], seed) for seed in range(200)]
    assert {classify(drill.case).state for drill in dealt} == set(State)
    assert len({drill.story for drill in dealt}) > 150
