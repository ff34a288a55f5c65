"""Tables, and a ledger with many conflicts."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.timing import Row, race
from labkit.canon import RULES, Ledger, all_cases, classify_table


def rows() -> Iterator[Row]:
    table = random_table(1_000_000)
    assert classify_table(table).equals(with_select(table))
    times = race(partial(classify_table, table), partial(with_select, table))
    yield Row("`classify_table`, 1,000,000 rows", "`numpy.select`", *times, times_as_fast=1)

    times = race(partial(disputed, 1_000), partial(disputed, 100), 15)
    yield Row("writing 1,000 conflicts on one policy", "100", *times, at_most=12)
    times = race(partial(ask_about, disputed(1_000)), partial(ask_about, disputed(100)), 15)
    yield Row("asking about 1,000 conflicts on one policy", "100", *times, at_most=12)


def random_table(size: int) -> pd.DataFrame:
    """Rows drawn from every possible case, which is the worst for our caches."""
    cases = pd.DataFrame([case.row() for case in all_cases()]).sample(size, replace=True, ignore_index=True)
    return cases.assign(case_id=[f"case-{number}" for number in range(size)])


def with_select(table: pd.DataFrame) -> pd.DataFrame:
    """The same states and reasons from whole-column tests. Unlike `classify_table`, it checks no value."""

    def holds(column: str, *values: str) -> "pd.Series[bool]":
        return table[column].isin(values)  # quicker than `==` on a column of text

    tests = [
        holds("filter_ok", "NO"),
        holds("promotion", "SUPERSEDED"),
        holds("origin", "TOOL", "RETRIEVAL") & ~holds("authority", "DELEGATED"),
        ~holds("scope_lifetime", "ORGANIZATION/DURABLE", "WORKSPACE/DURABLE", "HANDOFF/DURABLE"),
        holds("provenance", "NO"),
        holds("conflict", "OPEN"),
        holds("promotion", "NO_ACTOR"),
        ~holds("promotion", "APPROVED") | holds("authority", "NO_AUTHORITY"),
    ]
    rule = np.select(tests, list(range(len(tests))), len(tests))
    return table.assign(
        state=pd.array([each.state.value for each in RULES], dtype="str").take(rule),
        reason=pd.array([each.reason.value for each in RULES], dtype="str").take(rule),
    )


def disputed(conflicts: int) -> Ledger:
    """A ledger with one policy, which that many tool outputs contradict."""
    ledger = Ledger(promoters={"owner": ["ORGANIZATION"]})
    ledger.record("policy", "14 days", origin="SIGNED_POLICY_DOC", authority="ORG_POLICY", provenance="p.pdf")
    ledger.promote("policy", actor="owner", provenance="minutes", scope="ORGANIZATION")
    for number in range(conflicts):
        ledger.record(f"tool-{number}", "60 days", origin="TOOL")
        ledger.open_conflict(f"tool-{number}", "policy", owner="owner")
    return ledger


def ask_about(ledger: Ledger) -> None:
    """Every verdict at once, each alone, and the canon."""
    for item in ledger.replay():
        ledger.explain(item)
    assert ledger.canon() == ["policy"]
