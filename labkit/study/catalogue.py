"""The exercises of assessment/exercises/, and their worked solutions."""

import linecache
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
    piece: whether a right answer is kept as a piece of the student's own ledger.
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
    piece: bool = False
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
    return run(name, {})[exercise(name).defines or "answer"]


def run(name: str, answers: Mapping[str, str]) -> dict[str, Any]:
    """The names that an exercise and all that it needs define, with `answers` in place of some solutions."""
    names: dict[str, Any] = {"__name__": "exercises"}
    for task in with_needs(name):
        source, file = f"{task.setup}\n{answers.get(task.name, task.solution)}\n", f"<{task.name}>"
        if task.name in answers:  # so that an error can show the student their line
            file = f"<your {task.name}>"
            linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
        exec(compile(source, file, "exec"), names)
    return names


def with_needs(name: str) -> list[Exercise]:
    """An exercise after all that it needs, each once."""
    task = exercise(name)
    earlier = {other.name: other for needed in task.needs for other in with_needs(needed)}
    return [*earlier.values(), task]
