"""What is typed in a text box, kept in the progress file.

A *sitting* is one spell of typing in one box of one tab. It has one draft, which each edit replaces, so two
tabs never overwrite each other.
"""

from datetime import datetime
from pathlib import Path
from typing import Any

from labkit.files.reading import MB, read_text
from labkit.files.writing import write_whole
from labkit.study import progress

_A_SENTENCE = 80  # characters


def save(name: str, text: str, at: datetime, *, sitting: str = "", edit: int = 0, **details: Any) -> bool:
    """Store a sitting's text after its `edit`-th change. Returns False if it, or a later one, is there."""
    same = [entry for entry in progress.entries(name) if sitting and entry.data.get("sitting") == sitting]
    if any(entry.data.get("edit", 0) >= edit for entry in same):
        return False
    # A draft that loses much at one stroke stays, since the stroke may have been a slip.
    outdone = [entry.id for entry in same[-1:] if len(entry.data["text"]) < len(text) + _A_SENTENCE]
    progress.record("draft", name, at, replacing=outdone, text=text, sitting=sitting, edit=edit, **details)
    return True


def save_file(path: Path, template: str, name: str, text: str, at: datetime, **edit: Any) -> bool:
    """The same, for a box that edits a file. What an editor has put there meanwhile is kept as a draft."""
    known = [template, *(entry.data["text"] for entry in progress.entries(name) if entry.kind == "draft")]
    if path.exists() and (there := read_text(path, MB)) not in known:
        save(name, there, at)
    new = save(name, text, at, **edit)
    if text == latest(name):
        write_whole(path, text.encode(errors="replace"))
    return new


def latest(name: str) -> str:
    return next((e.data["text"] for e in reversed(progress.entries(name)) if e.kind == "draft"), "")


def others(name: str, shown: str) -> list[str]:
    """The drafts, newest first, that are no part of `shown`, of a committed answer or of a newer draft."""
    history = progress.entries(name)
    seen = [shown, *(entry.data["text"] for entry in history if entry.kind == "answer")]
    found: list[str] = []
    for entry in reversed(history):
        if entry.kind == "draft" and not any(entry.data["text"] in text for text in (*seen, *found)):
            found.append(entry.data["text"])
    return found
