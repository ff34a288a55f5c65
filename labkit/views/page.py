"""Output that reads well with no kernel and in an untrusted notebook, and that nbval compares in full.

So it is whole HTML with inline styles. Every plain string is escaped; only `Markup` is trusted.
"""

import re
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from html import unescape
from typing import Any, Literal, TypeVar

from markupsafe import Markup, escape

from labkit.i18n import direction, language
from labkit.study.headings import LINK

Draw = TypeVar("Draw", bound=Callable[..., "Page"])

# Pale fills under dark ink read the same in the light and the dark theme.
INK = "#1a1a1a"
GREEN, RED, AMBER, BLUE, GREY = "#c8ecd0", "#f9cfcf", "#fde9b8", "#cfe3fb", "#e0e0e0"


class Page:
    """An output, in the current language's direction. Each plain text among `parts` is a paragraph."""

    def __init__(self, *parts: object) -> None:
        self.body = Markup().join(
            part if hasattr(part, "__html__") else paragraph(str(part)) for part in parts
        )
        self.html = Markup(
            '<div dir="{}" lang="{}" class="mathjax_ignore" style="text-align:{};line-height:1.7;'
            'overflow-wrap:break-word">{}</div>'
        ).format(direction(), language(), start_side(), self.body)

    def __html__(self) -> Markup:
        return self.body

    def __repr__(self) -> str:
        text = re.sub(
            r"</(div|li|tr|pre|summary)>|<br>", "\n", re.sub(r"</t[dh]><t", " | <t", str(self.body))
        )
        return re.sub(r"\n+", "\n", unescape(re.sub(r"<[^>]*>", "", text))).strip()

    def _repr_mimebundle_(self, **options: object) -> dict[str, Any]:
        return {"text/html": str(self.html), "text/plain": repr(self)}


def shows(module: str, name: str) -> Callable[[Draw], Draw]:
    """Make a notebook draw a class with this function. Naming the class spares importing it."""

    def register(draw: Draw) -> Draw:
        if "IPython" in sys.modules and (shell := sys.modules["IPython"].get_ipython()):
            formatter = shell.display_formatter.mimebundle_formatter
            formatter.for_type_by_name(module, name, lambda value: draw(value)._repr_mimebundle_())
        return draw

    return register


def prose(text: object) -> Markup:
    """Text, with what stands in backticks set as code and left to right, and links to notebooks."""
    if hasattr(text, "__html__"):
        return escape(text)
    html = re.sub(rf"`([^`\n]+)`|{LINK.pattern}", _code_or_link, str(escape(text)))
    return Markup(html.replace("\n", "<br>"))


def aside(text: object) -> Markup:
    return Markup('<div style="margin:0.2em 0;font-size:90%;opacity:0.8">{}</div>').format(prose(text))


def paragraph(text: object) -> Markup:
    return Markup('<div style="margin:0.4em 0">{}</div>').format(prose(text))


def strong(text: object) -> Markup:
    return Markup("<strong>{}</strong>").format(prose(text))


def code(text: str) -> Markup:
    return Markup('<pre dir="ltr" style="text-align:left;white-space:pre-wrap">{}</pre>').format(text)


def word(text: object) -> Markup:
    """An id or a code value, left to right and on one line."""
    return Markup('<bdi style="white-space:nowrap">{}</bdi>').format(text)


def chip(text: object, colour: str) -> Markup:
    style = f"background-color:{colour};color:{INK};padding:2px 8px;border-radius:4px;white-space:nowrap"
    return Markup('<bdi style="{}">{}</bdi>').format(style, text)


def panel(colour: str, title: str, *parts: object) -> Page:
    return Page(paragraph(chip(title, colour)), *parts)


def folded(title: str, *parts: object) -> Markup:
    return Markup("<details><summary>{}</summary>{}</details>").format(title, Page(*parts))


def grid(
    header: Sequence[object], rows: Iterable[Sequence[object]], *, ltr: bool = False, dense: bool = False
) -> Markup:
    """A table. One that holds nothing but code values stays left to right."""
    side, (padding, size) = "left" if ltr else start_side(), (4, 11) if dense else (8, 13)

    def row(tag: str, cells: Sequence[object]) -> str:
        style = f"text-align:{side};padding:3px {padding}px;max-width:none"
        return "<tr>" + "".join(f'<{tag} style="{style}">{_cell(cell)}</{tag}>' for cell in cells) + "</tr>"

    return Markup(
        f'<div dir="{"ltr" if ltr else direction()}" style="overflow:auto">'
        f'<table style="margin:0.4em 0;border-collapse:collapse;table-layout:auto;font-size:{size}px">'
        f"<thead>{row('th', header)}</thead><tbody>{''.join(row('td', cells) for cells in rows)}</tbody>"
        "</table></div>"
    )


def records(rows: Sequence[Mapping[str, object]], *, ltr: bool = False) -> Page:
    """A table with a row for each dict, and a column for each key that any of them has."""
    keys = list(dict.fromkeys(key for row in rows for key in row))
    return Page(grid(keys, [[row.get(key, "") for key in keys] for row in rows], ltr=ltr))


def _code_or_link(found: re.Match[str]) -> str:
    value, words, address = found.groups()
    if not value:
        return f'<a href="{address}">{words}</a>'
    if direction() == "rtl" and re.search("[ -]", value):
        # As a block: split over two lines, it would be read out of order.
        return f'<code dir="ltr" style="display:inline-block;text-align:left">{value}</code>'
    return f'<code dir="ltr">{value}</code>'


def _cell(value: object) -> Markup:
    """A Latin text in a Persian table would otherwise have its full stop on the wrong side."""
    html = prose(value)
    return Markup("<bdi>{}</bdi>").format(html) if direction() == "rtl" and html.isascii() else html


def start_side() -> Literal["left", "right"]:
    """The side at which a line of the current language starts."""
    return "right" if direction() == "rtl" else "left"
