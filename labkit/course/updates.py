"""Brings a student's copies up to today's course, and loses nothing that they wrote.

A copy that they never changed is replaced. A changed one is first kept aside, and its answers are carried
into the new edition. `.copies.json` in the home records what the course has given, and what was kept.
"""

import json
import sys
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from labkit.course.answers import answers_in, exercise_in, with_answers
from labkit.course.cells import Cell, digest, source
from labkit.course.copies import copy_of, notebooks, read_notebook, write_copy
from labkit.files.writing import keep_aside, write_whole
from labkit.i18n import LANGUAGES, _
from labkit.paths import COURSE, home, make_home

# What version 1.0.0 gave, which kept no record in the home.
_FIRST_RELEASE = Path(__file__).with_name("given-in-1.0.0.json")


@dataclass
class Kept:
    """A changed copy that was set aside, and the exercises whose answers were and were not carried over."""

    file: str
    carried: list[str] = field(default_factory=list)
    left: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        sentences = [_("Your earlier copy is kept whole as `{file}`.", file=self.file)]
        if self.carried:
            message = _("These answers are now in the new notebooks: `{names}`.")
            sentences.append(message.format(names=", ".join(self.carried)))
        if self.left:
            message = _("These answers have no place in the new notebooks, and are only there: `{names}`.")
            sentences.append(message.format(names=", ".join(self.left)))
        return " ".join(sentences)


def update() -> list[str]:
    """Make and renew the copies. Returns a sentence for each that was kept aside or is damaged."""
    write_whole(make_home() / ".python", sys.executable.encode())  # for the lab's run_checks.py
    record = _record()
    given = {*record["given"], *json.loads(_FIRST_RELEASE.read_bytes())}
    notices = []
    for kept in _renew(given):
        record["kept"].append(asdict(kept))
        _save(record)
        notices.append(str(kept))
    if (now_given := sorted({*record["given"], *gifts()})) != record["given"]:
        _save(record | {"given": now_given})
    return notices + damaged()


def kept_copies() -> list[Kept]:
    """What updates have set aside, for as long as the student keeps the file."""
    return [Kept(**kept) for kept in _record()["kept"] if (home() / kept["file"]).exists()]


def damaged() -> list[str]:
    """A sentence for each copy that cannot be read. It is left as it is."""
    message = _("`{name}` is damaged. For a clean copy, run `labkit reset {name}`.")
    return [
        message.format(name=f"{language}/{original.stem}")
        for language in LANGUAGES
        for original in notebooks(language)
        if copy_of(original).exists() and read_notebook(copy_of(original)) is None
    ]


def gifts() -> Iterator[str]:
    """What today's course gives: each file's name, and the digest of each lab file and blank exercise."""
    for original in _lab_files():
        yield from (original.relative_to(COURSE).as_posix(), _file_digest(original))
    for language in LANGUAGES:
        for original in notebooks(language):
            yield original.relative_to(COURSE).as_posix()
            cells = json.loads(original.read_bytes())["cells"]
            yield from (digest([source(cell)]) for cell in cells if exercise_in(cell))


def _renew(given: set[str]) -> Iterator[Kept]:
    yield from _renew_lab(given)
    for language in LANGUAGES:
        yield from _renew_notebooks(language, given)


def _renew_lab(given: set[str]) -> Iterator[Kept]:
    for original in _lab_files():
        copy, theirs = copy_of(original), _file_digest(original)
        if copy.exists():
            if (mine := _file_digest(copy)) == theirs:
                continue
            if mine not in given:
                if theirs in given or copy.name == "evaluator.py":  # there is no news, or it is their answer
                    continue
                yield Kept(_name(keep_aside(copy)))
        write_whole(copy, original.read_bytes())


def _renew_notebooks(language: str, given: set[str]) -> Iterator[Kept]:
    originals = {copy_of(path): json.loads(path.read_bytes()) for path in notebooks(language)}
    outdated = {
        path: mine
        for path in sorted((home() / "notebooks" / language).glob("*.ipynb"))
        if (path in originals or _name(path) in given)  # any other notebook is the student's own
        and (mine := read_notebook(path))
        and _edition(mine) != _edition(originals.get(path, {}))
    }
    due = {path: new for path, new in originals.items() if path in outdated or not path.exists()}
    places = {exercise_in(cell) for new in due.values() for cell in new["cells"]}
    answers: dict[str, list[Cell]] = {}
    for path, mine in outdated.items():
        if digest(text for cell in mine["cells"] if (text := source(cell)).strip()) != _edition(mine):
            found = answers_in(mine["cells"], given)
            carried = [name for name in found if name in places]
            answers |= {name: answers.get(name, []) + found[name] for name in carried}
            yield Kept(_name(keep_aside(path)), carried, [name for name in found if name not in places])
    for path, new in due.items():
        write_copy(path, new | {"cells": with_answers(new["cells"], answers)})
    for path in outdated.keys() - originals.keys():
        path.unlink()


def _edition(notebook: dict[str, Any]) -> str | None:
    """The digest of the cells that the notebook was built with."""
    edition: str | None = notebook.get("metadata", {}).get("labkit", {}).get("edition")
    return edition


def _lab_files() -> list[Path]:
    return sorted(path for path in (COURSE / "lab").rglob("*") if path.suffix in (".py", ".md", ".json"))


def _file_digest(path: Path) -> str:
    return digest([path.read_text(encoding="utf-8", errors="replace")])


def _name(path: Path) -> str:
    return path.relative_to(home()).as_posix()


def _record() -> dict[str, list[Any]]:
    try:
        record: dict[str, list[Any]] = json.loads((home() / ".copies.json").read_bytes())
    except (FileNotFoundError, ValueError):  # without it, more is kept aside and nothing is lost
        return {"given": [], "kept": []}
    return record


def _save(record: dict[str, list[Any]]) -> None:
    write_whole(home() / ".copies.json", json.dumps(record).encode())
