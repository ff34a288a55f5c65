"""Links to the heading that teaches a point, in the current language, read from the notebooks' sources.

An exercise is taught under the last `##` heading before it. A section of the lesson is taught under the
heading that follows `<!-- section N -->`, or else by the notebook whose front matter lists it.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from labkit.i18n import LANGUAGES, _, language
from labkit.paths import COURSE

LINK = re.compile(r"\[([^\]\n]+)\]\((\d\d-[a-z0-9-]+\.ipynb#cell-id=cell-\d+)\)")


class Heading(NamedTuple):
    """A heading: its notebook's name, the number of its cell there, and its text in each language."""

    notebook: str
    cell: int
    titles: dict[str, str]

    def link(self) -> str:
        """A Markdown link, which `Page` draws and `without_links` reduces to its words."""
        title = re.sub(r"[`*]", "", self.titles[language()])
        words = _("“{title}” in notebook {number}", title=title, number=self.notebook[:2])
        # By the cell's id, since JupyterLab cannot follow a link to a heading that is not in ASCII.
        return f"[{words}]({self.notebook}.ipynb#cell-id=cell-{self.cell})"


def heading(point: int | str) -> Heading:
    """The heading that teaches a section of the lesson, by its number, or an exercise, by its name."""
    return _headings()[point]


def reread(point: int | str) -> str:
    """The sentence that sends a student to that heading. It is empty if no notebook teaches the point."""
    return _("Reread {link}.", link=heading(point).link()) if point in _headings() else ""


def without_links(text: str) -> str:
    """The text for a terminal or a file: each link is left as its words."""
    return LINK.sub(r"\1", text)


@cache
def _headings() -> dict[int | str, Heading]:
    found: dict[int | str, Heading] = {}
    for path in sorted((COURSE / "notebooks" / "source").glob("*.md")):
        found |= _taught(path.stem, path.read_text(encoding="utf-8"))
    return found


def _taught(notebook: str, source: str) -> Iterator[tuple[int | str, Heading]]:
    listed = re.search(r"^ +sections: \[(.*)\]", source, re.MULTILINE)
    sections, current = re.findall(r"\d+", listed[1]) if listed else [], Heading(notebook, 0, {})
    cells = filter(str.strip, re.split(r"(^```python\n.*?^```$)", source, flags=re.MULTILINE | re.DOTALL))
    for place, cell in enumerate(cells):
        if cell.startswith("```python"):
            yield from ((name, current) for name in re.findall(r'\bcheck\(\s*"([\w-]+)"', cell))
            continue
        texts = re.split(r"^<!-- \w+ -->$", cell, flags=re.MULTILINE)
        pattern = r"^(?:<!-- section ([\d, ]+) -->\n+)?##? (.+)"
        for same in zip(*(re.findall(pattern, text, re.MULTILINE) for text in texts), strict=False):
            titles = dict(zip(LANGUAGES, (title for _sections, title in same), strict=False))
            current = Heading(notebook, place + 1 if place else 0, titles)  # the build adds a second cell
            yield from ((int(number), current) for number in [*sections, *re.findall(r"\d+", same[0][0])])
            sections = []
