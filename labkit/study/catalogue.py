"""The exercises of assessment/exercises/, and their worked solutions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from labkit.content import load
from labkit.errors import one_of
from labkit.paths import COURSE


@dataclass(frozen=True)
class Exercise:
    """One entry of a TOML file. `why` and each of `hints` hold a text for each language.

    check: the checker, as `module.function` of labkit/study/exercises/. `given` holds its arguments.
    solution: code that binds `defines`, or else `answer`. It runs after `setup` and the solutions of `needs`.
    defines: the name that later cells use. It stands for the worked solution until the student's is right.
    needs: the earlier exercises whose names the solution uses.
    setup: code that stands in for what the notebook's cells supply. The student is not shown it.
    without: the packages that a function may not call to do its work.
    section: the lesson's section to reread, in place of the heading above the exercise.
    """

    name: str
    check: str
    solution: str
    why: Mapping[str, str]
    hints: Sequence[Mapping[str, str]]
    given: Mapping[str, Any] = field(default_factory=dict)
    defines: str = ""
    needs: Sequence[str] = ()
    setup: str = ""
    without: Sequence[str] = ("labkit",)
    section: int | None = None


@cache
def exercises() -> dict[str, dict[str, Any]]:
    """Every exercise's entry, by name."""
    files = sorted((COURSE / "assessment" / "exercises").glob("*.toml"))
    return {name: entry for file in files for name, entry in load(f"exercises/{file.stem}").items()}


def exercise(name: str) -> Exercise:
    return Exercise(name, **exercises()[one_of(name, exercises())])


def worked(name: str) -> Any:
    """The value of an exercise's worked solution. It depends on nothing in the student's notebook."""
    names: dict[str, Any] = {"__name__": "worked_solution"}
    for task in _in_order(name):
        exec(f"{task.setup}\n{task.solution}", names)
    return names[exercise(name).defines or "answer"]


def _in_order(name: str) -> list[Exercise]:
    """An exercise after all that it needs, each once."""
    task = exercise(name)
    earlier = {other.name: other for needed in task.needs for other in _in_order(needed)}
    return [*earlier.values(), task]
