"""The English that goes to a model or comes from one, in the student's language. No model sees these."""

import re
import tomllib
from functools import cache

from labkit.i18n import language
from labkit.paths import COURSE


def translation(text: str) -> str | None:
    """The lines of `text` that have a translation, translated, or None if no line has one."""
    return "\n".join(filter(None, map(_line, text.splitlines()))) or None


def _line(line: str) -> str | None:
    """A line is translated whole or not at all. Only marks, numbers and capitals may be left over."""
    if not (known := _known(language())):
        return None
    pattern = "|".join(map(re.escape, sorted(known, key=len, reverse=True)))
    rest, found = re.subn(pattern, "", line)
    if not found or re.search("[a-z]", rest):
        return None
    return re.sub(pattern, lambda match: known[match[0]], line)


@cache
def _known(code: str) -> dict[str, str]:
    known: dict[str, str] = {}
    for path in sorted((COURSE / "fixtures" / "model" / code).glob("*.toml")):
        known |= tomllib.loads(path.read_text(encoding="utf-8"))
    return known
