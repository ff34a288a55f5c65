"""The ledger's pieces that take an event, and the exercises in which the student writes events."""

from collections.abc import Iterator
from copy import deepcopy
from functools import partial
from itertools import permutations, product

from labkit.canon import Ledger, Refused, State
from labkit.canon.evidence import may
from labkit.canon.story import NEW, OLD, PROMOTERS, SUMMARY, TOOL
from labkit.errors import BadInput, one_of
from labkit.i18n import _
from labkit.model.translations import translation
from labkit.study.exercises import Wrong, because, expect
from labkit.study.exercises.calls import ask, differs
from labkit.study.exercises.trials import (
    AGENT,
    LEAD,
    OWNER,
    model_ledger,
    on_each,
    row_differs,
    rows_after,
    told,
    undisputed_events,
    wrong_state,
)
from labkit.study.plain import Plain, give, into_labkit, postage_events, shop_events, shop_items

_TODAY = {"at": "2026-09-30", "actor": OWNER}
_PROMOTION = {**_TODAY, "kind": "promote", "scope": "ORGANIZATION", "decision_ref": "minutes/09-30"}
_SHOWN = {
    "record": ("canon_item_id", "content"),
    "promote": ("canon_item_id", "actor", "scope", "decision_ref"),
    "open_conflict": ("canon_item_id", "other", "actor"),
}


def step(answer: object, kind: str) -> None:
    """`answer(rows, event)` refuses what labkit refuses, and otherwise changes what labkit changes."""
    for history, event in {"record": _records, "promote": _promotions, "open_conflict": _reports}[kind]():
        on_each([history], partial(_one_step, answer, event))


def holds_back(answer: object) -> None:
    """`answer(row, rival)` says whether labkit would fail the row's conflict gate, were the two reported."""
    history = undisputed_events()
    rows = rows_after(history)
    for item, rival in [(TOOL, NEW), (NEW, TOOL), (NEW, OLD), (SUMMARY, TOOL)]:
        with into_labkit([*history, _report(item, rival)]) as ledger:
            right = ledger.explain(item).case.conflict == "OPEN"
        about = _("Take `{item}` as the row, and `{rival}` as its rival.", item=item, rival=rival)
        given = ask(answer, about, dict(rows[item]), dict(rows[rival]))
        standing = [_standing(rows[name]) for name in (item, rival)]
        expect(
            given is not None and bool(given) is right, "\n".join([about, *standing, differs(given, right)])
        )


def replace_policy(answer: object) -> None:
    """After these events the September policy has taken the August one's place, in the same scope."""
    with _after(shop_events("2026-09-01"), answer) as ledger:
        _expect_replaced(ledger, OLD, NEW)


def postage(answer: object) -> None:
    """After these events only the shop-pays rule is canon, and it is linked to the rule that it replaced."""
    with _after(postage_events(), answer) as ledger:
        _expect_replaced(ledger, "POL-SHIP-B", "POL-SHIP-A")
        for item in set(ledger.canon()) - {"POL-SHIP-A"}:
            raise Wrong(_("`{item}` is canon too, and the owner never decided that.", item=item))


def _one_step(answer: object, event: Plain, history: list[Plain]) -> None:
    before = rows_after(history)
    named = {event[side] for side in ("canon_item_id", "other") if side in event}
    if event["kind"] != "record" and not named <= before.keys():  # a shortened history may have lost one
        return
    right, rows = _rows_by_labkit(history, event, before), deepcopy(before)
    shown = {key: value for key, value in event.items() if key in _SHOWN[event["kind"]]}
    about = f"{told(history)}\n" + _("Then `{kind}` gets `{event}`.", kind=event["kind"], event=shown)
    refused = isinstance(error := ask(answer, about, rows, dict(event), refusal=True), ValueError)
    if right is None:
        message = _("It should raise `ValueError`, and did not.")
        expect(refused, f"{about}\n{message} {_why_refused(event, before)}")
        message = _("It raised, but had already changed a row. Check everything first, and only then write.")
        expect(rows == before, f"{about}\n{message}")
    else:
        message = _("Nothing is wrong with this, but you raised `{error}`.", error=repr(error))
        expect(not refused, f"{about}\n{message}")
        if difference := row_differs(rows, right):
            raise Wrong(f"{about}\n{difference}\n{_why_changed(event, before)}")


def _rows_by_labkit(history: list[Plain], event: Plain, before: dict[str, Plain]) -> dict[str, Plain] | None:
    """The rows with the changes that the event makes in labkit's evidence, or None if it must be refused."""
    if event["kind"] == "promote" and before[event["canon_item_id"]]["conflict_state"] == "OPEN":
        return None  # labkit keeps such an item out of canon; the small ledger does so by refusing
    with into_labkit(history) as ledger:
        old = {item: ledger.evidence(item)._asdict() for item in before}
        try:
            give(ledger, event)
        except Refused:
            return None
        rows = deepcopy(before)
        for item in ledger.replay():
            for field, value in ledger.evidence(item)._asdict().items():
                if item not in old or (value != old[item][field] and value != "SUPERSEDED"):
                    rows.setdefault(item, {})[field] = value
        return rows


def _why_refused(event: Plain, rows: dict[str, Plain]) -> str:
    row = rows[event["canon_item_id"]]
    if event["kind"] == "record":
        return _("That id already belongs to another text.")
    if not may(PROMOTERS, event["actor"], event["scope"]):
        which = _("The scope that counts is the event's, not the row's.")
        return f"{because.right_of(event['actor'], event['scope'])} {which}"
    if not event["decision_ref"]:
        return _("It does not say where the decision is written down.")
    field = "promotion_state" if row["promotion_state"] != "NONE" else "conflict_state"
    return _("The row's `{field}` is `{value}`.", field=field, value=row[field])


def _why_changed(event: Plain, rows: dict[str, Plain]) -> str:
    if event["kind"] == "open_conflict":
        return " ".join(_standing(rows[event[side]]) for side in ("canon_item_id", "other"))
    if event["kind"] == "promote":
        return _(
            "A promotion sets `promotion_state`, `promotion_authority`, `scope` and `lifetime`, and no more."
        )
    if event["canon_item_id"] in rows:
        return _("The same text came again, so its row must stay as it is.")
    return _("A new item goes in as `rows[its id] = new_row(item)`.")


def _standing(row: Plain) -> str:
    earned = model_ledger()["earned"](row)
    message = _("`{item}` has earned canon.") if earned else _("`{item}` has not earned canon.")
    return message.format(item=row["canon_item_id"])


def _records() -> Iterator[tuple[list[Plain], Plain]]:
    history, items = shop_events("2026-08-03"), shop_items()
    changed = items[OLD] | {"content": items[OLD]["content"].replace("30", "90")}
    for item in (items[NEW], changed, items[OLD], items[OLD] | {"canon_item_id": "POL-COPY"}):
        yield history, {**_TODAY, "kind": "record", **item}


def _promotions() -> Iterator[tuple[list[Plain], Plain]]:
    quiet, contested = shop_events("2026-09-01"), shop_events("2026-09-04")
    lost = [*contested, {**_TODAY, "kind": "resolve", "canon_item_id": OLD, "other": NEW}]
    for item, actor, scope in product(
        (NEW, SUMMARY), (OWNER, LEAD, AGENT, ""), ("ORGANIZATION", "WORKSPACE", "TASK")
    ):
        yield quiet, {**_PROMOTION, "canon_item_id": item, "actor": actor, "scope": scope}
    yield quiet, {**_PROMOTION, "canon_item_id": NEW, "decision_ref": ""}
    for history, item in ((quiet, OLD), (contested, NEW), (lost, NEW)):
        yield history, {**_PROMOTION, "canon_item_id": item}


def _reports() -> Iterator[tuple[list[Plain], Plain]]:
    history = undisputed_events()
    for item, other in permutations((TOOL, NEW, OLD, SUMMARY), 2):
        yield history, _report(item, other)
    for first in (_report(NEW, OLD), _report(NEW, SUMMARY)):
        yield [*history, first], _report(TOOL, NEW)


def _report(item: str, other: str) -> Plain:
    return {**_TODAY, "kind": "open_conflict", "actor": AGENT, "canon_item_id": item, "other": other}


def _after(history: list[Plain], answer: object) -> Ledger:
    """labkit's ledger after the history and the student's events, which the small ledger must take too."""
    if (
        not isinstance(answer, list | tuple)
        or not answer
        or not all(isinstance(event, dict) for event in answer)
    ):
        raise Wrong(_("Give a list of events, each a dict."))
    ledger = into_labkit(history)
    for number, event in enumerate(answer, 1):
        place = _("event {number}", number=number)
        try:
            one_of(str(event["kind"]), model_ledger()["STEPS"])
            give(ledger, event)
            rows_after(history := [*history, event])
        except KeyError as error:
            raise BadInput(_("It needs the key `{key}`.", key=error.args[0]), place) from None
        except (ValueError, TypeError) as error:
            raise BadInput(translation(str(error)) or str(error), place) from None
    return ledger


def _expect_replaced(ledger: Ledger, old: str, new: str) -> None:
    _expect_state(ledger, new, State.CANONICAL)
    if (scope := ledger.evidence(new).scope) != "ORGANIZATION":
        message = _("`{new}` holds in `{scope}` only, and the rule that it replaces held in the whole shop.")
        raise Wrong(message.format(new=new, scope=scope), section=7)
    if ledger.explain(old).state is State.CANONICAL:
        message = _("`{old}` is still canon: nothing records that `{new}` supersedes it.", old=old, new=new)
        raise Wrong(message, section=10)
    _expect_state(ledger, old, State.DEPRECATED)


def _expect_state(ledger: Ledger, item: str, state: State) -> None:
    if (found := ledger.explain(item)).state != state:
        raise Wrong(
            f"{wrong_state(item, found.state, state)} {_(found.rule.when)}", section=found.rule.section
        )
