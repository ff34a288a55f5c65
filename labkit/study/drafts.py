"""What is typed in a text box, kept in the progress file.

A *sitting* is one spell of typing in one box of one tab. It has one draft, which each edit replaces, so two
tabs never overwrite each other.
"""

from datetime import datetime
from hashlib import sha256
from typing import Any

from labkit.files.reading import MB, read_text
from labkit.files.writing import write_whole
from labkit.graph.git.texts import both_changes
from labkit.paths import home
from labkit.study import progress

_A_SENTENCE = 80  # characters


def home_key() -> str:
    """Tells this home from another that the same browser has seen."""
    return sha256(bytes(home())).hexdigest()[:12]


def save(
    name: str,
    text: str,
    at: datetime,
    *,
    template: str | None = None,
    base: str | None = None,
    sitting: str = "",
    edit: int = 0,
    **details: Any,
) -> bool:
    """Store a sitting's text after its `edit`-th change, and say whether it is the box's latest draft.

    An edit may arrive twice, or after a later one. A box with a `template` edits the home's file `name`. What
    an editor has changed there since the sitting began, from the text `base`, stays in the file too.
    """
    with progress.locked():
        earlier = [entry for entry in progress.entries(name) if entry.kind == "draft"]
        same = [entry for entry in earlier if sitting and entry.data.get("sitting") == sitting]
        if any(entry.data.get("edit", 0) >= edit for entry in same):
            return text == latest(name)
        if template is not None:
            there = in_file(name, template)
            if there not in (template, *(entry.data["text"] for entry in earlier)):
                progress.record("draft", name, at, text=there)
            seen = same[-1].data["text"] if same else base
            whole = text if seen in (None, there) else both_changes(str(seen), text, there)
            write_whole(home() / name, whole.encode(errors="replace"))
        # A draft that loses much at one stroke stays, since the stroke may have been a slip.
        outdone = [entry.id for entry in same[-1:] if len(entry.data["text"]) < len(text) + _A_SENTENCE]
        progress.record(
            "draft", name, at, replacing=outdone, text=text, sitting=sitting, edit=edit, **details
        )
        return True


def in_file(name: str, template: str) -> str:
    """The text of the home's file `name`, which is `template` until the student types."""
    return read_text(home() / name, MB) if (home() / name).exists() else template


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
