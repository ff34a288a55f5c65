"""The review queue. It is computed from the marks, so there is no schedule to store or to lose."""

from collections.abc import Sequence
from datetime import UTC, date, datetime, time
from itertools import accumulate, dropwhile
from typing import NamedTuple

from labkit.study import assessment
from labkit.study.assessment import Work
from labkit.study.progress import Entry

LESSON = "PLN-026"


class Review(NamedTuple):
    """A question in the queue, the lesson's sections to reread, and the day from which it is due."""

    question: str
    sections: list[int]
    due: date


def queue(works: dict[str, Work], today: date) -> list[Review]:
    """Every question that was ever marked "needs review", the soonest first."""
    reviews = []
    for name, question in assessment.questions().items():
        if marks := list(dropwhile(lambda mark: mark.data["got_it"], works[name].marks)):
            day = _due(marks).date() if marks[-1].data["got_it"] else min(marks[-1].at.date(), today)
            reviews.append(Review(name, question["sections"], day))
    return sorted(reviews, key=lambda review: review.due)


def due(works: dict[str, Work], today: date) -> list[str]:
    return [review.question for review in queue(works, today) if review.due <= today]


def _due(marks: Sequence[Entry]) -> datetime:
    """The start of the day that FSRS sets for the next review."""
    from fsrs import Card, Rating, Scheduler

    # No steps of minutes: an essay is not a flash card. No fuzz: the same marks give the same date.
    scheduler, card = Scheduler(learning_steps=(), relearning_steps=(), enable_fuzzing=False), Card(card_id=1)
    # Whole days of the student's calendar, so that any hour of the day shown is on time. A clock that
    # was set back must not make them run backwards.
    days = list(accumulate((mark.at.date() for mark in reversed(marks)), min))
    for mark, day in zip(marks, reversed(days), strict=True):
        rating = Rating.Good if mark.data["got_it"] else Rating.Again
        card, _log = scheduler.review_card(card, rating, datetime.combine(day, time(), UTC))
    return card.due
