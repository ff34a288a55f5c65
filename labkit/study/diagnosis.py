"""Runs a student's classifier over every case, and names the beliefs that explain its mistakes."""

from collections.abc import Iterable, Mapping
from itertools import filterfalse
from typing import NamedTuple

from labkit.canon.answers import Classifier, answer_for, describe, differences, is_right
from labkit.canon.cases import Case, all_cases
from labkit.canon.rules import Reason, State, allowed_verdicts, deciding_rule, is_canon
from labkit.i18n import _
from labkit.study.headings import reread
from labkit.study.misconceptions import MISCONCEPTIONS
from labkit.study.reasons import why_not

_MOST_FINDINGS = 3


class Mistake(NamedTuple):
    """A case, the student's wrong answer for it, and the belief that explains that, if one does."""

    case: Case
    state: State
    reason: Reason | None
    misconception: str | None

    def __str__(self) -> str:
        verdicts = allowed_verdicts(self.case)
        if is_right(self.case, self.state):  # only the reason is wrong
            answer, allowed = f"{self.state}/{self.reason}", map("/".join, verdicts)
            why = reread(deciding_rule(self.case).section)
        else:
            answer, allowed = self.state, map(str, dict.fromkeys(verdict.state for verdict in verdicts))
            why = why_not(self.case, self.state)
        message = _("For {case} you gave `{answer}`. The lesson allows `{allowed}`.")
        example = message.format(case=describe(self.case), answer=answer, allowed=" | ".join(allowed))
        belief = [MISCONCEPTIONS[self.misconception].naming()] if self.misconception else []
        return "\n".join([example, *belief, why])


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

    def finding(cases: Iterable[Case], key: str | None) -> Mistake:
        case = min(cases, key=lambda case: (len(differences(case)), case))
        return Mistake(case, *answers[case], key)

    beliefs = beliefs_behind({case: state for case, (state, _reason) in answers.items()})
    findings = [finding(cases, key) for key, cases in beliefs.items()][:_MOST_FINDINGS]
    return Diagnosis(len(wrong), findings or [finding(wrong, None)])


def beliefs_behind(answers: Mapping[Case, State]) -> dict[str, list[Case]]:
    """The beliefs that explain a student's mistakes, each with the cases that show it.

    No answer may contradict such a belief, and together they must explain every case that the student lets
    into canon wrongly, or every one that they wrongly keep out. Other mistakes depend on the order of the
    rules, and name no belief.
    """
    crossed = [case for case, state in answers.items() if is_canon(case) != (state is State.CANONICAL)]
    let_in, kept_out = list(filterfalse(is_canon, crossed)), list(filter(is_canon, crossed))
    return _explaining(let_in, answers) | _explaining(kept_out, answers)


def _explaining(mistakes: list[Case], answers: Mapping[Case, State]) -> dict[str, list[Case]]:
    """The plainest beliefs that, held together, give all these mistakes. If no such set exists, none."""
    found, unexplained = {}, {case: case for case in mistakes}  # each case, as those beliefs read it
    for key, belief in MISCONCEPTIONS.items():
        if (shown := list(filter(belief.misleads, unexplained))) and not belief.contradicted(answers):
            found[key] = shown
            readings = ((case, belief.reading(read)) for case, read in unexplained.items())
            unexplained = {case: read for case, read in readings if is_canon(read) == is_canon(case)}
    return {} if unexplained else found
