"""A folder of hand-ins, as a class."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from labkit.content import package_version
from labkit.errors import BadInput
from labkit.i18n import _
from labkit.study import assessment, handin, review
from labkit.study.assessment import Work
from labkit.study.handin import HandIn
from labkit.study.misconceptions import MISCONCEPTIONS
from labkit.text import fold


@dataclass(frozen=True)
class Student:
    name: str
    file: str
    package: str
    works: dict[str, Work]
    met: dict[str, bool | None]
    due: list[str]
    solved: int
    project: str
    misconceptions: list[str]


@dataclass(frozen=True)
class Class:
    students: list[Student]
    notes: list[str]  # about files that were left out, or that need a look

    def misconceptions(self) -> list[tuple[str, int]]:
        """Each with the number of students who showed it, the commonest first."""
        return Counter(key for student in self.students for key in student.misconceptions).most_common()


def read_class(folder: Path, now: datetime) -> Class:
    if not folder.is_dir():
        raise BadInput(_("It is not a folder."), f"`{folder}`")
    notes, found = [], []
    for path in sorted(folder.rglob("*")):
        file = path.relative_to(folder).as_posix()
        try:
            if path.is_file() and "/." not in f"/{file}".rpartition("/")[0]:  # not inside .git or the like
                found.append((file, handin.read(path)))
        except BadInput as error:
            # Earlier reports, and the hidden files that systems leave, are nobody's damaged work.
            if not path.name.startswith(".") and path.suffix.lower() not in (".html", ".csv"):
                notes.append(
                    _("Left out: {cause}", cause=BadInput(error.cause, f"`{file}`", *error.places[1:]))
                )
    students = [_student(file, hand_in, now) for file, hand_in in _without_repeats(found, notes)]
    return Class(sorted(students, key=lambda student: fold(student.name)), notes)


def _without_repeats(found: list[tuple[str, HandIn]], notes: list[str]) -> list[tuple[str, HandIn]]:
    """A copy or an earlier export adds nothing. Two students who share a name both stay."""
    kept, first_with = [], dict[tuple[str, datetime], str]()
    by_name: dict[str, list[tuple[str, set[tuple[str, datetime]]]]] = defaultdict(list)
    for file, hand_in in sorted(found, key=lambda pair: -len(pair[1].entries)):
        entries, namesakes = {(e.id, e.at) for e in hand_in.entries}, by_name[fold(hand_in.name)]
        if fuller := next((other for other, theirs in namesakes if entries <= theirs), None):
            notes.append(_("Left out: `{file}` repeats what is in `{other}`.", file=file, other=fuller))
            continue
        if namesakes:
            notes.append(
                _(
                    "`{file}` and `{other}` have one name but different work.",
                    file=file,
                    other=namesakes[0][0],
                )
            )
        elif entries and (other := first_with.setdefault(min(entries), file)) != file:
            notes.append(
                _("`{file}` and `{other}` share work under different names.", file=file, other=other)
            )
        if hand_in.package != package_version():
            notes.append(_("`{file}` was made with another version of the questions or rules.", file=file))
        namesakes.append((file, entries))
        kept.append((file, hand_in))
    return kept


def _student(file: str, hand_in: HandIn, now: datetime) -> Student:
    works = assessment.work(hand_in.entries)
    shown = {
        key for e in hand_in.entries if e.kind in ("exercise", "drill") for key in e.data["misconceptions"]
    }
    return Student(
        name=hand_in.name,
        file=file,
        package=hand_in.package["version"],
        works=works,
        met=assessment.criteria_met(works),
        due=[item.question for item in review.queue(works) if item.due <= now],
        solved=len(review.solved(hand_in.entries)),
        project=review.project(hand_in.entries),
        misconceptions=[key for key in MISCONCEPTIONS if key in shown],
    )
