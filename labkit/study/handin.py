"""The file that a student hands in. It is data only, and it restores their progress on another machine."""

import json
import re
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from labkit.content import package_version
from labkit.errors import BadInput
from labkit.files.reading import MB, check_size, read_json
from labkit.files.writing import write_whole
from labkit.i18n import _
from labkit.study import assessment, progress
from labkit.study.owner import Owner, owner, set_owner
from labkit.study.progress import KINDS, OPTIONAL, Entry
from labkit.text import fold

FORMAT = 2
MAX_HAND_IN = 5 * MB
MAX_TEXT = 50_000  # characters


class HandIn(NamedTuple):
    """`student` is the id of the home that it came from. Format 1 has none."""

    name: str
    package: dict[str, str]
    entries: list[Entry]
    student: str = ""


def file_name(name: str) -> str:
    return re.sub(r"[^\w\u200c]+", "-", name).strip("-")[:60] + "_hand-in.labkit.json"


def deeds(entries: Iterable[Entry]) -> set[str]:
    """What these entries record, to compare two exports by. A sitting's draft is one, however it grew."""
    return {entry.data.get("sitting") or entry.id if entry.kind == "draft" else entry.id for entry in entries}


def own_deeds(entries: Iterable[Entry]) -> set[str]:
    """Those that no other student has by chance. An exercise's result has the same id for everybody."""
    return deeds(entry for entry in entries if entry.kind != "exercise")


def export(name: str, path: Path) -> list[str]:
    """Write the hand-in. Returns what the student should know before they send it."""
    if not (name := name.strip()):
        raise BadInput(_("Give your name, as your instructor knows it."))
    mine = HandIn(name, package_version(), progress.entries(), owner().id)
    if path.exists():
        _may_replace(path, mine)
    warnings = _unfinished(mine.entries)
    entries = [entry._replace(data=_cut(entry.data)) for entry in mine.entries]
    if cut := [new.subject for new, old in zip(entries, mine.entries, strict=True) if new.data != old.data]:
        message = _("A text of `{names}` is cut at {limit} characters in the file. It stays whole here.")
        warnings.append(message.format(names=", ".join(dict.fromkeys(cut)), limit=MAX_TEXT))
    if len(encoded := _encode(mine, entries)) > MAX_HAND_IN:
        last = {(entry.kind, entry.subject): entry for entry in entries}
        needed = [e for e in entries if e.kind not in ("draft", "project") or last[e.kind, e.subject] is e]
        encoded = _encode(mine, needed)
        warnings.append(_("Earlier drafts are left out, to keep the file small. They stay here."))
    check_size(path, len(encoded), MAX_HAND_IN)
    write_whole(path, encoded)
    set_owner(Owner(mine.student, name))
    return warnings


def _may_replace(path: Path, mine: HandIn) -> None:
    try:
        old = read(path)
    except BadInput:
        old = None
    if old and old.student != mine.student and fold(old.name) != fold(mine.name):
        raise BadInput(_("It is the hand-in of {name}. Choose another file.", name=old.name), f"`{path}`")
    if not old or not deeds(old.entries) <= deeds(mine.entries):
        message = _("It holds something that this export would erase. Choose another file.")
        raise BadInput(message, f"`{path}`")


def _unfinished(entries: list[Entry]) -> list[str]:
    works = assessment.work(entries).values()
    found = {
        _("Written but not committed: `{names}`."): [mine.question for mine in works if mine.draft.strip()],
        _("Committed but not marked: `{names}`."): [mine.question for mine in works if mine.unmarked],
    }
    return [message.format(names=", ".join(names)) for message, names in found.items() if names]


def _cut(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _cut(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_cut, value))
    return value[:MAX_TEXT] + " […]" if isinstance(value, str) and len(value) > MAX_TEXT else value


def _encode(mine: HandIn, entries: list[Entry]) -> bytes:
    rows = [{key: value for key, value in entry._asdict().items() if value is not None} for entry in entries]
    data = {"labkit_hand_in": FORMAT, **mine._asdict(), "entries": rows}
    return json.dumps(data, ensure_ascii=False, default=datetime.isoformat).encode(errors="backslashreplace")


def restore(path: Path, *, merge: bool = False) -> tuple[str, int]:
    """Add a hand-in's entries to this machine's progress. Returns whose it is, and how many were new.

    One that may be another person's is added only with `merge`.
    """
    theirs, me = read(path), owner()
    if not (merge or _is_mine(theirs, me)):
        message = _(
            "It is the hand-in of {name}, and the work on this machine may be another person's. "
            "Joining them cannot be undone. If both are yours, add `--merge`."
        )
        raise BadInput(message.format(name=theirs.name), f"`{path}`")
    added = progress.add(theirs.entries)
    if not me.name or fold(me.name) == fold(theirs.name):
        set_owner(Owner(theirs.student or me.id, me.name or theirs.name))
    return theirs.name, added


def _is_mine(theirs: HandIn, me: Owner) -> bool:
    """A name alone does not settle it, since two students may share one."""
    if theirs.student == me.id:
        return True
    if me.name and fold(me.name) != fold(theirs.name):
        return False
    here = progress.entries()
    if me.name and not own_deeds(here):
        return True
    return deeds(here) <= deeds(theirs.entries) or bool(own_deeds(here) & own_deeds(theirs.entries))


def read(path: Path) -> HandIn:
    data = read_json(path, MAX_HAND_IN)
    try:
        _expect(data, {"labkit_hand_in": int})
        if not 1 <= (version := data["labkit_hand_in"]) <= FORMAT:
            raise BadInput(_("It has format {found}. Update labkit to read it.", found=version))
        _expect(data, {"name": str, "package": dict, "entries": list}, {"student": str})
        _expect(data["package"], {"version": str, "hash": str})
        entries = [_entry(number, row) for number, row in enumerate(data["entries"], 1)]
    except BadInput as error:
        raise error.at(f"`{path}`") from None
    if version == 1:  # its times are all UTC, and the reader's zone is the best guess at the student's
        entries = [entry._replace(at=entry.at.astimezone()) for entry in entries]
    entries.sort(key=lambda entry: entry.order)
    return HandIn(data["name"], data["package"], entries, data.get("student", ""))


def _entry(number: int, row: Any) -> Entry:
    try:
        _expect(row, {"id": str, "at": str, "kind": str, "subject": str, "data": dict}, {"after": str})
        if row["kind"] not in KINDS:
            raise _damaged("kind")
        _expect(row["data"], KINDS[row["kind"]], OPTIONAL.get(row["kind"]))
        row["data"].pop("_after", None)  # the progress file's own name for `after`
        after = _moment(row, "after") if "after" in row else None
        return Entry(row["id"], _moment(row, "at"), row["kind"], row["subject"], row["data"], after)
    except BadInput as error:
        raise error.at(_("entry {number}", number=number)) from None


def _moment(row: dict[str, Any], key: str) -> datetime:
    try:
        moment = datetime.fromisoformat(row[key])
    except ValueError:
        raise _damaged(key) from None
    if moment.tzinfo is None or not 1971 <= moment.year < 3000:
        raise _damaged(key)
    return moment


def _expect(data: Any, fields: dict[str, Any], optional: dict[str, Any] | None = None) -> None:
    for key, kind in fields.items():
        if type(data) is not dict or not _is(data.get(key), kind):
            raise _damaged(key)
    for key, kind in (optional or {}).items():
        if key in data and not _is(data[key], kind):
            raise _damaged(key)


def _is(value: Any, kind: Any) -> bool:
    """Whether a JSON value has a type such as `str` or `list[dict[str, str]]`."""
    if type(kind) is type:
        return type(value) is kind
    return type(value) is kind.__origin__ and all(
        _is(item, kind.__args__[-1]) for item in (value.values() if type(value) is dict else value)
    )


def _damaged(key: str) -> BadInput:
    return BadInput(_("It is not a whole hand-in: `{key}` is missing or damaged. Export it again.", key=key))
