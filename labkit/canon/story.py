"""The notebooks' running story: a shop, its return policy, and what its support agent has in context."""

from collections.abc import Callable
from datetime import UTC, datetime
from functools import cache

from labkit.canon.evidence import Evidence
from labkit.canon.evidence_file import read_evidence
from labkit.canon.ledger.ledger import Ledger
from labkit.files.reading import FilePath
from labkit.paths import COURSE

PROMOTERS = {"policy-owner": ["ORGANIZATION", "WORKSPACE", "HANDOFF"], "support-lead": ["WORKSPACE"]}
OLD, NEW, SUMMARY, TOOL = "POL-2026-08", "POL-2026-09", "SUM-41", "TOOL-77"


def shop(until: str = "2026-09-30", path: FilePath | None = None) -> Ledger:
    """A new ledger that holds the story up to a date. Its clock stands at the end of September 2026."""
    ledger = Ledger(path, promoters=PROMOTERS, clock=lambda: datetime(2026, 9, 30, 10, tzinfo=UTC))

    def record(item: str, actor: str, at: str) -> None:
        known = _evidence()[item]
        ledger.record(
            item,
            known.content,
            origin=known.source_origin,
            authority=known.authority_level,
            provenance=known.provenance_ref,
            scope=known.scope,
            lifetime=known.lifetime,
            actor=actor,
            at=at,
        )

    owner = "policy-owner"
    story: dict[str, Callable[[str], object]] = {
        "2026-08-01": lambda at: record(OLD, owner, at),
        "2026-08-03": lambda at: ledger.promote(
            OLD, actor=owner, provenance="minutes/08-03", scope="ORGANIZATION", at=at
        ),
        "2026-08-20": lambda at: record(SUMMARY, "support-agent", at),
        "2026-09-01": lambda at: record(NEW, owner, at),
        "2026-09-04": lambda at: ledger.open_conflict(NEW, OLD, owner=owner, actor="support-agent", at=at),
        "2026-09-10": lambda at: ledger.resolve(keep=NEW, drop=OLD, actor=owner, at=at),
        "2026-09-14": lambda at: ledger.supersede(OLD, by=NEW, actor=owner, at=at),
        "2026-09-15": lambda at: ledger.promote(
            NEW, actor=owner, provenance="minutes/09-15", scope="ORGANIZATION", at=at
        ),
        "2026-09-20": lambda at: record(TOOL, "support-agent", at),
        "2026-09-21": lambda at: ledger.open_conflict(TOOL, NEW, owner=owner, actor="support-agent", at=at),
    }
    for day, happen in story.items():
        if day <= until:
            happen(f"{day}T00:00Z")  # so that its digests are the same in every zone
    return ledger


@cache
def _evidence() -> dict[str, Evidence]:
    entries = read_evidence(COURSE / "fixtures" / "cases.json")
    return {entry.evidence.canon_item_id: entry.evidence for entry in reversed(entries)}
