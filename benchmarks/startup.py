"""From `python start.py` to a page whose kernel is ready. The first run needs the network."""

import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks import browser
from benchmarks.timing import Row, command, seconds
from labkit.paths import COURSE, home

BIN = "Scripts" if sys.platform == "win32" else "bin"


def rows() -> Iterator[Row]:
    if reason := browser.missing():
        raise SystemExit(reason)
    ours, theirs = home() / "ours", home() / "theirs"
    for clone in (ours, theirs):
        subprocess.run(["git", "clone", "--quiet", COURSE, clone], check=True)
    python = str(theirs / ".venv" / BIN / "python")
    start = [sys.executable, str(ours / "start.py")]
    plain = [python, "-m", "jupyterlab", "--allow-root", str(theirs)]
    with browser.chromium() as chromium:
        install = seconds(command(sys.executable, "-m", "venv", theirs / ".venv"))
        install += seconds(command(python, "-m", "pip", "install", "-r", "requirements.txt", cwd=theirs))
        first = (_to_page(chromium, start, home() / "work"), install + _to_page(chromium, plain, theirs))
        yield Row(
            "`python start.py` to a usable page, first run",
            "venv, `pip install`, `jupyter lab`",
            *first,
            at_most=1,
        )
        later = [
            (_to_page(chromium, start, home() / "work"), _to_page(chromium, plain, theirs)) for _ in range(5)
        ]
        yield Row(
            "the same, later runs",
            "`jupyter lab`",
            median(p[0] for p in later),
            median(p[1] for p in later),
            at_most=1,
        )


def _to_page(chromium: Any, start: Sequence[str], work: Path) -> float:
    page, began = chromium.new_context().new_page(), time.perf_counter()
    with browser.serve(work, {}, start) as server:
        browser.Tab(server, page).open("fa/00-start-here")
        took = time.perf_counter() - began
        page.context.close()
    return took
