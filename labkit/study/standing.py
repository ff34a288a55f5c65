"""Where a student stands: what is due, what is done and what is next."""

import re
from collections.abc import Sequence
from datetime import date
from functools import cache
from typing import NamedTuple

from labkit.i18n import LANGUAGES, _, pick
from labkit.paths import COURSE
from labkit.study import assessment, review
from labkit.study.catalogue import exercises
from labkit.study.drills import GOAL, streak
from labkit.study.progress import Entry


class Chapter(NamedTuple):
    """A notebook: its file name without the ending, its title in each language, and what it asks for."""

    name: str
    titles: dict[str, str]
    exercises: list[str]
    questions: list[str]
    drills: bool
    project: bool

    @property
    def title(self) -> str:
        return f"{self.name.partition('-')[0]} · {pick(self.titles)}"

    def holds(self, entry: Entry) -> bool:
        kinds = {"drill": self.drills, "project": self.project}
        return kinds.get(entry.kind, entry.subject in (*self.exercises, *self.questions))


@cache
def chapters() -> list[Chapter]:
    """The course's notebooks, in order, as their sources have them."""
    found = []
    for path in sorted((COURSE / "notebooks" / "source").glob("*.md")):
        text = path.read_text(encoding="utf-8")
        code = "".join(re.findall(r"(?ms)^```python\n(.*?)^```$", text))
        found.append(
            Chapter(
                path.stem,
                dict(zip(LANGUAGES, re.findall(r"(?m)^# (.+)", text), strict=False)),
                list(dict.fromkeys(re.findall(r'\bcheck\(\s*"([\w-]+)"', code))),
                re.findall(r'\bQuestion\("(\w+)"', code),
                drills="Drills(" in code,
                project="assignment" in path.stem,
            )
        )
    return found


def solved(history: Sequence[Entry]) -> set[str]:
    """The exercises that were ever right, in either language. Some may since have left the course."""
    return {entry.subject for entry in history if entry.kind == "exercise" and entry.data["right"]}


def submitted(history: Sequence[Entry]) -> Entry | None:
    """What the latest `labkit graph submit` found."""
    return next((entry for entry in reversed(history) if entry.kind == "project"), None)


def project(history: Sequence[Entry]) -> str:
    """How many of Project 08's deliverables were there."""
    if not (entry := submitted(history)):
        return _("not submitted")
    done = len(entry.data["done"])
    return _("{done} of {total}", done=done, total=done + len(entry.data["missing"]))


def drills(history: Sequence[Entry]) -> str:
    """How many drills were right."""
    results = [entry.data["right"] for entry in history if entry.kind == "drill"]
    return _("{done} of {total}", done=sum(results), total=len(results))


def up_next(history: Sequence[Entry]) -> tuple[Chapter, str] | None:
    """The notebook to go on with, and its first open exercise or question, if it has one.

    That is the notebook last worked in or, when it is finished, the next unfinished one.
    """
    done = solved(history) | {entry.subject for entry in history if entry.kind == "mark"}
    course = chapters()
    last = next((n for e in reversed(history) for n, chapter in enumerate(course) if chapter.holds(e)), 0)
    for place, chapter in enumerate([*course[last:], *course[:last]], last):
        tasks = [*chapter.exercises, *chapter.questions]
        if left := [task for task in tasks if task not in done]:
            return chapter, left[0]
        if not tasks and place < len(course) and not _finished(chapter, history):
            return chapter, ""
    return None


def _finished(chapter: Chapter, history: Sequence[Entry]) -> bool:
    """For a notebook with no exercise: the drills' goal is reached, or nothing of Project 08 is missing."""
    if chapter.drills:
        return streak(history) >= GOAL
    entry = submitted(history)
    return bool(chapter.project and entry and not entry.data["missing"])


def question_rows(history: Sequence[Entry], today: date) -> list[list[str]]:
    """A header, then each question with the student's mark and its next review."""
    works = assessment.work(history)
    reviews = {item.question: item for item in review.queue(works, today)}
    rows = [[_("Question"), _("Your own mark"), _("Review"), _("Sections")]]
    for name, question in assessment.questions().items():
        when, sections = "", ""
        if item := reviews.get(name):
            when = _("due now") if item.due <= today else str(item.due)
            sections = f"{review.LESSON}: {', '.join(map(str, item.sections))}"
        rows.append([f"{name} {pick(question['topic'])}", works[name].standing, when, sections])
    return rows


class Totals(NamedTuple):
    """A sentence on each kind of work."""

    due: str
    exercises: str
    drills: str
    project: str


def totals(history: Sequence[Entry], today: date) -> Totals:
    done = solved(history) & exercises().keys()
    return Totals(
        _("Due for review: {count}", count=len(review.due(assessment.work(history), today))),
        _("Exercises solved: {done} of {total}", done=len(done), total=len(exercises())),
        _("Drills right: {standing}", standing=drills(history)),
        _("Project 08 deliverables: {standing}", standing=project(history)),
    )
