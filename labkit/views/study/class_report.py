"""The class report, as a page that needs no other file and as a CSV for Excel."""

import csv
import io
from pathlib import Path

from labkit.files.spreadsheet import as_text
from labkit.i18n import N_, _, direction, language, pick
from labkit.project08 import writing
from labkit.study import assessment, standing
from labkit.study.assessment import Attempt, Work
from labkit.study.catalogue import exercises
from labkit.study.misconceptions import MISCONCEPTIONS
from labkit.study.report import Class, Student
from labkit.text import writing_direction
from labkit.views.page import prose

_PROJECT = {"writing": N_("Own writing"), "drawing": N_("Drawing"), "workflows": N_("Workflows")}
_DECISION = {
    "at": N_("When"),
    "actor": N_("Who"),
    "decision": N_("Their decision"),
    "reason": N_("Their reason"),
}
_TICKS = {True: "✓", False: "✗", None: ""}
_CELL = 32_000  # characters; Excel spills a longer cell into the rows below
_NAMED = 5  # of the students who share a text


def as_html(group: Class) -> bytes:
    from jinja2 import Environment, StrictUndefined

    source = Path(__file__).with_suffix(".html").read_text(encoding="utf-8")
    template = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True).from_string(source)
    topics = {name: pick(question["topic"]) for name, question in assessment.questions().items()}
    page = template.render(
        group=group,
        summary=[_summary(student) for student in group.students],
        criteria=[_criteria(student) for student in group.students],
        questions={name: topics.get(name, "") for student in group.students for name in student.works},
        misconceptions=[
            (_(MISCONCEPTIONS[key].name), MISCONCEPTIONS[key].section, n) for key, n in group.misconceptions()
        ],
        misconceptions_header=[_("Misconception"), _("Section"), _("Students")],
        project_parts={part: _(title) for part, title in _PROJECT.items()},
        decision_header={key: _(title) for key, title in _DECISION.items()},
        asked={question.id: pick(question.text) for question in writing.questions()},
        met=_met,
        shared=_shared,
        solved=standing.solved,
        prose=prose,
        writing_direction=writing_direction,
        language=language(),
        direction=direction(),
        words={
            "title": _("Class report"),
            "caution": _("Marks and criteria are each student's own judgement. Nobody else has graded them."),
            "notes": _("Files to look at"),
            "student": _("Student"),
            "students": _("Students"),
            "criteria": _("Criteria"),
            "misconceptions": _("Commonest misconceptions"),
            "review": _("Who needs review"),
            "by_question": _("Question by question"),
            "by_student": _("Student by student"),
            "draft": _("draft, not committed"),
            "exercises": _("Exercises"),
            "project": _("Project 08"),
            "decisions": _("Human decisions, with their reasons"),
            "nothing": _("None."),
        },
    )
    return page.encode(errors="backslashreplace")


def as_csv(group: Class) -> bytes:
    rows = [_row(student) for student in group.students]
    header = list(dict.fromkeys(name for row in rows for name in row))
    table = [header, *([row.get(name, "") for name in header] for row in rows)]
    csv.writer(text := io.StringIO()).writerows(map(_cell, row) for row in table)
    # Excel needs the mark to read Persian.
    return text.getvalue().encode("utf-8-sig", errors="backslashreplace")


def _cell(text: str) -> str:
    return as_text(text if len(text) <= _CELL else f"{text[:_CELL]} […]")


def _summary(student: Student) -> dict[str, str]:
    """A student's row of the page's first table. It speaks of each question's latest answer."""

    def outcome(work: Work) -> str:
        aided = work.attempts and work.attempts[-1].answer.data["aids"]
        return "\n".join([work.standing, *([work.attempts[-1].aids] if aided else [])])

    marks = {name: outcome(student.works[name]) for name in assessment.questions()}
    return {_("Full credit"): _TICKS[assessment.full_credit(student.works)], **marks, **_totals(student)}


def _totals(student: Student) -> dict[str, str]:
    return {
        _("Review"): " ".join(student.due),
        _("Exercises"): str(len(standing.solved(student.history) & exercises().keys())),
        _("Drills"): standing.drills(student.history),
        _("Project 08"): standing.project(student.history),
        _("Identical"): " ".join(
            dict.fromkeys(name.partition("#")[0] for name in _twin_subjects(student).values())
        ),
    }


def _criteria(student: Student) -> dict[str, str]:
    met = assessment.criteria_met(student.works)
    return {name: _TICKS[met[key]] for key, name in assessment.criteria().items()}


def _row(student: Student) -> dict[str, str]:
    """A student's row of the CSV. A question's columns are all about its latest answer."""
    own = {name: work.standing for name, work in student.works.items()} | _criteria(student)
    own[_("Full credit")] = _TICKS[assessment.full_credit(student.works)]
    row = {
        _("Student"): student.name,
        **{_("{name} (self-marked)", name=name): value for name, value in own.items()},
        **_totals(student),
        _("Misconceptions"): "; ".join(_(MISCONCEPTIONS[key].name) for key in student.misconceptions),
        _("Package version"): student.package,
        _("File"): student.file,
    }
    row[_("Identical")] = "\n".join(
        dict.fromkeys(
            f"{subject}: {_shared(student, key)}" for key, subject in _twin_subjects(student).items()
        )
    )
    for name, work in student.works.items():
        last = work.attempts[-1] if work.attempts else None
        row[_("{question} answer", question=name)] = last.answer.data["text"] if last else ""
        row[_("{question} aids", question=name)] = last.aids if last else ""
        row[_("{question} date", question=name)] = str(last.answer.at.date()) if last else ""
    for part, title in _PROJECT.items():
        row[_(title)] = "\n\n".join(f"{name}:\n{text}" for name, text in student.project(part).items())
    row[_("Human decisions, with their reasons")] = "\n".join(
        " · ".join(made.values()) for made in student.decisions()
    )
    return row


def _twin_subjects(student: Student) -> dict[str, str]:
    """For each text that another student has too, its question or its name in Project 08."""
    questions = {entry.id: entry.subject for entry in student.history if entry.kind == "answer"}
    return {key: questions.get(key, key) for key in student.twins}


def _shared(student: Student, key: str) -> str:
    """The sentence that names who else has this text, if anyone has."""
    if not (holders := student.twins.get(key)):
        return ""
    others = holders[: _NAMED + 1]
    others.pop(others.index(student.name) if student.name in others else -1)
    more = f" (+{len(holders) - 1 - _NAMED})" if len(holders) - 1 > _NAMED else ""
    return _("Identical to that of: {names}", names=_(", ").join(others) + more)


def _met(attempt: Attempt) -> str:
    """The criteria that the student ticked for this answer."""
    names = assessment.criteria()
    return " ".join(f"✓ {names.get(key, key)}" for key in attempt.mark.data["met"]) if attempt.mark else ""
