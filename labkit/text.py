"""Text as people type it, and as terminals show it."""

import io
import re
import sys
import unicodedata
from collections.abc import Sequence

_PERSIAN = str.maketrans("\u064a\u0649\u0643۰۱۲۳۴۵۶۷۸۹٠١٢٣٤٥٦٧٨٩", "ییک01234567890123456789", "\u0640")
_CONTROLS = {code: f"\\x{code:02x}" for code in (*range(32), *range(127, 160))}


def fold(typed: str) -> str:
    """For matching typed words, never for hashing: no case, marks, invisible characters or stray spaces."""
    if not typed.isascii():
        typed = unicodedata.normalize("NFKD", typed)
        for letter in set(typed):  # a long text has few different ones
            plain = "" if unicodedata.category(letter) in ("Mn", "Cf") else letter.translate(_PERSIAN)
            if plain != letter:
                typed = typed.replace(letter, plain)
    return " ".join(typed.casefold().split())


def writing_direction(text: str) -> str:
    """`rtl` if a quarter of the opening words are Persian. The very first is often a Latin term."""
    words = re.findall(r"[^\W\d_]+", text[:500])
    return "rtl" if 4 * sum("\u0600" <= word[0] <= "\u06ff" for word in words) >= len(words) > 0 else "ltr"


def printable(text: str) -> str:
    """Text for a terminal, line by line. A control character is shown, never obeyed."""
    return "\n".join(line.expandtabs().translate(_CONTROLS) for line in text.split("\n"))


def aligned(rows: Sequence[Sequence[str]]) -> str:
    """Rows as columns for a terminal. A control character is shown, never obeyed."""
    cells = [[cell if cell.isprintable() else cell.translate(_CONTROLS) for cell in row] for row in rows]
    widths = [min(60, max(map(len, column))) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def utf8_console() -> None:
    """Print Persian whatever the locale or the code page is."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="surrogateescape")
