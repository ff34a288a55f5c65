"""Markdown in which a user's text stays text."""

import re
from collections.abc import Sequence

from labkit.i18n import direction

Row = dict[str, object]


def inline(text: object) -> str:
    """One line, with no link, tag or table border. `Code` in backticks stays code."""
    parts = re.split(r"((?<!`)`[^`|\\]+`(?!`))", " ".join(str(text).split()))
    parts[::2] = [
        re.sub(r"[\\`*\[\]<>|&~$#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", part) for part in parts[::2]
    ]
    return "".join(parts)


def block(text: str) -> str:
    """Every line gets a margin, so that none can close the fence or pass for an answer in state.md."""
    return "\n".join(["```text", *(f"| {line}".rstrip() for line in text.splitlines()), "```"])


def table(rows: Sequence[Row]) -> str:
    if not rows:
        return "—"
    lines = [map(inline, rows[0]), ["---"] * len(rows[0]), *(map(inline, row.values()) for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def document(title: str, *parts: str) -> str:
    body = "\n\n".join([f"# {inline(title)}", *filter(None, parts)])
    if direction() == "ltr":
        return body + "\n"
    body = re.sub(r"(?ms)^```\w+$.*?^```$", r'<div dir="ltr">\n\n\g<0>\n\n</div>', body)
    return f'<div dir="rtl">\n\n{body}\n\n</div>\n'


def section(title: str, *parts: str) -> str:
    return "\n\n".join([f"## {title}", *filter(None, parts)])
