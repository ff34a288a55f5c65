"""Links to the heading that teaches a point, in the current language, read from the notebooks' sources.

An exercise is taught under the last `##` heading before it. A section of the lesson is taught under the
heading that follows `<!-- section N -->`, or else by the notebook whose front matter lists it.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple
from urllib.parse import quote

from labkit.i18n import LANGUAGES, RIGHT_TO_LEFT, _, language
from labkit.paths import COURSE

LINK = re.compile(r"\[([^\]\n]+)\]\((\d\d-[a-z0-9-]+\.ipynb#[\w%.~-]*)\)")


class Heading(NamedTuple):
    """A notebook's file name without its ending, and the text of one of its headings in each language."""

    notebook: str
    titles: dict[str, str]

    def link(self) -> str:
        """A Markdown link, which `Page` draws and `without_links` reduces to its words."""
        title = re.sub(r"[`*]", "", self.titles[language()])
        shown = f"\u2067{title}\u2069" if language() in RIGHT_TO_LEFT else title
        words = _("“{title}” in notebook {number}", title=title, number=self.notebook[:2])
        return f"[{words}]({self.notebook}.ipynb#{quote(shown.replace(' ', '-'), safe='')})"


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
    sections, current = re.findall(r"\d+", listed[1]) if listed else [], Heading(notebook, {})
    for place, part in enumerate(re.split(r"^```python\n(.*?)^```$", source, flags=re.MULTILINE | re.DOTALL)):
        if place % 2:
            yield from ((name, current) for name in re.findall(r'\bcheck\(\s*"([\w-]+)"', part))
            continue
        texts = re.split(r"^<!-- \w+ -->$", part, flags=re.MULTILINE)
        pattern = r"^(?:<!-- section ([\d, ]+) -->\n+)?##? (.+)"
        for same in zip(*(re.findall(pattern, text, re.MULTILINE) for text in texts), strict=False):
            current = Heading(notebook, dict(zip(LANGUAGES, (title for _n, title in same), strict=False)))
            yield from ((int(number), current) for number in [*sections, *re.findall(r"\d+", same[0][0])])
            sections = []
