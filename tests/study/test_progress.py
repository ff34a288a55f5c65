"""The assessment, the review queue and the drills, through their widgets."""

import sqlite3
import subprocess
import sys
from datetime import datetime, timedelta, timezone

import pytest

from labkit import set_language
from labkit.content import load
from labkit.study import assessment, check, progress, review, standing
from labkit.study.drills import GOAL
from labkit.study.owner import Owner, set_owner
from labkit.views import Drills, HandInForm, Progress, Question, Standing

DAY = datetime(2026, 10, 1, 1, tzinfo=timezone(timedelta(hours=3.5)))
TODAY = DAY.date()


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
    assert sum(criterion["in_lesson"] for criterion in load("rubric").values()) == 8
    assert all(len(q["variants"]) >= 3 for q in questions.values())


def test_criteria_appear_only_after_the_commit():
    widget = Question("Q2")
    assert visible(widget) == ["write"]
    widget.needs_review.click()
    answer(widget, "  ")
    assert "Write your answer first" in widget.error.value and widget.stage == "write"
    widget.box.receive({**widget.box.shown, "text": "mine", "aids": ["notes"], "sitting": "s", "edit": 1})
    widget = Question("Q2")  # the tick comes back with the draft
    widget.commit.click()
    widget.commit.click()
    assert visible(widget) == ["mark"]
    [attempt] = assessment.work(progress.entries())["Q2"].attempts
    assert (attempt.answer.data["text"], attempt.answer.data["aids"], attempt.mark) == (
        "mine",
        ["notes"],
        None,
    )
    widget.got_it.click()
    widget.again.click()
    assert widget.box.draft.aids == ()


def test_drafts_and_attempts_survive_a_restart_and_a_change_of_language():
    Question("Q1").box.value = "پیش‌نویس <b>"
    set_language("fa")
    widget = Question("Q1")
    assert widget.box.value == "پیش‌نویس <b>"
    first = widget.variant
    widget.commit.click()
    Question("Q1").needs_review.click()
    widget = Question("Q1")
    widget.again.click()
    assert widget.variant != first and widget.box.value == ""
    assert (
        "پیش‌نویس &lt;b&gt;" in widget.top.value and assessment.wording("Q1", first)[:30] in widget.top.value
    )


@pytest.mark.parametrize("finished", [True, False])
def test_a_stale_tab_commits_nothing_and_loses_nothing(finished):
    Question("Q3").box.value = "a short draft"
    stale, other = Question("Q3"), Question("Q3")
    other.box.value = "the whole answer"
    if finished:
        other.commit.click()
        other.got_it.click()
        stale.box.value = "typed too late"
    stale.commit.click()
    work = assessment.work(progress.entries())["Q3"]
    assert "Another tab" in stale.error.value and len(work.attempts) == finished
    assert work.draft == ("" if finished else "the whole answer")
    assert (
        ("typed too late" in stale.top.value) if finished else stale.box.shown["others"] == ["a short draft"]
    )


def test_first_variants_differ_across_a_class_and_stay_for_one_student():
    def first(student):
        set_owner(Owner(student))
        return Question("Q1").variant

    variants = [first(str(student)) for student in range(12)]
    assert set(variants) == set(range(len(assessment.questions()["Q1"]["variants"])))
    assert [first(str(student)) for student in range(3)] == variants[:3]


def test_order_does_not_follow_a_clock_that_was_set_back():
    marked("Q1", False, days=400)
    works = marked("Q1", True)
    assert works["Q1"].standing == "got it" and review.due(works, TODAY + timedelta(30)) == ["Q1"]
    assert works["Q1"].attempts[-1].answer.at.date() == TODAY
    assert review.due(marked("Q2", False, days=400), TODAY) == ["Q2"]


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
    widget.box.receive({**widget.box.shown, "text": "x" * 20_000, "sitting": "s", "edit": 1})
    widget.commit.click()
    assert (
        "disk is full" in widget.error.value and len(widget.box.value) == 20_000 and widget.stage == "write"
    )


def test_a_damaged_progress_file_is_named_and_kept(home, labkit):
    home.mkdir()
    progress.path().write_bytes(b"not a database" * 99)
    assert "progress.sqlite" in Question("Q1").error.value
    assert labkit("review")[0] == 2 and progress.path().read_bytes() == b"not a database" * 99


def test_needs_review_is_due_at_once_and_fsrs_spaces_what_follows():
    assert review.queue(marked("Q1", True), TODAY) == []
    assert review.queue(marked("Q4", False, 0.9), TODAY) == [("Q4", [5, 8], TODAY)]
    day, gaps = 1, []
    for early in (0.8, 0.6, 0.4):  # on the day shown, and earlier in it each time
        works = marked("Q4", True, day + early)
        gaps.append((review.queue(works, TODAY)[0].due - TODAY).days - day)
        day += gaps[-1]
    assert 0 < gaps[0] < gaps[1] < gaps[2]
    assert [review.due(works, TODAY + timedelta(day - n)) for n in (1, 0)] == [[], ["Q4"]]


def test_the_command_and_the_widgets_show_the_queue(labkit):
    widget = Progress()
    marked("Q5", False, -99)
    marked("Q5", True, -98)
    check("warm-up", "CANONICAL")
    widget.refresh.click()
    for shown in (widget.result.outputs[0]["data"]["text/plain"], labkit("review")[1]):
        assert all(text in shown for text in ("due now", "PLN-026: 10, 11, 14", "✓ warm-up"))
    assert "Due for review" in Question("Q5").top.value


def test_what_is_next(monkeypatch):
    def chapter(name, exercises=(), drills=False):
        return standing.Chapter(name, name, dict.fromkeys(exercises, ""), {}, drills)

    def after(kind, subject, right=True):
        progress.record(kind, subject, DAY, right=right, misconceptions=[])
        following = standing.up_next(progress.entries())
        return following and (following[0].name, following[1])

    course = [chapter("1", "a"), chapter("2", "bc"), chapter("3", drills=True), chapter("4", "d")]
    monkeypatch.setattr(standing, "chapters", lambda: course)
    assert after("exercise", "b", right=False) == ("2", "b")
    assert after("exercise", "b") == ("2", "c")
    assert after("exercise", "c") == ("3", "")
    assert [after("drill", str(number)) for number in range(GOAL)][-2:] == [("3", ""), ("4", "d")]
    assert after("exercise", "d") == ("1", "a")
    assert after("exercise", "a") is None


def test_full_credit_needs_all_eight():
    widget = Standing()
    assert widget.result.value.count(">not marked<") == 9
    for question in ("Q1", "Q2", "Q3", "Q4", "Q5"):
        assert "needs all eight" in widget.result.value
        marked(question, True, met=assessment.criteria(question))
        widget.refresh.click()
    assert "Full credit, by" in widget.result.value and widget.result.value.count(">met<") == 8
    assert not assessment.full_credit(marked("Q2", True, 1, ["scope_lifetime"]))
    assert not assessment.full_credit(marked("Q2", False, 2, assessment.criteria("Q2")))


@pytest.mark.parametrize("make", [Progress, Standing, Drills, HandInForm, lambda: Question("Q1")])
def test_showing_a_widget_records_nothing_and_saves_no_progress_in_the_notebook(make):
    untouched = repr(make().still)
    assert not progress.path().exists()
    marked("Q1", False)
    before = progress.path().read_bytes()
    assert repr(make().still) == untouched and progress.path().read_bytes() == before
