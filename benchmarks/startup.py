"""The first `python start.py`: the wait for a usable page, and the download. Both need the network."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from benchmarks import browser
from benchmarks.timing import Row, command, seconds
from labkit.paths import COURSE, home
from tools.install import BUILDER, STUDENT, pins
from tools.stick import PLATFORMS, add_wheels

BIN = "Scripts" if sys.platform == "win32" else "bin"


def rows() -> Iterator[Row]:
    yield _first_start()
    with redirect_stdout(None):
        add_wheels(wheels := home() / "wheels", [BUILDER, *pins(STUDENT)], PLATFORMS["windows"], "3.11")
    gigabytes = sum(wheel.stat().st_size for wheel in wheels.iterdir()) / 1e9  # a row prints thousandths
    yield Row("a student's download on Windows, in MB", "115 MB", gigabytes, 0.115, at_most=1)


def _first_start() -> Row:
    if reason := browser.missing():
        raise SystemExit(reason)
    ours, theirs = home() / "ours", home() / "theirs"
    for clone in (ours, theirs):
        subprocess.run(["git", "clone", "--quiet", COURSE, clone], check=True)
    os.environ["PIP_NO_CACHE_DIR"] = "1"  # or the side that goes first would download for both
    python = str(theirs / ".venv" / BIN / "python")
    same_packages = [python, "-m", "pip", "install", "--no-deps", "-r", STUDENT]
    with browser.chromium() as chromium:
        plain = seconds(command(sys.executable, "-m", "venv", theirs / ".venv"))
        plain += seconds(command(*same_packages, cwd=theirs))
        plain += _to_page(chromium, [python, "-m", "jupyterlab", "--allow-root", str(theirs)], theirs)
        start = _to_page(chromium, [sys.executable, str(ours / "start.py")], home() / "work")
    work, against = "the first `python start.py`, to a usable page", "venv, `pip install`, `jupyter lab`"
    return Row(work, against, start, plain, times_as_fast=2)


def _to_page(chromium: Any, start: Sequence[str], work: Path) -> float:
    page, began = chromium.new_context().new_page(), time.perf_counter()
    with browser.serve(work, {}, start) as server:
        browser.Tab(server, page).open("fa/00-start-here")
        took = time.perf_counter() - began
        page.context.close()
    return took
