"""The review queue. It is computed from the marks, so there is no schedule to store or to lose."""

from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import dropwhile
from typing import NamedTuple

from labkit.i18n import _, pick
from labkit.study import assessment
from labkit.study.assessment import Work
from labkit.study.catalogue import exercises
from labkit.study.progress import Entry

LESSON = "PLN-026"


class Review(NamedTuple):
    question: str
    sections: list[int]
    due: datetime


def queue(works: dict[str, Work]) -> list[Review]:
    """Every question that was ever marked "needs review", the soonest first."""
    reviews = [
        Review(question, assessment.questions()[question]["sections"], _due(marks))
        for question, mine in works.items()
        if (marks := list(dropwhile(lambda mark: mark.data["got_it"], mine.marks)))
    ]
    return sorted(reviews, key=lambda review: review.due)


def _due(marks: list[Entry]) -> datetime:
    if not marks[-1].data["got_it"]:
        return marks[-1].at
    from fsrs import Card, Rating, Scheduler

    # No steps of minutes: an essay is not a flash card. No fuzz: the same marks give the same date.
    scheduler, card = Scheduler(learning_steps=(), relearning_steps=(), enable_fuzzing=False), Card(card_id=1)
    for mark in marks:
        rating = Rating.Good if mark.data["got_it"] else Rating.Again
        card, _log = scheduler.review_card(card, rating, mark.at.astimezone(UTC))
    return card.due


def solved(history: Sequence[Entry]) -> set[str]:
    return {e.subject for e in history if e.kind == "exercise" and e.data["right"]} & exercises().keys()


def project(history: Sequence[Entry]) -> str:
    """How many of Project 08's deliverables the latest `labkit graph submit` found."""
    for entry in reversed(history):
        if entry.kind == "project":
            done = len(entry.data["done"])
            return _("{done} of {total}", done=done, total=done + len(entry.data["missing"]))
    return _("not submitted")


def overview(history: Sequence[Entry], now: datetime) -> tuple[list[list[str]], list[str]]:
    """What is due and what is done: a table with its header, then a few sentences."""
    works = assessment.work(history)
    reviews = {review.question: review for review in queue(works)}
    rows = [[_("Question"), _("Your own mark"), _("Review"), _("Sections")]]
    for question, mine in works.items():
        when, sections = "", ""
        if review := reviews.get(question):
            when = _("due now") if review.due <= now else f"{review.due.astimezone():%Y-%m-%d}"
            sections = f"{LESSON}: {', '.join(map(str, review.sections))}"
        rows.append(
            [f"{question} {pick(assessment.questions()[question]['topic'])}", mine.standing, when, sections]
        )
    drills = [entry.data["right"] for entry in history if entry.kind == "drill"]
    return rows, [
        _("Due for review: {count}", count=sum(review.due <= now for review in reviews.values())),
        _("Exercises solved: {done} of {total}", done=len(solved(history)), total=len(exercises())),
        _("Drills right: {done} of {total}", done=sum(drills), total=len(drills)),
        _("Project 08 deliverables: {standing}", standing=project(history)),
    ]
