"""The class report, as a page that needs no other file and as a CSV for Excel."""

import csv
import io
from pathlib import Path

from labkit.content import package_version
from labkit.files.spreadsheet import as_text
from labkit.i18n import _, direction, language
from labkit.study import assessment
from labkit.study.misconceptions import MISCONCEPTIONS
from labkit.study.progress import Entry
from labkit.study.report import Class, Student
from labkit.views.page import prose


def as_html(group: Class) -> bytes:
    from jinja2 import Environment, StrictUndefined

    source = Path(__file__).with_suffix(".html").read_text(encoding="utf-8")
    template = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True).from_string(source)
    header, *rows = _grid(group)
    page = template.render(
        group=group,
        header=header,
        rows=rows,
        misconceptions=[
            (_(MISCONCEPTIONS[key].name), MISCONCEPTIONS[key].section, n) for key, n in group.misconceptions()
        ],
        asked=_asked,
        aids=_aids,
        prose=prose,
        language=language(),
        direction=direction(),
        title=_("Class report"),
        caution=_("Marks and criteria are each student's own judgement. Nobody else has graded them."),
        grid_title=_("Students, questions and criteria"),
        misconceptions_title=_("Commonest misconceptions"),
        misconceptions_header=[_("Misconception"), _("Section"), _("Students")],
        review_title=_("Who needs review"),
        answers_title=_("Written answers"),
        notes_title=_("Files to look at"),
        nothing=_("None."),
    )
    return page.encode(errors="backslashreplace")


def as_csv(group: Class) -> bytes:
    header, *rows = _grid(group)
    header += [_("Misconceptions"), _("Package version"), _("File")]
    header += [_("{question} answer", question=question) for question in assessment.questions()]
    for row, student in zip(rows, group.students, strict=True):
        row += [
            "; ".join(_(MISCONCEPTIONS[key].name) for key in student.misconceptions),
            student.package,
            student.file,
        ]
        row += [
            work.attempts[-1].answer.data["text"] if work.attempts else "" for work in student.works.values()
        ]
    csv.writer(text := io.StringIO()).writerows(map(as_text, row) for row in [header, *rows])
    return text.getvalue().encode(
        "utf-8-sig", errors="backslashreplace"
    )  # Excel needs the mark to read Persian


def _grid(group: Class) -> list[list[str]]:
    criteria = assessment.criteria()
    own = [
        _("{name} (self-marked)", name=name)
        for name in (*assessment.questions(), *criteria.values(), _("Full credit"))
    ]

    def row(student: Student) -> list[str]:
        ticks = [*(student.met[key] for key in criteria), assessment.full_credit(student.met)]
        return [
            student.name,
            *(work.standing for work in student.works.values()),
            *({True: "✓", False: "✗", None: ""}[tick] for tick in ticks),
            " ".join(student.due),
            str(student.solved),
            student.project,
        ]

    return [[_("Student"), *own, _("Review"), _("Exercises"), _("Project 08")], *map(row, group.students)]


def _asked(answer: Entry) -> str:
    if answer.data["package"] != package_version()["version"]:
        return _("Asked in version `{version}` of the questions.", version=answer.data["package"])
    return assessment.wording(answer.subject, answer.data["variant"])


def _aids(answer: Entry) -> str:
    used = [_(name) for key, name in assessment.AIDS.items() if key in answer.data["aids"]]
    return _("Used: {aids}", aids=_(", ").join(used)) if used else _("Closed book")
