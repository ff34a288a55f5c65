"""A benchmark's row, and how two things are timed against each other."""

import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median


@dataclass(frozen=True)
class Row:
    """Seconds for our work and for what it is compared with. Give one of the two targets, if it has one."""

    work: str
    against: str
    ours: float
    theirs: float
    at_most: float | None = None
    times_as_fast: float | None = None

    @property
    def met(self) -> bool:
        if self.at_most is not None:
            return self.ours <= self.theirs * self.at_most
        return self.ours * (self.times_as_fast or 0) <= self.theirs

    def __str__(self) -> str:
        target, ratio, met = "none", f"{self.ours / self.theirs:.2f}x", ""
        if self.at_most or self.times_as_fast:
            target, met = f"at most {self.at_most}x", "yes" if self.met else "NO"
        if self.times_as_fast:
            target, ratio = f"{self.times_as_fast:g}x as fast", f"{self.theirs / self.ours:.2f}x as fast"
        times = f"{self.ours * 1000:,.2f} / {self.theirs * 1000:,.2f}"
        return f"| {self.work} | {self.against} | {times} | {ratio} | {target} | {met} |"


def race(ours: Callable[[], object], theirs: Callable[[], object], repeats: int = 5) -> tuple[float, float]:
    """The median seconds of each. They take turns, so that a busy moment slows both."""
    pairs = [(seconds(ours), seconds(theirs)) for _ in range(repeats)]
    return median(pair[0] for pair in pairs), median(pair[1] for pair in pairs)


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def command(*args: str | Path, cwd: Path | None = None) -> Callable[[], object]:
    """A program to time. It must succeed."""
    return lambda: subprocess.run(args, cwd=cwd, check=True, stdout=subprocess.DEVNULL)
