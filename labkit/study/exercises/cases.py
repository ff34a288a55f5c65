"""Exercises on cases: predict a state, write the rules, break a belief, question the table."""

from collections import Counter
from collections.abc import Mapping

from labkit.canon import Case, State, all_cases, classify_table, fixtures
from labkit.canon.answers import describe, differences, is_right
from labkit.canon.cases import BASELINE
from labkit.errors import not_one_of
from labkit.i18n import _, pick
from labkit.study.diagnosis import diagnose
from labkit.study.exercises import Wrong, expect
from labkit.study.exercises.calls import ask, differs, expect_equal
from labkit.study.exercises.trials import model_ledger
from labkit.study.misconceptions import MISCONCEPTIONS, behind
from labkit.study.reasons import why_not
from labkit.study.student_code import failure


def predict(
    answer: object, likely: str | None = None, note: Mapping[str, str] | None = None, **changes: str
) -> None:
    """`answer` is a state that the lesson allows for the baseline policy with these changes.

    `note` ties the exercise's story to the case, in each language, for a student who got it wrong.
    """
    case, state = BASELINE.change(**changes), State.read(getattr(answer, "state", answer))
    if not is_right(case, state):
        belief = behind(case, state, likely)
        naming = [MISCONCEPTIONS[belief].naming()] if belief else []
        raise Wrong("\n".join([*naming, *([pick(note)] if note else []), why_not(case, state)]), belief)


def classifier(answer: object) -> None:
    """`answer(case)` names an allowed state for every case. It gets them as the student's own `Case`."""
    names, states = frozenset(State), dict[Case, str]()
    for case in sorted(all_cases(), key=lambda case: len(differences(case))):
        about = _("Take {case}.", case=describe(case))
        states[case] = state = ask(answer, about, model_ledger()["Case"](*map(str, case)))
        if not isinstance(state, str) or state not in names:
            raise Wrong(f"{about}\n{differs(None, '') if state is None else not_one_of(state, State)}")
    if (diagnosis := diagnose(states.__getitem__)).wrong:
        raise Wrong(str(diagnosis), *(finding.misconception for finding in diagnosis.findings))


def counterexample(answer: object, belief: str) -> None:
    """`answer` is a dict of changes to the baseline policy, on which the belief gives a wrong state."""
    if not isinstance(answer, dict):
        raise Wrong(_("Give a dict of fields and their new values."))
    case = BASELINE.change(**{str(field): value for field, value in answer.items()})
    state = MISCONCEPTIONS[belief].state(case)
    message = _("For {case} that student says `{state}`, and so do the rules. Find a case where they part.")
    expect(not is_right(case, state), message.format(case=describe(case), state=state))


def approved_not_canon(answer: object) -> None:
    """`answer(table)` counts, by state, the rows that are approved and not canon."""
    import pandas as pd

    whole = classify_table(pd.DataFrame({"case_id": name, **case.row()} for name, case in fixtures().items()))
    whole = whole.astype(str)
    for about, table in (
        (_("Take the table of section 12."), whole),
        (
            _("Take that table with its first five rows twice."),
            pd.concat([whole.head(5)] * 2, ignore_index=True),
        ),
    ):
        approved = table[table["promotion"] == "APPROVED"]["state"]
        right = dict(Counter(state for state in approved if state != "CANONICAL"))
        given = ask(answer, about, table, refusal=True)
        if isinstance(given, ValueError):
            tip = _("pandas cannot join conditions with `and`. Filter twice, one condition at a time.")
            raise Wrong(tip if "ambiguous" in str(given) else failure(given, ()))
        given = given.to_dict() if isinstance(given, pd.Series) else given
        expect(not isinstance(given, pd.DataFrame), _("Those are the rows. Now count them by `state`."))
        why = _("Keep the rows whose `promotion` is `APPROVED` and whose `state` is not `CANONICAL`.")
        expect_equal(given, right, about, why)
