"""Where a student stands: what is due, what is done and what is next."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from functools import cache
from pathlib import Path
from typing import NamedTuple

from labkit import graph
from labkit.errors import LabkitError
from labkit.i18n import _, language, pick
from labkit.paths import COURSE, home
from labkit.study import assessment, review
from labkit.study.catalogue import exercises
from labkit.study.drills import GOAL, streak
from labkit.study.progress import Entry

ASSIGNMENT = "assignment"  # the folder of the home that notebook 19 makes

_EXERCISE, _QUESTION = re.compile(r'\bcheck\(\s*"([\w-]+)"'), re.compile(r'\bQuestion\("(\w+)"')


class Chapter(NamedTuple):
    """A notebook, by its file name without the ending, and what it asks for.

    exercises, questions: for each name, the id of the cell of prose above it.
    drills, project: whether the drills, or Project 08's assignment, are done there.
    """

    name: str
    title: str
    exercises: dict[str, str]
    questions: dict[str, str]
    drills: bool = False
    project: bool = False

    def address(self, task: str = "") -> str:
        """The target of a link from another notebook, to this one or to an exercise or question in it."""
        cell = (self.exercises | self.questions).get(task)
        return f"{self.name}.ipynb#cell-id={cell}" if cell else f"{self.name}.ipynb"

    def holds(self, entry: Entry) -> bool:
        kinds = {"drill": self.drills, "project": self.project}
        return kinds.get(entry.kind, entry.subject in self.exercises or entry.subject in self.questions)


def chapters() -> list[Chapter]:
    """The course's notebooks in the current language, in order."""
    return list(map(_chapter, sorted((COURSE / "notebooks" / language()).glob("*.ipynb"))))


@cache
def _chapter(path: Path) -> Chapter:
    cells = json.loads(path.read_bytes())["cells"]
    heading = next(line for line in cells[0]["source"] if line.startswith("# "))
    title = f"{path.stem.partition('-')[0]} · {heading[2:].strip().replace('`', '')}"
    chapter, prose = Chapter(path.stem, title, {}, {}, project="assignment" in path.stem), ""
    for cell in cells:
        if cell["cell_type"] == "markdown":
            prose = cell["id"]
            continue
        code = "".join(cell["source"])
        chapter.exercises.update(dict.fromkeys(_EXERCISE.findall(code), prose))
        chapter.questions.update(dict.fromkeys(_QUESTION.findall(code), prose))
        chapter = chapter._replace(drills=chapter.drills or "Drills(" in code)
    return chapter


def solved(history: Sequence[Entry]) -> set[str]:
    """The exercises that were ever right, in either language. Some may since have left the course."""
    return {entry.subject for entry in history if entry.kind == "exercise" and entry.data["right"]}


def submitted(history: Sequence[Entry]) -> Entry | None:
    """The latest of the fullest submissions, so that one from a new, empty folder hides nothing.

    Version 1.0.0 recorded no writing, and counted the worked example. It stands until there is another.
    """
    entries = [entry for entry in reversed(history) if entry.kind == "project"]
    return max(entries, key=lambda entry: ("writing" in entry.data, len(entry.data["done"])), default=None)


def assignment_runs() -> "list[graph.Run]":
    """The runs in the home's assignment. That work is in no entry until it is submitted."""
    with suppress(LabkitError):
        if (home() / ASSIGNMENT / ".git").exists():
            return graph.runs(home() / ASSIGNMENT)
    return []


def waiting(runs: "Sequence[graph.Run]") -> list[str]:
    """A sentence for each request of the assignment that awaits the student's answer."""
    message = _("In the assignment, a run on `{branch}` waits for your answer in `state.md`.")
    return [message.format(branch=run.branch) for run in runs if run.request]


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


def up_next(history: Sequence[Entry], runs: "Sequence[graph.Run]" = ()) -> tuple[Chapter, str] | None:
    """The notebook to go on with, and its first open exercise or question, if it has one.

    That is the notebook last worked in or, when it is finished, the next unfinished one. `runs` are the
    assignment's.
    """
    done = solved(history) | {entry.subject for entry in history if entry.kind == "mark"}
    course = chapters()
    last = next((n for e in reversed(history) for n, chapter in enumerate(course) if chapter.holds(e)), 0)
    if any(not history or step.ended > history[-1].order for run in runs for step in run.steps):
        last = next((n for n, chapter in enumerate(course) if chapter.project), last)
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
