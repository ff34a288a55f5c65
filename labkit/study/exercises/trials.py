"""Histories to try a student's ledger on, and the rows that the worked ledger makes of them."""

import random
from collections.abc import Callable, Iterable, Iterator
from datetime import date, timedelta
from functools import cache
from typing import Any

from labkit.canon.story import NEW, OLD, SUMMARY, TOOL
from labkit.errors import BadInput
from labkit.i18n import _
from labkit.study.catalogue import run
from labkit.study.exercises import Wrong
from labkit.study.plain import Plain, give, into_labkit, shop_events, shop_items

OWNER, LEAD, AGENT = "policy-owner", "support-lead", "support-agent"
LAST_DAY = "9999-12-31"


@cache
def model_ledger() -> dict[str, Any]:
    """The names of the whole worked ledger. It prepares rows for a check, and judges nothing by itself."""
    return run("build-context", {})


def wrong_state(item: str, found: object, right: str) -> str:
    return _("`{item}` is `{found}`, and should be `{state}`.", item=item, found=found, state=right)


def row_differs(given: dict[str, Any], right: dict[str, Plain]) -> str | None:
    """The first way in which the student's rows differ from the right ones, as a sentence."""
    for item in given.keys() - right.keys():
        return _("Your rows have `{item}`, which should not be there.", item=item)
    for item, row in right.items():
        if not isinstance(given.get(item), dict):
            return _("Your rows lack the row of `{item}`.", item=item)
        for field, value in row.items():
            found = given[item].get(field)
            as_sets = field == "conflicts_with" and isinstance(found, tuple | list | set)
            if set(found) != set(value) if as_sets else found != value:
                message = _("In the row of `{item}`, `{field}` is `{given}`. It should be `{right}`.")
                return message.format(item=item, field=field, given=repr(found), right=repr(value))
    return None


def rows_after(history: Iterable[Plain], day: str = LAST_DAY) -> dict[str, Plain]:
    rows: dict[str, Plain] = model_ledger()["replay"](history, day)
    return rows


def undisputed_events() -> list[Plain]:
    """The shop's story without its conflicts, so that both policies have earned canon."""
    return [event for event in shop_events() if event["kind"] in ("record", "promote")]


def told(history: list[Plain]) -> str:
    """A history in short, an event to a line."""
    if not history:
        return _("Start from an empty ledger.")
    return "\n".join([_("After these events:"), *map(in_short, history)])


def in_short(event: Plain) -> str:
    details = (
        ("other",) if "other" in event else ("source_origin",) if "content" in event else ("actor", "scope")
    )
    shown = " ".join(event[key] for key in details if key in event)
    return f"`{event['at']} {event['kind']} {event['canon_item_id']} ({shown})`"


def on_each(histories: Iterable[list[Plain]], trial: Callable[[list[Plain]], None]) -> None:
    """Run a trial on each history. If one fails, drop events for as long as it still does, and raise that."""
    for history in histories:
        if wrong := _fault(trial, history):
            place = len(history)
            while (place := place - 1) >= 0:
                shorter = history[:place] + history[place + 1 :]
                if is_possible(shorter) and (still := _fault(trial, shorter)):
                    history, wrong, place = shorter, still, len(shorter)
            raise wrong


def is_possible(history: list[Plain]) -> bool:
    """Whether the small ledger and labkit's both take every event."""
    try:
        rows_after(history)
        into_labkit(history).close()
    except (BadInput, ValueError, KeyError):
        return False
    return True


@cache
def histories(count: int = 25) -> list[list[Plain]]:
    """The shop's story, and seeded random ones of the same kind."""
    return [shop_events(), *(_random_history(random.Random(seed)) for seed in range(count))]


def _fault(trial: Callable[[list[Plain]], None], history: list[Plain]) -> Wrong | None:
    try:
        trial(history)
    except Wrong as wrong:
        return wrong
    return None


def _random_history(chance: random.Random) -> list[Plain]:
    history, rows = list[Plain](), dict[str, Plain]()
    with into_labkit([]) as ledger:
        for step in range(16):
            if not (possible := list(_next_events(rows))):
                break
            at = str(date(2026, 9, 1) + timedelta(step * 2 // 3))
            event = {"at": at, "actor": OWNER, **chance.choice(possible)}
            try:
                after = rows_after([*history, event])
                give(ledger, event)
            except ValueError:
                continue
            history, rows = [*history, event], after
    return history


def _next_events(rows: dict[str, Plain]) -> Iterator[Plain]:
    """Events that may come next. They keep to what the notebooks teach.

    So an item is contested or made a successor only if it is new or in force, and in no open conflict.
    """
    yield from ({"kind": "record", **item} for name, item in _items().items() if name not in rows)
    passed = {row["supersedes_ref"] for row in rows.values()}
    free = [
        name
        for name, row in rows.items()
        if not (row["conflicts_with"] or name in passed)
        and (model_ledger()["earned"](row) or (row["promotion_state"], row["supersedes_ref"]) == ("NONE", ""))
    ]
    for name, row in rows.items():
        on = {"canon_item_id": name}
        if row["promotion_state"] == "NONE":
            scope = "WORKSPACE" if row["scope"] == "WORKSPACE" else "ORGANIZATION"
            yield from [{"kind": "promote", **on, "scope": scope, "decision_ref": "minutes"}] * 3
        if row["authority_level"] == "NO_AUTHORITY" and row["scope"] != "SESSION":
            yield {"kind": "delegate", **on}
        yield from ({"kind": "resolve", **on, "other": rival} for rival in row["conflicts_with"] * 2)
        for other in free:
            if name in free and other != name:
                yield {"kind": "open_conflict" if other < name else "supersede", **on, "other": other}


@cache
def _items() -> dict[str, Plain]:
    items = shop_items()
    courier = {
        "canon_item_id": "COURIER-3",
        "content": "The courier collects returns until 16:00.",
        "scope": "WORKSPACE",
        "lifetime": "DURABLE",
    }
    return {name: items[name] for name in (OLD, NEW, SUMMARY, TOOL)} | {"COURIER-3": items[TOOL] | courier}
