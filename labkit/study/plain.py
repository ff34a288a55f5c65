"""The shop as the plain dicts of a student's ledger, and the way from those to labkit's `Ledger`."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from labkit.canon.evidence_file import MAX_CASE_FILE
from labkit.canon.ledger.ledger import Ledger
from labkit.canon.story import PROMOTERS, shop
from labkit.files.reading import FilePath, read_json
from labkit.paths import COURSE

Plain = dict[str, Any]

# The lesson's name for each field of a recorded item, and the name of `Ledger.record`'s argument.
_RECORDED = {
    "content": "content",
    "source_origin": "origin",
    "authority_level": "authority",
    "provenance_ref": "provenance",
    "scope": "scope",
    "lifetime": "lifetime",
}


def shop_events(until: str = "2026-09-30") -> list[Plain]:
    """The shop's story up to the end of a day, oldest event first."""
    events = []
    with shop(until) as ledger:
        for event in ledger.events():
            plain = {"at": str(event.at.date()), "kind": str(event.kind), "actor": event.actor}
            plain["canon_item_id"] = event.item
            if event.kind == "record":
                plain |= {field: event.data[name] for field, name in _RECORDED.items()}
            elif event.kind == "promote":
                plain |= {"scope": event.data["scope"], "decision_ref": event.data["provenance"]}
            else:
                plain["other"] = event.other
            events.append(plain)
    return events


def shop_items() -> dict[str, Plain]:
    """The shop's four statements by id, each with what was known of it when it arrived."""
    recorded = [event for event in shop_events() if event["kind"] == "record"]
    return {
        event["canon_item_id"]: {field: event[field] for field in ("canon_item_id", *_RECORDED)}
        for event in recorded
    }


def postage_events() -> list[Plain]:
    """A second story, about who pays for the postage of a return. It ends in a muddle."""
    return list(read_json(COURSE / "fixtures" / "postage.json", MAX_CASE_FILE))


def fixture_evidence(path: FilePath = COURSE / "fixtures" / "cases.json") -> tuple[list[Plain], list[Plain]]:
    """The evidence of the lesson's eight cases, without their answers, and of the items that they mention."""
    data = read_json(path, MAX_CASE_FILE)
    cases = [{field: value for field, value in row.items() if field != "expected"} for row in data["cases"]]
    return cases, data.get("related", [])


def into_labkit(events: Iterable[Plain], path: FilePath | None = None) -> Ledger:
    """A labkit `Ledger` that has taken these events: in memory, or in a new SQLite file."""
    after_all = datetime(2999, 1, 1, tzinfo=UTC)  # Windows has no local time after the year 3000
    ledger = Ledger(path, promoters=PROMOTERS, clock=lambda: after_all)
    for event in events:
        give(ledger, event)
    return ledger


def give(ledger: Ledger, event: Plain) -> None:
    """Make the call on `ledger` that a plain event stands for."""
    item, when = event["canon_item_id"], {"actor": event["actor"], "at": event["at"]}
    match event["kind"]:
        case "record":
            ledger.record(item, **{name: event[field] for field, name in _RECORDED.items()}, **when)
        case "delegate":
            ledger.delegate(item, scope=ledger.evidence(item).scope, **when)
        case "promote":
            ledger.promote(item, scope=event["scope"], provenance=event["decision_ref"], **when)
        case "open_conflict":
            ledger.open_conflict(item, event["other"], owner="policy-owner", **when)
        case "resolve":
            ledger.resolve(keep=item, drop=event["other"], **when)
        case "supersede":
            ledger.supersede(event["other"], by=item, **when)
