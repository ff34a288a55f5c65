"""Tables, evidence files, and a ledger with many conflicts."""

import json
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from itertools import count, takewhile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.timing import Row, race
from labkit.canon import RULES, Ledger, all_cases, classify_table, content_hash
from labkit.canon.evidence_file import MAX_CASE_FILE
from labkit.paths import home


def rows() -> Iterator[Row]:
    table = random_table(1_000_000)
    assert classify_table(table).equals(with_select(table))
    times = race(partial(classify_table, table), partial(with_select, table))
    yield Row("`classify_table`, 1,000,000 rows", "`numpy.select`", *times, times_as_fast=1)

    if sys.platform == "linux":
        random_table(2_650_000).to_csv(file := home() / "cases.csv", index=False)  # just under the limit
        for form in ("table", "csv", "json"):
            yield peak_memory(f"to {form}", file, form)
        for linked, which in ((False, "no row"), (True, "every row")):
            write_evidence(file := home() / "cases.json", linked)
            yield peak_memory(f"of evidence with {which} linked", file, "json")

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

    def holds(column: str, *values: str) -> Any:
        """The quickest test: NumPy's `==` for one value, and pandas' `isin` for several."""
        cells = table[column]
        return np.asarray(cells) == values[0] if len(values) == 1 else cells.isin(values).to_numpy()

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


def write_evidence(file: Path, linked: bool) -> None:
    """Approved Persian policies, up to the limit. Linked, each succeeds one and disputes another."""
    with file.open("wb") as out:
        out.write(b'{"promoters": {"owner": ["ORGANIZATION", "WORKSPACE", "HANDOFF"]}, "cases": [')
        for number in takewhile(lambda _: out.tell() < MAX_CASE_FILE - 1000, count()):
            row: dict[str, object] = {
                "canon_item_id": f"POL-{number}",
                "content": (text := f"مهلت بازگشت کالا {number} روز است."),
                "content_hash": content_hash(text),
                "source_origin": "SIGNED_POLICY_DOC",
                "authority_level": "ORG_POLICY",
                "provenance_ref": f"policies/{number}.pdf",
                "scope": "ORGANIZATION",
                "lifetime": "DURABLE",
                "promotion_state": "APPROVED",
                "promotion_authority": "owner",
                "conflict_state": "NONE",
            }
            if linked and number:
                row |= {"supersedes_ref": f"POL-{number - 1}", "conflicts_with": [f"POL-{number // 2}"]}
            out.write(b"," * bool(number) + json.dumps(row, ensure_ascii=False).encode())
        out.write(b"]}")


def peak_memory(work: str, file: Path, form: str) -> Row:
    """The most memory that `labkit classify` held, as Linux counts it, against the file's size."""
    script = "from labkit.cli import main; assert not main(); print(open('/proc/self/status').read())"
    arguments: list[str | Path] = ["classify", file, "--format", form, "-o", home() / "out"]
    status = subprocess.check_output([sys.executable, "-c", script, *arguments], text=True)
    peak = 1024 * int(status.partition("VmHWM:")[2].split()[0])
    sizes = peak / 1e9, file.stat().st_size / 1e9  # a row prints thousandths
    return Row(f"peak memory of `labkit classify`, {work} (in MB)", "the file's size", *sizes, at_most=3)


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
