"""Finds a student's answers in an old copy of a notebook, and puts them into a new one by exercise name."""

import re
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping
from uuid import uuid4

from labkit.course.cells import Cell, digest, emptied, source

_CHECK = re.compile(r"""^[^#\n]*\bcheck\(\s*["']([\w-]+)["']""", re.MULTILINE)


def exercise_in(cell: Cell) -> str | None:
    """The name of the exercise that a cell checks."""
    found = _CHECK.search(source(cell)) if cell["cell_type"] == "code" else None
    return found[1] if found else None


def answers_in(cells: Iterable[Cell], blanks: Container[str]) -> dict[str, list[Cell]]:
    """Each exercise that was worked on: its cell, after those that the student added just above it.

    `blanks` holds the digests of exercise cells as the course gave them.
    """
    answers: dict[str, list[Cell]] = defaultdict(list)
    added: list[Cell] = []
    for cell in cells:
        if name := exercise_in(cell):
            if mine := (added if digest([source(cell)]) in blanks else [*added, cell]):
                answers[name] += mine
            added = []
        elif re.fullmatch(r"cell-\d+", cell.get("id", "cell-0")):
            added = []
        elif source(cell).strip():
            added.append(cell)
    return answers


def with_answers(cells: Iterable[Cell], answers: Mapping[str, list[Cell]]) -> list[Cell]:
    """The cells of a new edition, with each answer in the place of its exercise."""
    merged = []
    for cell in cells:
        carried = answers.get(exercise_in(cell) or "", [])
        merged += [emptied(mine) | {"id": uuid4().hex} for mine in carried]
        if not any(map(exercise_in, carried)):
            merged.append(cell)
    return merged
