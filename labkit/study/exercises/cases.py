"""Exercises on cases: predict a verdict, repair an item, write a gate, write a classifier."""

from labkit.canon import Case, State, all_cases, classify, explain
from labkit.canon.answers import describe, differences, is_right
from labkit.canon.cases import CLOSED
from labkit.canon.gates import GATES
from labkit.canon.rules import is_canon
from labkit.i18n import _
from labkit.study.diagnosis import diagnose
from labkit.study.exercises import Wrong, expect, function
from labkit.study.misconceptions import MISCONCEPTIONS, behind


def predict(answer: object, likely: str | None = None, **changes: str) -> None:
    case, state = CLOSED.change(**changes), State.read(getattr(answer, "state", answer))
    if not is_right(case, state):
        raise _mistake(_("It is not `{state}`.", state=state), behind(case, state, likely))


def repair(answer: object, **changes: str) -> None:
    """`answer` is a dict of changes. Any honest one of the least size is right."""
    if not isinstance(answer, dict):
        raise Wrong(_("Give a dict of fields and their new values."))
    before = CLOSED.change(**changes)
    after = before.change(**answer)
    expect(after.origin == before.origin, _("Where a text came from cannot be changed honestly."))
    hidden = (before.conflict, after.conflict) == ("OPEN", "NONE")
    expect(not hidden, _("That hides the conflict. It happened, so it must be resolved."))
    relabelled = after.authority == "ORG_POLICY" != before.authority
    expect(not relabelled, _("Relabelling does not make it policy. Authority must be delegated."))
    if not is_canon(after):
        message = _("With that change it is `{state}`.", state=classify(after).state)
        raise _mistake(message, behind(after, State.CANONICAL))
    changed, least = (
        sum(old != new for old, new in zip(before, after, strict=True)),
        len(explain(before).repair or ()),
    )
    expect(changed <= least, _("That is canon, but {least} changed fields are enough.", least=least))


def gate(answer: object, key: str) -> None:
    """`answer(case)` is true when the gate is closed."""
    is_closed, real = function(answer), next(gate for gate in GATES if gate.key == key)
    if wrong := [case for case in all_cases() if bool(is_closed(case)) != real.is_closed(case)]:
        case = min(wrong, key=lambda case: len(differences(case)))
        message = _("For {case} you gave `{answer}`, and that gate is: {standing}.")
        message = message.format(
            case=describe(case), answer=is_closed(case), standing=explain(case).standing(real)
        )

        def with_this_gate(case: Case) -> State:
            if is_closed(case):
                return classify(
                    case._replace(**{field: getattr(CLOSED, field) for field in real.fields})
                ).state
            return State.HOLD if is_canon(case) else classify(case).state

        findings = diagnose(with_this_gate).findings
        raise _mistake(message, findings[0].misconception if findings else None)


def classifier(answer: object) -> None:
    if (diagnosis := diagnose(function(answer))).wrong:
        raise Wrong(str(diagnosis), *(finding.misconception for finding in diagnosis.findings))


def counterexample(answer: object, belief: str) -> None:
    """`answer` is a dict of changes to the baseline policy, on which the belief gives a wrong state."""
    if not isinstance(answer, dict):
        raise Wrong(_("Give a dict of fields and their new values."))
    case = CLOSED.change(**answer)
    state = MISCONCEPTIONS[belief].state(case)
    expect(not is_right(case, state), _("There the belief gives `{state}`, which is right.", state=state))


def _mistake(message: str, key: str | None) -> Wrong:
    return Wrong(f"{message}\n{MISCONCEPTIONS[key]}", key) if key else Wrong(message)
