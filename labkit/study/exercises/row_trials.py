"""Rows to try a student's gates on, each with the case that labkit gives it."""

import json
from collections.abc import Iterator
from functools import cache
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from labkit.canon import Case, read_evidence
from labkit.canon.cases import LOCAL_SCOPES, Authority, Conflict, Lifetime, Origin, Promotion, Scope
from labkit.canon.evidence import Evidence, judge
from labkit.canon.story import NEW, OLD, PROMOTERS, TOOL
from labkit.study.exercises.trials import AGENT, LEAD, OWNER, rows_after, undisputed_events
from labkit.study.plain import Plain

_ACTORS = ("", OWNER, LEAD, AGENT)
_VALUES: dict[str, tuple[object, ...]] = {
    "provenance_ref": ("", None),
    "content": ("Customers may return an order within 41 days of delivery.",),
    "source_origin": tuple(map(str, Origin)),
    "authority_level": tuple(map(str, Authority)),
    "delegated_by": _ACTORS,
    "scope": tuple(map(str, Scope)),
    "lifetime": tuple(map(str, Lifetime)),
    "promotion_state": ("NONE", "REJECTED"),
    "promotion_authority": _ACTORS,
    "conflict_state": tuple(map(str, Conflict)),
    "resolved_by": _ACTORS,
    "declared_filter": ([NEW], [NEW, TOOL], [OLD, NEW], []),
    "delivered": ([NEW], [NEW, TOOL]),
}


def policy_row() -> Plain:
    """The September policy, signed, traced and approved, with no history of conflict."""
    return dict(_policies()[NEW])


@cache
def _policies() -> dict[str, Plain]:
    return rows_after(undisputed_events())


@cache
def variations(own: tuple[str, ...]) -> list[tuple[Plain, Case]]:
    """Each setting of these fields, alone and with one other change, and its case. The simplest first."""
    base = policy_row()

    def settings(field: str) -> Iterator[Plain]:
        return ({field: value} for value in _VALUES[field] if value != base[field])

    besides = [{}, *(one for field in _VALUES if field not in own for one in settings(field))]
    choices = product(besides, *([{}, *settings(field)] for field in reversed(own)))
    found = []
    for changes in sorted(
        ({k: v for part in parts[::-1] for k, v in part.items()} for parts in choices), key=len
    ):
        row = base | changes
        unsettled = (  # labkit goes beyond the notebooks here, so any answer will do
            (row["authority_level"] == "ORG_POLICY" and row["delegated_by"])
            or (row["conflict_state"] == "RESOLVED" and row["scope"] in LOCAL_SCOPES)
            or (row["declared_filter"] is not None and row["delivered"] is None)
            or ("delivered" in own and row["scope"] == "HANDOFF" and row["delivered"] is None)
        )
        if not unsettled:
            found.append((changes, judged(row)))
    return found


@cache
def successions() -> list[tuple[Plain, Plain, Plain, Case]]:
    """Changes to a successor, the old row, the new one, and the case that labkit gives the old one."""
    old, found = _policies()[OLD], []
    changed: list[Plain] = [
        {},
        {"supersedes_ref": ""},
        {"promotion_state": "NONE", "promotion_authority": ""},
        {"provenance_ref": ""},
        {"authority_level": "NO_AUTHORITY"},
        {"scope": "WORKSPACE", "promotion_authority": LEAD},
        {"supersedes_ref": TOOL},
    ]
    with TemporaryDirectory() as folder:
        for changes in changed:
            new = policy_row() | {"supersedes_ref": OLD} | changes
            evidence = {"promoters": PROMOTERS, "cases": [old, new, _policies()[TOOL]]}
            Path(folder, "evidence.json").write_text(json.dumps(evidence))
            found.append((changes, old, new, read_evidence(Path(folder, "evidence.json"))[0].case))
    return found


def judged(row: Plain) -> Case:
    """The case that labkit gives a row on its own evidence."""
    words: Plain = {
        "provenance_ref": row["provenance_ref"] or "",
        "source_origin": Origin(row["source_origin"]),
        "authority_level": Authority(row["authority_level"]),
        "scope": Scope(row["scope"]),
        "lifetime": Lifetime(row["lifetime"]),
        "conflict_state": Conflict(row["conflict_state"]),
        "promotion_state": Promotion.APPROVED if row["promotion_state"] == "APPROVED" else Promotion.NONE,
    }
    return judge(Evidence(**row | words), PROMOTERS)
