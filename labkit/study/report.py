"""A folder of hand-ins, as a class."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from labkit.content import package_version
from labkit.errors import BadInput
from labkit.i18n import _
from labkit.project08.writing import answers_in
from labkit.study import assessment, handin, review, standing
from labkit.study.assessment import Work
from labkit.study.handin import HandIn, deeds, own_deeds
from labkit.study.misconceptions import MISCONCEPTIONS
from labkit.study.progress import PROJECT_TEXTS, Entry
from labkit.text import fold


@dataclass(frozen=True)
class Student:
    """One row of the report.

    due: the questions that are due for review.
    twins: for each answer (by its id) or text of Project 08 (by its name) that another student has too,
        the names of all who have it, this student among them.
    """

    name: str
    file: str
    package: str
    history: list[Entry]
    works: dict[str, Work]
    due: list[str]
    misconceptions: list[str]
    twins: dict[str, list[str]] = field(default_factory=dict)

    def texts(self) -> dict[str, str]:
        """Every answer by its id, and every text of Project 08 by its name, each answer in it apart."""
        found = {e.id: e.data["text"] for e in self.history if e.kind == "answer"}
        for name, text in (item for part in PROJECT_TEXTS for item in self.project(part).items()):
            found |= {f"{name}#{key}": answer for key, answer in answers_in(text).items()} or {name: text}
        return found

    def twins_in(self, name: str) -> list[str]:
        """The keys of `twins` for one answer or file."""
        return [key for key in self.twins if key.partition("#")[0] == name]

    def project(self, part: str) -> dict[str, str]:
        entry = standing.submitted(self.history)
        return dict(entry.data.get(part, {})) if entry else {}

    def decisions(self) -> list[dict[str, str]]:
        entry = standing.submitted(self.history)
        return list(entry.data.get("decisions", [])) if entry else []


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
    notes: list[str] = []
    found = []
    for path in sorted(_files(folder, notes)):
        file = path.relative_to(folder).as_posix()
        try:
            if not path.is_file():
                raise BadInput(_("It is not a file, or it is a link to nothing."))
            found.append((file, handin.read(path)))
        except BadInput as error:
            # Earlier reports, and the hidden files that systems leave, are nobody's damaged work.
            if not path.name.startswith(".") and path.suffix.lower() not in (".html", ".csv"):
                cause = BadInput(error.cause, f"`{file}`", *error.places[1:])
                notes.append(_("Left out: {cause}", cause=cause))
    students = [_student(file, hand_in, now) for file, hand_in in _one_each(found, notes)]
    students.sort(key=lambda student: fold(student.name))
    _find_twins(students)
    return Class(students, notes)


def _files(folder: Path, notes: list[str]) -> Iterator[Path]:
    """All below `folder`, through links too, but not inside .git or the like."""

    def unreadable(error: OSError) -> None:
        notes.append(_("Left out: {cause}", cause=f"`{error.filename}`: {error.strerror}"))

    seen = set()
    for parent, folders, files in os.walk(folder, onerror=unreadable, followlinks=True):
        if (real := Path(parent).resolve()) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (Path(parent, name) for name in files)


def _one_each(found: list[tuple[str, HandIn]], notes: list[str]) -> list[tuple[str, HandIn]]:
    """Each student's exports as one. Two students who share a name both stay."""
    by_name: dict[str, dict[str, HandIn]] = defaultdict(dict)
    first_with: dict[str, str] = {}
    for file, hand_in in sorted(found, key=lambda pair: -len(pair[1].entries)):
        namesakes = by_name[fold(hand_in.name)]
        if other := next((other for other, theirs in namesakes.items() if _same(hand_in, theirs)), None):
            if deeds(hand_in.entries) <= deeds(namesakes[other].entries):
                message = _("Left out: `{file}` repeats what is in `{other}`.")
            else:
                message = _("`{file}` and `{other}` are one student's, and are shown together.")
            notes.append(message.format(file=file, other=other))
            namesakes[other] = _joined(namesakes[other], hand_in)
            continue
        sharers = {first_with.setdefault(deed, file) for deed in own_deeds(hand_in.entries)} - {file}
        if namesakes:
            message = _("`{file}` and `{other}` have one name but different work.")
            notes.append(message.format(file=file, other=next(iter(namesakes))))
        if sharers:
            message = _("`{file}` and `{other}` share work under different names.")
            notes.append(message.format(file=file, other=min(sharers)))
        if hand_in.package != package_version():
            notes.append(_("`{file}` was made with another version of the questions or rules.", file=file))
        namesakes[file] = hand_in
    return [pair for namesakes in by_name.values() for pair in namesakes.items()]


def _same(smaller: HandIn, larger: HandIn) -> bool:
    """Whether two hand-ins of one name are one student's."""
    return bool(
        (smaller.student and smaller.student == larger.student)
        or own_deeds(smaller.entries) & own_deeds(larger.entries)
        or deeds(smaller.entries) <= deeds(larger.entries)
    )


def _joined(one: HandIn, other: HandIn) -> HandIn:
    known = {entry.id for entry in one.entries}
    entries = [*one.entries, *(entry for entry in other.entries if entry.id not in known)]
    return one._replace(entries=sorted(entries, key=lambda entry: entry.order))


def _student(file: str, hand_in: HandIn, now: datetime) -> Student:
    history, works = hand_in.entries, assessment.work(hand_in.entries)
    shown = {key for e in history if e.kind in ("exercise", "drill") for key in e.data["misconceptions"]}
    today = now.astimezone(history[-1].at.tzinfo if history else None).date()
    return Student(
        name=hand_in.name,
        file=file,
        package=hand_in.package["version"],
        history=history,
        works=works,
        due=review.due(works, today),
        misconceptions=[key for key in MISCONCEPTIONS if key in shown],
    )


def _find_twins(students: list[Student]) -> None:
    """Fill in `twins`. Spacing, case and the way that Persian is typed make no difference."""
    holders: dict[str, list[tuple[Student, str]]] = defaultdict(list)
    for student in students:
        for key, text in student.texts().items():
            holders[fold(text)].append((student, key))
    for text, same in holders.items():
        if text and len(names := list({student.file: student.name for student, _key in same}.values())) > 1:
            for student, key in same:
                student.twins[key] = names
