"""`check`, `hint` and `solution`: what a student calls under an exercise."""

import sys
import traceback
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cache
from importlib import import_module
from typing import Any

from labkit.errors import LabkitError
from labkit.i18n import _, pick
from labkit.study import pieces, progress
from labkit.study.catalogue import Exercise, exercise, run, worked
from labkit.study.exercises import Wrong
from labkit.study.headings import LINK, reread
from labkit.study.student_code import borrowed, failure, is_blank


class Grade(StrEnum):
    NOT_ATTEMPTED = "not attempted"
    WRONG = "wrong"
    RIGHT = "right"
    NOT_CHECKED = "not checked"
    SOLVED_BEFORE = "solved before"


@dataclass(frozen=True)
class Feedback:
    """A grade and its reason. `notes` say what happens next, such as going on with the worked solution."""

    status: Grade
    message: str
    misconceptions: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    def noting(self, note: str) -> "Feedback":
        return replace(self, notes=(*self.notes, note))


@dataclass(frozen=True)
class Advice:
    title: str
    message: str
    code: str = ""


# What `check` last bound in a notebook in place of each exercise's answer.
_stand_ins: dict[str, object] = {}


def check(name: str, answer: object) -> Feedback:
    """Grade an answer, and note an attempt in the student's progress.

    Until a step is right, its name in the caller's notebook stands for the worked solution.
    """
    task, notebook = exercise(name), sys._getframe(1).f_globals
    result = _grade(task, answer, notebook)
    if result.status in (Grade.RIGHT, Grade.WRONG):
        result = _record(task, result)
    if task.defines and result.status is not Grade.RIGHT and _is_sound(name):
        if task.piece and name in (own := pieces.kept()):
            notebook[task.defines] = run(name, own)[task.defines]
            note = _("The cells below use the `{name}` that you got right before.")
        else:
            notebook[task.defines] = worked(name)
            note = _("Until this cell is right, the cells below use the worked solution as `{name}`.")
        _stand_ins[name] = notebook[task.defines]
        result = result.noting(note.format(name=task.defines))
        if result.status is Grade.WRONG:
            result = result.noting(_("To try yours out, do so in this cell, above the line with `check`."))
    return result


def hint(name: str, stage: int = 1) -> Advice:
    """One of an exercise's hints, from the gentlest on."""
    hints = exercise(name).hints
    stage = min(max(stage, 1), len(hints))
    call = f'hint("{name}", {stage + 1})' if stage < len(hints) else f'solution("{name}")'
    message = pick(hints[stage - 1]) + "\n" + _("For more help, run `{call}`.", call=call)
    return Advice(_("Hint {stage} of {stages}", stage=stage, stages=len(hints)), message)


def solution(name: str) -> Advice:
    """An exercise's worked solution, and why it is right."""
    task = exercise(name)
    return Advice(_("Worked solution"), pick(task.why), task.solution.strip())


def _grade(task: Exercise, answer: object, notebook: dict[str, Any]) -> Feedback:
    if is_blank(answer) or _stands_in(task, answer):
        if _was_solved(task):
            return Feedback(
                Grade.SOLVED_BEFORE, _("You have solved this before, perhaps in the other edition.")
            )
        message = _("Replace `...` with your answer and run the cell. Stuck? Run `{call}`.")
        return Feedback(Grade.NOT_ATTEMPTED, message.format(call=f'hint("{task.name}")'))
    try:
        if name := borrowed(answer, task.without):
            raise Wrong(_("`{name}` would do the work for you. Write this step yourself.", name=name))
        source = pieces.written(task, answer, notebook) if task.piece else None
        _judge(task, run(task.name, {task.name: source})[task.defines] if source else answer)
    except (Exception, SystemExit) as error:
        if not _is_sound(task.name):
            message = _("This exercise is broken: it fails its own worked solution. The fault is not yours.")
            return Feedback(Grade.NOT_CHECKED, message)
        if (wrong := _mistake(error, notebook)) is None:
            message = _(
                "The check stopped with `{error}`. If your answer has the form that the exercise asks for, "
                "the fault is the course's."
            )
            return Feedback(Grade.NOT_CHECKED, message.format(error=f"{type(error).__name__}: {error}"))
        link = "" if LINK.search(wrong.message) else reread(wrong.section or task.section or task.name)
        return Feedback(Grade.WRONG, f"{wrong.message}\n{link}".strip(), wrong.misconceptions)
    right = Feedback(Grade.RIGHT, pick(task.why))
    return _keep(task, source, right) if source else right


def _stands_in(task: Exercise, answer: object) -> bool:
    """Whether the answer is the one that `check` bound, as when a cell of only `check(...)` is run twice."""
    shared = isinstance(answer, str | int | None)  # equal ones may be one object
    return not shared and answer is _stand_ins.get(task.name)


def _judge(task: Exercise, answer: object) -> None:
    module, checker = task.check.split(".")
    getattr(import_module(f"labkit.study.exercises.{module}"), checker)(answer, **task.given)


@cache
def _is_sound(name: str) -> bool:
    """Whether the exercise accepts its own worked solution. If not, no failure is the student's."""
    try:
        _judge(exercise(name), worked(name))
    except Exception:
        return False
    return True


def _mistake(error: BaseException, notebook: dict[str, Any]) -> Wrong | None:
    """The error as the student's mistake, or None if it arose in the checker's own code."""
    if isinstance(error, Wrong):
        return error
    if isinstance(error, LabkitError):
        return Wrong(str(error))
    frames = [frame for frame, _line in traceback.walk_tb(error.__traceback__)]
    theirs = [frame.f_code.co_filename for frame in frames if frame.f_globals is notebook]
    called = any(frame.f_code.co_name == "students_code" for frame in frames)
    return Wrong(failure(error, theirs)) if theirs or called else None


def _was_solved(task: Exercise) -> bool:
    try:
        return any(
            entry.data["right"]
            for entry in progress.entries()
            if (entry.kind, entry.subject) == ("exercise", task.name)
        )
    except (OSError, LabkitError):
        return False


def _keep(task: Exercise, source: str, result: Feedback) -> Feedback:
    try:
        pieces.keep(task, source)
    except OSError as error:
        return result.noting(_("This result was not saved: `{cause}`", cause=error))
    return result.noting(_("`{name}` is now part of your ledger.", name=task.defines))


def _record(task: Exercise, result: Feedback) -> Feedback:
    try:
        right, beliefs = result.status is Grade.RIGHT, result.misconceptions
        progress.record("exercise", task.name, progress.now(), once=True, right=right, misconceptions=beliefs)
    except (OSError, LabkitError) as error:
        return result.noting(_("This result was not saved: `{cause}`", cause=error))
    return result
