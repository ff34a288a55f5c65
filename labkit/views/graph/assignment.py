"""The student's assignment in a notebook, since terminals and editors garble text that runs right to left."""

import shlex
import subprocess
import sys
from itertools import groupby
from subprocess import PIPE, STDOUT

from labkit.i18n import _, language
from labkit.paths import home
from labkit.project08 import writing
from labkit.study.standing import ASSIGNMENT
from labkit.views.live import Live
from labkit.views.page import AMBER, GREEN, Page, chip, code, grid, paragraph, strong

_MARKS = {"[x]": ("✓", GREEN), "[ ]": ("○", AMBER)}


def labkit_graph(words: str, folder: str = ASSIGNMENT) -> Page:
    """What the command `labkit graph WORDS` prints in a folder of the student's home."""
    if not (repo := home() / folder).joinpath(".git").exists():
        return Page(_("There is no repository in `{folder}` yet.", folder=folder))
    command = [sys.executable, "-m", "labkit", "graph", *shlex.split(words), "--lang", language()]
    done = subprocess.run(
        [*command, "-C", repo], stdout=PIPE, stderr=STDOUT, encoding="utf-8", errors="replace"
    )
    lines = [[cell.strip() for cell in line.split("  ") if cell.strip()] for line in done.stdout.splitlines()]
    parts = []
    for columns, group in groupby(lines, lambda cells: len(cells) > 1):
        rows = list(group)
        parts += [grid([], rows)] if columns else [paragraph(_ticked(*cells)) for cells in rows if cells]
    return Page(code(f"labkit graph {words}"), *parts)


def _ticked(line: str) -> object:
    """A line of the checklist stands out from the hints below it."""
    return line if line[:3] not in _MARKS else chip(*_MARKS[line[:3]]) + strong(line[3:])


class Answers(Live):
    """Boxes that edit answers.md and retrospective.md themselves, and save as the student types."""

    def __init__(self, folder: str = ASSIGNMENT) -> None:
        super().__init__(Page(_("These boxes edit `answers.md` and `retrospective.md`.")))
        names = (writing.ANSWERS, writing.RETROSPECTIVE)
        self.boxes = [
            self.text_box(f"{folder}/{name}", template=writing.template(name), rows=12) for name in names
        ]
        titles = [self.w.HTML(Page(f"`{folder}/{name}`").html) for name in names]
        self.show(titles[0], self.boxes[0], titles[1], self.boxes[1])
