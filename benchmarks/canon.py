"""The lab's checks, tables and the ledger."""

import random
import sys
from collections.abc import Iterator
from functools import partial
from itertools import count

import pandas as pd

from benchmarks.timing import Row, command, race
from labkit.canon import Ledger, all_cases, classify_table
from labkit.paths import COURSE, home


def rows() -> Iterator[Row]:
    lab = COURSE / "lab/PLN-026-LAB1/learner"
    times = race(command(sys.executable, "run_checks.py", cwd=lab), command(sys.executable, "-c", "pass"), 31)
    yield Row("`python run_checks.py`", "`python -c pass`", *times, at_most=5)
    bare = (sys.executable, "-S")
    times = race(command(*bare, "run_checks.py", cwd=lab), command(*bare, "-c", "pass"), 31)
    yield Row("the same, with nothing installed (`-S`)", "`python -S -c pass`", *times, at_most=5)
    yield from tables()
    yield from ledgers()


def random_table(size: int) -> pd.DataFrame:
    """Drawn afresh from every possible case, which is the worst for our caches."""
    cases = pd.DataFrame([case.row() for case in all_cases()]).sample(size, replace=True, ignore_index=True)
    return cases.assign(case_id=[f"case-{number}" for number in range(size)])


def by_hand(row: "pd.Series[str]") -> str:
    """The rules as someone would write them for `apply`. It checks no value and gives no reason."""
    if row["filter_ok"] == "NO":
        return "HOLD"
    if row["promotion"] == "SUPERSEDED":
        return "DEPRECATED"
    if row["origin"] in ("TOOL", "RETRIEVAL") and row["authority"] != "DELEGATED":
        return "EXTERNAL_UNTRUSTED"
    if row["scope_lifetime"] not in ("ORGANIZATION/DURABLE", "WORKSPACE/DURABLE", "HANDOFF/DURABLE"):
        return "SESSION_LOCAL"
    if row["provenance"] == "NO":
        return "UNKNOWN"
    if row["conflict"] == "OPEN":
        return "INCONCLUSIVE"
    if row["promotion"] == "NO_ACTOR":
        return "UNKNOWN"
    return (
        "CANONICAL"
        if row["promotion"] == "APPROVED" and row["authority"] != "NO_AUTHORITY"
        else "PROVISIONAL"
    )


def tables() -> Iterator[Row]:
    table = random_table(20_000)
    assert list(classify_table(table)["state"]) == list(table.apply(by_hand, axis=1))
    for size, repeats in [(1_000_000, 3), (10_000_000, 1)]:
        table = random_table(size)
        times = race(partial(classify_table, table), partial(table.apply, by_hand, axis=1), repeats)
        yield Row(f"`classify_table`, {size:,} rows", "`DataFrame.apply`", *times, times_as_fast=20)
    del table
    for size, repeats in [(8, 5), (100_000, 5), (1_000_000, 3)]:
        random_table(size).to_csv(file := home() / "cases.csv", index=False)
        copy = (
            f"import pandas; pandas.read_csv({str(file)!r}).to_csv({str(home() / 'out.csv')!r}, index=False)"
        )
        ours = command(sys.executable, "-m", "labkit", "classify", file, "--format", "csv")
        times = race(ours, command(sys.executable, "-c", copy), repeats)
        yield Row(f"`labkit classify`, {size:,} rows to CSV", "pandas reads and writes it", *times, at_most=2)


def ledgers() -> Iterator[Row]:
    ids = count()

    def append(ledger: Ledger) -> None:
        ledger.record(f"new-{next(ids)}", "text", origin="USER")

    def look_up(ledger: Ledger, size: int) -> None:
        ledger.explain(f"item-{random.randrange(size // 2)}", at="2026-06-01")

    with _ledger(1_000) as small, _ledger(100_000) as large:
        times = race(partial(look_up, large, 100_000), partial(look_up, small, 1_000), 301)
        yield Row("ledger: one item as of a date, 100,000 events", "1,000 events", *times, at_most=2)
        times = race(partial(append, large), partial(append, small), 101)
        yield Row("ledger: append, 100,000 events", "1,000 events", *times, at_most=2)


def _ledger(events: int) -> Ledger:
    ledger = Ledger(home() / f"ledger-{events}.sqlite", promoters={"owner": ["WORKSPACE"]})
    with ledger.transaction():
        for number in range(events // 2):
            ledger.record(item := f"item-{number}", f"text {number}", origin="USER", at="2026-01-01")
            ledger.promote(item, actor="owner", provenance="minutes", scope="WORKSPACE", at="2026-01-01")
    return ledger
