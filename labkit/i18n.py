"""The current language, and messages in it.

A message is written in English where it is used, and that text is its key in `locale/<language>/*.toml`.
Code values go in backticks, which the views set left to right.
"""

import os
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache

LANGUAGES = {"en": "English", "fa": "فارسی"}
RIGHT_TO_LEFT = {"fa"}

_language = "en"


def set_language(code: str) -> None:
    """Choose the language of every explanation, widget, plot and error from here on."""
    global _language
    if code not in LANGUAGES:
        known = ", ".join(LANGUAGES)
        raise ValueError(_("`{code}` is not a language of the course: {known}.", code=code, known=known))
    _language = code


@contextmanager
def speaking(code: str) -> Iterator[None]:
    """Another language for the length of a `with` block."""
    before = _language
    set_language(code)
    try:
        yield
    finally:
        set_language(before)


def language() -> str:
    return _language


def direction() -> str:
    return "rtl" if _language in RIGHT_TO_LEFT else "ltr"


def _(message: str, /, **values: object) -> str:
    """`message` in the current language, with its {placeholders} filled."""
    text = message if _language == "en" else catalogue(_language).get(message, message)
    return text.format(**values) if values else text


def N_(message: str) -> str:
    """Mark a message that is kept in a table now and passed to `_` when it is shown."""
    return message


def pick(texts: Mapping[str, str]) -> str:
    """The current language's text, from data that holds one for each language."""
    return texts[_language]


def isolate(text: str) -> str:
    """Plain text that keeps the language's direction wherever it is placed, with code left to right."""
    if _language not in RIGHT_TO_LEFT:
        return text
    return "\u2067" + re.sub(r"`([^`]*)`", "\u2066\\1\u2069", text) + "\u2069"


@cache
def catalogue(code: str) -> dict[str, str]:
    import tomllib
    from pathlib import Path

    messages: dict[str, str] = {}
    for path in sorted(Path(__file__).with_name("locale").joinpath(code).glob("*.toml")):
        messages |= tomllib.loads(path.read_text(encoding="utf-8"))
    return messages


if os.environ.get("LABKIT_LANG") in LANGUAGES:
    set_language(os.environ["LABKIT_LANG"])

# A kernel starts in the language of its notebook's folder, so that any cell can be the first one run.
if "ipykernel" in sys.modules:
    for _folder in LANGUAGES.keys() & re.split(r"[\\/]", os.environ.get("JPY_SESSION_NAME", ""))[-2:-1]:
        set_language(_folder)
