"""The course's notebooks, and a student's own copies of them."""

import json
from pathlib import Path
from typing import Any

from labkit.course.cells import emptied, source
from labkit.errors import BadInput, not_one_of
from labkit.files.writing import keep_aside, write_whole
from labkit.i18n import LANGUAGES
from labkit.paths import COURSE, home, make_home


def notebooks(language: str) -> list[Path]:
    return sorted((COURSE / "notebooks" / language).glob("*.ipynb"))


def copy_of(original: Path) -> Path:
    return home() / original.relative_to(COURSE)


def read_notebook(path: Path) -> dict[str, Any] | None:
    """A copy's contents, or None if it is damaged."""
    try:
        notebook: dict[str, Any] = json.loads(path.read_bytes())
        notebook["metadata"].get("labkit", {}).get("edition")
        [(cell["cell_type"], source(cell)) for cell in notebook["cells"]]
    except (ValueError, LookupError, TypeError, AttributeError):
        return None
    return notebook


def write_copy(path: Path, notebook: dict[str, Any]) -> None:
    """Write it with no outputs, which would give away what the student is asked to predict."""
    unrun = notebook | {"cells": list(map(emptied, notebook["cells"]))}
    write_whole(path, json.dumps(unrun, ensure_ascii=False, indent=1).encode(errors="backslashreplace"))


def reset(name: str, language: str) -> tuple[Path, Path | None]:
    """A clean copy, and where the old one went. `name` may be a path, a name or just the number."""
    typed = Path(name.replace("\\", "/").lower())
    originals = {
        path.stem: path
        for path in notebooks(typed.parent.name if typed.parent.name in LANGUAGES else language)
    }
    matches = [path for stem, path in originals.items() if typed.stem.zfill(2) in (stem, stem[:2], stem[3:])]
    if not matches:
        raise BadInput(not_one_of(name, originals))
    make_home()
    copy = copy_of(matches[0])
    kept = keep_aside(copy) if copy.exists() else None
    write_copy(copy, json.loads(matches[0].read_bytes()))
    return copy, kept
