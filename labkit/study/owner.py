"""Whose work the home holds."""

import json
from typing import NamedTuple
from uuid import uuid4

from labkit.files.writing import write_whole
from labkit.paths import home, make_home


class Owner(NamedTuple):
    """A random id, which picks the student's first variants, and the name that they last exported under."""

    id: str
    name: str = ""


def owner() -> Owner:
    """The home's owner. The first call draws the id."""
    try:
        return Owner(**json.loads((home() / ".owner.json").read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        set_owner(new := Owner(uuid4().hex))
        return new


def set_owner(new: Owner) -> None:
    write_whole(make_home() / ".owner.json", json.dumps(new._asdict()).encode())
