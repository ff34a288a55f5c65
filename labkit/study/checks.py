"""`check`, `hint` and `solution`: what a student calls under an exercise."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cache
from importlib import import_module
from typing import Any

from labkit.canon.answers import crash
from labkit.content import load
from labkit.errors import LabkitError, one_of
from labkit.i18n import _, pick
from labkit.paths import COURSE
from labkit.study import progress
from labkit.study.exercises import Wrong


class Grade(StrEnum):
    NOT_ATTEMPTED = "not attempted"
    WRONG = "wrong"
    RIGHT = "right"


@dataclass(frozen=True)
class Feedback:
    status: Grade
    message: str
    misconceptions: tuple[str, ...] = ()


@dataclass(frozen=True)
class Advice:
    title: str
    message: str
    code: str = ""


@cache
def exercises() -> dict[str, dict[str, Any]]:
    files = sorted((COURSE / "assessment" / "exercises").glob("*.toml"))
    return {name: exercise for file in files for name, exercise in load(f"exercises/{file.stem}").items()}


def check(name: str, answer: object) -> Feedback:
    """Not attempted, wrong or right. An attempt is noted in the student's progress."""
    exercise = _find(name)
    if _is_blank(answer):
        message = _("Replace `...` with your answer and run the cell. Stuck? Run `{call}`.")
        return Feedback(Grade.NOT_ATTEMPTED, message.format(call=f'hint("{name}")'))
    result = _judge(exercise, answer)
    try:
        right = result.status is Grade.RIGHT
        progress.record(
            "exercise", name, progress.now(), once=True, right=right, misconceptions=result.misconceptions
        )
    except (OSError, LabkitError) as error:
        message = _("This result was not saved: `{cause}`", cause=error)
        return Feedback(result.status, f"{result.message}\n{message}", result.misconceptions)
    return result


def hint(name: str, stage: int = 1) -> Advice:
    hints = _find(name)["hints"]
    stage = min(max(stage, 1), len(hints))
    call = f'hint("{name}", {stage + 1})' if stage < len(hints) else f'solution("{name}")'
    message = pick(hints[stage - 1]) + "\n" + _("For more help, run `{call}`.", call=call)
    return Advice(_("Hint {stage} of {stages}", stage=stage, stages=len(hints)), message)


def solution(name: str) -> Advice:
    exercise = _find(name)
    return Advice(_("Worked solution"), pick(exercise["why"]), exercise["solution"].strip())


def _judge(exercise: dict[str, Any], answer: object) -> Feedback:
    module, function = exercise["check"].split(".")
    checker = getattr(import_module(f"labkit.study.exercises.{module}"), function)
    try:
        checker(answer, **exercise.get("given", {}))
    except Wrong as wrong:
        reread = _("Reread section {section}.", section=exercise["section"]) if "section" in exercise else ""
        message = wrong.message if wrong.names_a_section else f"{wrong.message} {reread}".strip()
        return Feedback(Grade.WRONG, message, wrong.misconceptions)
    except (Exception, SystemExit) as error:
        return Feedback(Grade.WRONG, crash(error))
    return Feedback(Grade.RIGHT, pick(exercise["why"]))


def _find(name: str) -> dict[str, Any]:
    return exercises()[one_of(name, exercises())]


def _is_blank(answer: object) -> bool:
    """`...`, a dict of nothing but `...`, or a function whose whole body is `...`."""
    if isinstance(answer, dict):
        return bool(answer) and all(value is ... for value in answer.values())
    if code := getattr(answer, "__code__", None):
        return bool((code.co_code, code.co_consts) == (_stub.__code__.co_code, _stub.__code__.co_consts))
    return answer is ...


def _stub() -> None: ...
