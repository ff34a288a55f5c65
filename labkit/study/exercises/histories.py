"""The ledger's pieces that work on a whole history: replay, every state, and the agent's context."""

from collections.abc import Mapping
from copy import deepcopy

from labkit.canon import Explanation, allowed_verdicts, build_context
from labkit.i18n import _
from labkit.study.exercises import Wrong, expect
from labkit.study.exercises.calls import as_a, ask, differs
from labkit.study.exercises.trials import histories, on_each, row_differs, rows_after, told, wrong_state
from labkit.study.plain import Plain, into_labkit


def replay(answer: object) -> None:
    """`answer(ledger, day)` gives the rows of the events up to the end of that day."""

    def trial(history: list[Plain]) -> None:
        for day in _days(history):
            about, ledger = _on(history, day), deepcopy(history)
            rows = as_a(dict, ask(answer, about, ledger, day), about)
            if difference := row_differs(rows, rows_after(history, day)):
                why = _("Start from no rows. Apply every event of that day or before, and no later one.")
                raise Wrong(f"{about}\n{difference}\n{why}")
            expect(ledger == history, _("You changed the ledger. Replay only reads it."))

    on_each(histories(), trial)


def states(answer: object) -> None:
    """`answer(rows)` gives every item a state that labkit allows."""

    def trial(history: list[Plain]) -> None:
        given = ask(answer, told(history), rows_after(history))
        with into_labkit(history) as ledger:
            expect_states(given, ledger.replay(), told(history))

    on_each(histories(), trial)


def context(answer: object) -> None:
    """`answer(ledger, day)` gives the texts that labkit's `build_context` gives."""

    def trial(history: list[Plain]) -> None:
        with into_labkit(history) as ledger:
            for day in _days(history):
                about, right = _on(history, day), build_context(ledger, day)
                given = as_a(list, ask(answer, about, deepcopy(history), day), about)
                if sorted(map(str, given)) == sorted(right):
                    continue
                why = _("Return the `content` of each `CANONICAL` item, with nothing added.")
                for item, found in ledger.replay(day).items():
                    if (text := ledger.evidence(item).content) not in right and text in str(given):
                        why = _(
                            "`{item}` is `{state}` that day, so the model must not see it, even labelled."
                        )
                        why = why.format(item=item, state=found.state)
                raise Wrong(f"{about}\n{differs(given, right)}\n{why}")

    on_each(histories(), trial)


def expect_states(given: object, right: Mapping[str, Explanation], about: str) -> None:
    """`given` is a dict of the same ids, each with a state that the lesson allows."""
    said, states = as_a(dict, given, about), {item: found.state for item, found in right.items()}
    expect(said.keys() == right.keys(), f"{about}\n{differs(said, states)}")
    for item, found in right.items():
        if said[item] not in [verdict.state for verdict in allowed_verdicts(found.case)]:
            raise Wrong(f"{about}\n{wrong_state(item, said[item], found.state)} {_(found.rule.when)}")


def _days(history: list[Plain]) -> list[str]:
    """The last day first, so that a mistake that has nothing to do with dates is shown without them."""
    return sorted({"2026-07-31", *(event["at"] for event in history)}, reverse=True)


def _on(history: list[Plain], day: str) -> str:
    return f"{told(history)}\n" + _("Ask about `{day}`.", day=day)
