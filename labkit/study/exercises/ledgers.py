"""Exercises on evidence and on a ledger. Each runs the student's function on a ledger of its own."""

from labkit.canon import Ledger, State, content_hash, hand_off
from labkit.canon.ledger.handoff import Received
from labkit.canon.story import NEW, OLD, SUMMARY, TOOL, shop
from labkit.i18n import _
from labkit.study.exercises import Wrong, expect, function
from labkit.text import fold


def same_text(answer: object) -> None:
    """`answer(text, recorded_hash)` says whether the text is the one that was recorded."""
    recorded = "café\n14 days, کالای سالم"
    texts = [recorded, recorded.replace("\n", "\r\n"), recorded.replace("é", "e\u0301")]
    texts += [recorded.replace("14", "41"), recorded.replace("ی", "\u064a"), recorded + " ", recorded.upper()]
    for text in texts:
        given = function(answer)(text, content_hash(recorded))
        message = _("For `{text}`, recorded as `{recorded}`, you gave `{answer}`.")
        right = content_hash(text) == content_hash(recorded)
        expect(given is right, message.format(text=ascii(text), recorded=ascii(recorded), answer=given))


def revise(answer: object) -> None:
    """A changed policy gets a new id, and is not canon just for being recorded."""
    ledger = shop()
    known = set(ledger.replay())
    function(answer)(ledger)
    new = [
        item for item in ledger.replay() if item not in known and "21" in fold(ledger.evidence(item).content)
    ]
    expect(new, _("No new item mentions 21 days."))
    _expect_states(ledger, {new[0]: State.PROVISIONAL, NEW: State.CANONICAL})
    draft = ledger.evidence(new[0])
    expect(
        (draft.source_origin, draft.scope) == ("POLICY_DRAFT", "ORGANIZATION"),
        _("It should be a `POLICY_DRAFT` for the `ORGANIZATION`."),
    )


def reach(answer: object, until: str, states: dict[str, str], scope: str | None = None) -> None:
    """Any events that the ledger accepts will do, if they lead to these states."""
    ledger = shop(until)
    function(answer)(ledger)
    _expect_states(ledger, states)
    for item in states if scope else ():
        if states[item] == State.CANONICAL:
            expect(
                ledger.evidence(item).scope == scope,
                _("`{item}` should hold in `{scope}` only.", item=item, scope=scope),
            )


def canon_on(answer: object) -> None:
    """`answer(ledger, day)` gives the text of what was canon on that day."""
    ledger = shop()
    for day in ("2026-08-02", "2026-08-03", "2026-09-14", "2026-09-15", "2026-09-25"):
        given = function(answer)(ledger, day)
        right = [ledger.evidence(item).content for item in ledger.canon(day)]
        same = isinstance(given, list | tuple | set) and list(given) == right
        expect(same, _("For `{given}` you gave `{answer}`.", given=day, answer=repr(given)))


def context_filter(answer: object) -> None:
    """`answer(context, declared)` keeps the declared items, unchanged, and no others."""
    for declared in ([NEW], [NEW, OLD], [TOOL], [], ["POL-2027-01"]):
        context = {NEW: "14 days", OLD: "30 days", SUMMARY: "45 days", TOOL: "60 days"}
        right = {item: text for item, text in context.items() if item in declared}
        given = function(answer)(context, declared)
        expect(
            given == right,
            _("With `{declared}` declared you passed on `{answer}`.", declared=declared, answer=given),
        )


def transfer(answer: object) -> None:
    ledger = shop("2026-09-01")
    received = function(answer)(ledger)
    _expect_states(ledger, {OLD: State.DEPRECATED, NEW: State.CANONICAL})
    expect(
        ledger.evidence(NEW).supersedes_ref == OLD,
        _("Nothing records that `{new}` supersedes `{old}`.", new=NEW, old=OLD),
    )
    if not isinstance(received, dict) or not all(isinstance(item, Received) for item in received.values()):
        raise Wrong(_("Return what the second agent receives. A verdict copied from the sender is not that."))
    expect(list(received) == [NEW], _("The second agent should get `{item}` and nothing else.", item=NEW))
    message = _(
        "The second agent sees `{state}`. Hand off last, with the filter applied.", state=received[NEW].state
    )
    expect(received == hand_off(ledger, [NEW]), message)


def _expect_states(ledger: Ledger, states: dict[str, str]) -> None:
    for item, state in states.items():
        found = ledger.explain(item)
        message = _(
            "`{item}` is `{found}`, and should be `{state}`.", item=item, found=found.state, state=state
        )
        expect(found.state == state, f"{message} {_(found.rule.when)}")
