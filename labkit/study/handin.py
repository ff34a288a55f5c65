"""The file that a student hands in. It is data only, and it restores their progress on another machine."""

import json
import re
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from labkit.content import package_version
from labkit.errors import BadInput
from labkit.files.reading import MB, check_size, read_json
from labkit.files.writing import write_whole
from labkit.i18n import _
from labkit.study import progress
from labkit.study.progress import KINDS, Entry

FORMAT = 1
MAX_HAND_IN = 5 * MB


class HandIn(NamedTuple):
    name: str
    package: dict[str, str]
    entries: list[Entry]


def file_name(name: str) -> str:
    return re.sub(r"[^\w\u200c]+", "-", name).strip("-")[:60] + "_hand-in.labkit.json"


def export(name: str, path: Path) -> None:
    if not name.strip():
        raise BadInput(_("Give your name, as your instructor knows it."))
    entries = progress.entries()
    if path.exists() and not _is_contained(path, entries):
        raise BadInput(
            _("It holds something that this export would erase. Choose another file."), f"`{path}`"
        )
    rows = [entry._asdict() | {"at": entry.at.isoformat()} for entry in entries]
    data = {"labkit_hand_in": FORMAT, "name": name.strip(), "package": package_version(), "entries": rows}
    encoded = json.dumps(data, ensure_ascii=False).encode(errors="backslashreplace")
    check_size(path, len(encoded), MAX_HAND_IN)
    write_whole(path, encoded)


def _is_contained(path: Path, entries: list[Entry]) -> bool:
    try:
        return {entry.id for entry in read(path).entries} <= {entry.id for entry in entries}
    except BadInput:
        return False


def restore(path: Path) -> int:
    """Add a hand-in's entries to this machine's progress, which loses nothing. Returns how many were new."""
    return progress.add(read(path).entries)


def read(path: Path) -> HandIn:
    data = read_json(path, MAX_HAND_IN)
    try:
        _expect(data, {"labkit_hand_in": int})
        if data["labkit_hand_in"] != FORMAT:
            raise BadInput(_("This labkit reads format {known} only.", known=FORMAT))
        _expect(data, {"name": str, "package": dict, "entries": list})
        _expect(data["package"], {"version": str, "hash": str})
        entries = [_entry(number, row) for number, row in enumerate(data["entries"], 1)]
    except BadInput as error:
        raise error.at(f"`{path}`") from None
    return HandIn(data["name"], data["package"], sorted(entries, key=lambda entry: entry.at))


def _entry(number: int, row: Any) -> Entry:
    try:
        _expect(row, {"id": str, "at": str, "kind": str, "subject": str, "data": dict})
        if row["kind"] not in KINDS:
            raise _damaged("kind")
        _expect(row["data"], KINDS[row["kind"]])
        for key, kind in KINDS[row["kind"]].items():
            if kind is list and not all(type(name) is str for name in row["data"][key]):
                raise _damaged(key)
        at = datetime.fromisoformat(row["at"])
        if at.tzinfo is None or not 1970 <= at.year < 3000:
            raise _damaged("at")
    except ValueError as error:
        problem = error if isinstance(error, BadInput) else _damaged("at")
        raise problem.at(_("entry {number}", number=number)) from None
    return Entry(row["id"], at, row["kind"], row["subject"], row["data"])


def _expect(data: Any, fields: dict[str, type]) -> None:
    for key, kind in fields.items():
        if type(data) is not dict or type(data.get(key)) is not kind:
            raise _damaged(key)


def _damaged(key: str) -> BadInput:
    return BadInput(_("It is not a whole hand-in: `{key}` is missing or damaged. Export it again.", key=key))
