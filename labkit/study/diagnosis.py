"""Runs a student's classifier over every case, and names the beliefs that explain its mistakes."""

from typing import NamedTuple

from labkit.canon.answers import Classifier, answer_for, describe, differences, is_right
from labkit.canon.cases import Case, all_cases
from labkit.canon.rules import State, allowed_verdicts, deciding_rule, is_canon
from labkit.i18n import _
from labkit.study.misconceptions import MISCONCEPTIONS


class Mistake(NamedTuple):
    case: Case
    answer: str
    misconception: str | None

    def __str__(self) -> str:
        allowed = dict.fromkeys(
            "/".join(v) if "/" in self.answer else v.state for v in allowed_verdicts(self.case)
        )
        message = _("For {case} you gave `{answer}`. The lesson allows `{allowed}`.")
        example = message.format(case=describe(self.case), answer=self.answer, allowed=" | ".join(allowed))
        if self.misconception:
            return f"{example}\n{MISCONCEPTIONS[self.misconception]}"
        return f"{example}\n" + _("Reread section {section}.", section=deciding_rule(self.case).section)


class Diagnosis(NamedTuple):
    wrong: int
    findings: list[Mistake]

    def __str__(self) -> str:
        total = len(all_cases())
        head = _("{right} of {total} cases are right.", right=total - self.wrong, total=total)
        return "\n".join([head, *map(str, self.findings)])


def diagnose(classifier: Classifier) -> Diagnosis:
    """Right means that some order of the rules that the lesson allows gives the same answer."""
    answers = {case: answer_for(classifier, case) for case in all_cases()}
    wrong = [case for case, answer in answers.items() if not is_right(case, *answer)]
    if not wrong:
        return Diagnosis(0, [])

    def finding(cases: set[Case] | list[Case], key: str | None) -> Mistake:
        case = min(cases, key=lambda case: (len(differences(case)), case))
        state, reason = answers[case]
        return Mistake(case, f"{state}/{reason}" if reason and is_right(case, state) else state, key)

    across = {case for case in wrong if is_canon(case) != (answers[case][0] is State.CANONICAL)}
    findings = [finding(cases, key) for key, cases in _explanations(across)]
    return Diagnosis(len(wrong), findings or [finding(wrong, None)])


def _explanations(mistakes: set[Case]) -> list[tuple[str, set[Case]]]:
    """Up to three beliefs, the closest fit first, each with the mistakes that it explains.

    Only mistakes across the canon boundary count, since those do not depend on the order of the rules.
    """
    canon = set(filter(is_canon, all_cases()))
    predicted = {
        key: {case for case in all_cases() if (belief.reading(case) in canon) != (case in canon)}
        for key, belief in MISCONCEPTIONS.items()
    }
    left, found = set(mistakes), list[tuple[str, set[Case]]]()
    while left and len(found) < 3:
        # A belief fits if the student makes nearly all of its mistakes, or makes no others.
        fitting = [
            key
            for key, cases in predicted.items()
            if len(cases & left) >= 0.75 * len(cases) or (not found and left <= cases)
        ]
        if not fitting:
            break
        best = max(fitting, key=lambda key: len(predicted[key] & left) / len(predicted[key] | left))
        found.append((best, predicted[best] & left))
        left -= predicted[best]
    return found
