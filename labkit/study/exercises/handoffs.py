"""The ledger's pieces for a handoff: the sender's filter, and the receiver's own verdicts."""

from copy import deepcopy
from itertools import combinations

from labkit import canon
from labkit.canon.story import NEW, OLD, SUMMARY, TOOL
from labkit.i18n import _
from labkit.study.exercises import expect
from labkit.study.exercises.calls import ask, expect_equal
from labkit.study.exercises.histories import expect_states
from labkit.study.exercises.trials import rows_after
from labkit.study.plain import into_labkit, shop_events


def hand_off(answer: object) -> None:
    """`answer(rows, declared)` gives the texts of the declared items that exist, and nothing else."""
    rows = rows_after(shop_events())
    with into_labkit(shop_events()) as ledger:
        for declared in ([NEW], [], [NEW, TOOL], [OLD, SUMMARY], [NEW, "POL-2027-01"]):
            sent = canon.hand_off(ledger, [item for item in declared if item in rows])
            right = {item: received.content for item, received in sent.items()}
            about = _("Take the shop's rows, with `{declared}` declared.", declared=declared)
            given = ask(answer, about, deepcopy(rows), declared)
            why = _(
                "Send the text of each declared item that is in the rows, canon or not, and nothing else."
            )
            expect_equal(given, right, about, why)


def receive(answer: object) -> None:
    """`answer(rows, arrived, declared)` gives each text that arrived a state that labkit allows."""
    rows = rows_after(shop_events())
    texts = {item: rows[item]["content"] for item in (NEW, TOOL, OLD, SUMMARY)}
    arrivals = [
        {item: texts[item] for item in items} for size in (1, 2) for items in combinations(texts, size)
    ]
    arrivals += [{NEW: "Customers may return an order."}, {"NOTE-1": "Refund in cash.", NEW: texts[NEW]}]
    with into_labkit(shop_events()) as ledger:
        for arrived in arrivals:
            for declared in (list(arrived), [NEW], [*arrived, OLD]):
                about = _("With `{declared}` declared, this arrives: `{arrived}`.")
                about, copy = about.format(declared=declared, arrived=arrived), deepcopy(rows)
                given = ask(answer, about, copy, dict(arrived), declared)
                expect_states(given, canon.receive(ledger, arrived, declared), about)
                expect(copy == rows, f"{about}\n" + _("You changed the ledger's own row. Work on a copy."))
