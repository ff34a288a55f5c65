"""The pieces of a student's own ledger: each right answer's source, kept in a file under their folder."""

import ast
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from labkit.files.writing import write_whole
from labkit.i18n import _
from labkit.paths import home, make_home
from labkit.study.catalogue import Exercise, exercise, exercises, run
from labkit.study.exercises import Wrong
from labkit.study.student_code import instructions


class Statement(NamedTuple):
    """A top-level statement: its text, the names that it binds and reads, and the packages it imports."""

    text: str
    binds: frozenset[str]
    reads: frozenset[str]
    imports: frozenset[str]


def all_pieces() -> list[Exercise]:
    """The ledger's exercises, in the order of its file."""
    return [task for task in map(exercise, exercises()) if task.piece]


def folder() -> Path:
    return home() / "pieces"


def kept() -> dict[str, str]:
    """The source of each piece that the student got right, by exercise. A damaged one is left out."""
    found = {}
    for task in all_pieces():
        with suppress(OSError, ValueError):
            source = (folder() / f"{task.name}.py").read_text(encoding="utf-8")
            if task.defines in _bindings([source]):
                found[task.name] = source
    return found


def keep(task: Exercise, source: str) -> None:
    make_home()
    write_whole(folder() / f"{task.name}.py", source.encode())


def written(task: Exercise, answer: object, notebook: Mapping[str, Any]) -> str | None:
    """The answer's source, after the helpers, constants and imports that it uses. None if it has none."""
    others = [source for name, source in kept().items() if name != task.name]
    known = _bindings([*others, *notebook.get("_ih", ())])  # IPython keeps each cell that was run in `_ih`
    own_name = next((name for name in (task.defines, *known) if notebook.get(name) is answer), None)
    if own_name not in known or not callable(answer):
        return None
    supplied, reserved = run(task.name, {}).keys(), run(all_pieces()[-1].name, {}).keys()
    taken, needed = _bindings(others), dict[str, Statement]()

    def gather(name: str, used: str) -> None:
        needed[name] = statement = known[name]
        if statement.imports - sys.stdlib_module_names:
            message = _(
                "Your ledger must run on plain Python, and `{name}` comes from outside. Do without it."
            )
            raise Wrong(message.format(name=used))
        if name != task.defines and (name in reserved or taken.get(name, statement) != statement):
            raise Wrong(_("Another part of your ledger uses the name `{name}`. Choose another.", name=name))
        for read in sorted(statement.reads & known.keys() - supplied):
            if read not in needed:
                gather(read, read if name == own_name else used)
        needed[name] = needed.pop(name)  # after all that it reads

    gather(own_name, own_name)
    alias = [] if own_name == task.defines else [f"{task.defines} = {own_name}"]
    return "\n\n\n".join([*dict.fromkeys(statement.text for statement in needed.values()), *alias]) + "\n"


def statements(source: str) -> list[Statement]:
    """The top-level statements of some code, with the comments inside them. None, if it does not compile."""
    lines, found = source.split("\n"), []
    with suppress(SyntaxError):
        for node in ast.parse(source).body:
            first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
            text = "\n".join(lines[first - 1 : node.end_lineno])
            steps = list(instructions(compile(text, "", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)))

            def named(*operations: str) -> frozenset[str]:
                return frozenset(step.argval.partition(".")[0] for step in steps if step.opname in operations)  # noqa: B023

            found.append(
                Statement(text, named("STORE_NAME"), named("LOAD_NAME", "LOAD_GLOBAL"), named("IMPORT_NAME"))
            )
    return found


def _bindings(sources: Iterable[str]) -> dict[str, Statement]:
    """For each name, the last statement that bound it."""
    return {name: found for source in sources for found in statements(source) for name in found.binds}
