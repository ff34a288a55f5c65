"""`labkit verify`."""

import sys
from collections.abc import Iterator

from benchmarks.timing import Row, command, race
from labkit.paths import COURSE


def rows() -> Iterator[Row]:
    nbval = command(sys.executable, "-m", "pytest", "-q", "--nbval", COURSE / "notebooks")
    times = race(command(sys.executable, "-m", "labkit", "verify"), nbval, 1)
    yield Row("`labkit verify`", "`pytest --nbval notebooks`", *times, times_as_fast=2)
