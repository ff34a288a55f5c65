"""Tables of the static pages, made to fit a phone."""

import re
from html import escape, unescape

_ROW, _CELL = re.compile(r"<tr\b.*?</tr>", re.S), re.compile(r"<(t[dh])\b([^>]*)>(.*?)</\1>", re.S)
_LONG_NAME = re.compile(r"\w{24,}(?![^<]*>)")  # it needs two lines, and would break inside a word
_LINE = 42  # the characters that fit across a phone
_PROSE = 14  # the narrowest column in which a sentence can still be read

# On a narrow screen each row of a wide table becomes a block, with its column's name beside each value.
STYLE = """
table { max-width: 100%; border-collapse: collapse; }
td, th { border: 1px solid #8884; padding: .2em .5em; }
@media (max-width: 640px) {
  table { font-size: 14px; }
  .wide table, .wide tbody, .wide tr { display: block; border: 0; }
  .wide thead, .wide [data-column]:has(> span:empty, bdi:only-child:empty) { display: none; }
  .wide tr { border: 1px solid #8886; margin: .5em 0; }
  .wide [data-column] { display: flex; gap: .6em; border: 0; text-align: start; overflow-wrap: anywhere; }
  .wide [data-column]::before { content: attr(data-column); flex: 0 0 37%; opacity: .7; font-size: 12px; }
  .wide bdi { white-space: normal !important; }
}
"""


def fitted(html: str) -> str:
    """The same, with each table in a box that may scroll, and a wide one marked for `STYLE`."""
    return re.sub(r"<table\b([^>]*)>(.*?)</table>", _table, html, flags=re.S)


def _table(found: re.Match[str]) -> str:
    attributes, body = found.groups()
    rows = [[_text(cell[3]) for cell in _CELL.finditer(row)] for row in _ROW.findall(body)]
    width = sum(max(map(_width, column)) + 2 for column in zip(*rows, strict=False))
    if width <= _LINE or "<thead" not in body:
        return f"<figure>{found[0]}</figure>"

    def named(row: re.Match[str]) -> str:
        names = iter(map(escape, rows[0]))
        cell = '<{0[1]}{0[2]} data-column="{1}"><span>{0[3]}</span></{0[1]}>'
        breakable = _LONG_NAME.sub(lambda name: name[0].replace("_", "_<wbr>"), row[0])
        return _CELL.sub(lambda old: cell.format(old, next(names, "")), breakable)

    return f'<figure class="wide"><table{attributes}>{_ROW.sub(named, body)}</table></figure>'


def _text(html: str) -> str:
    return unescape(re.sub(r"<[^>]*>", "", html.replace("<br>", " "))).strip()


def _width(text: str) -> int:
    """The characters that a cell needs, once its text is wrapped."""
    return max([min(len(text), _PROSE), *map(len, text.split())])
