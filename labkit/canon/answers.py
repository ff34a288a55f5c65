"""What someone else's classifier answers for a case, and whether the lesson allows it."""

from collections.abc import Callable

from labkit.canon.cases import BASELINE, Case
from labkit.canon.rules import Reason, State, allowed_verdicts
from labkit.errors import BadInput, LabkitError
from labkit.i18n import _

Classifier = Callable[[Case], object]


def differences(case: Case) -> list[str]:
    """The fields in which a case differs from the baseline policy, as `name=value`."""
    return [
        f"{name}={value}"
        for name, value, base in zip(Case._fields, case, BASELINE, strict=True)
        if value != base
    ]


def describe(case: Case) -> str:
    """A case in words, by how it differs from the baseline policy."""
    if changed := differences(case):
        return _("the baseline policy with `{changes}`", changes=", ".join(changed))
    return _("the baseline policy")


def crash(error: BaseException) -> str:
    """An exception from a student's code, as one readable sentence."""
    if isinstance(error, LabkitError):
        return str(error)
    import traceback

    frame = traceback.extract_tb(error.__traceback__)[-1]
    where = error.text if isinstance(error, SyntaxError) else frame.line
    message = _("Your code raised `{error}` at `{line}`.")
    return message.format(error=f"{type(error).__name__}: {error}", line=(where or frame.name).strip())


def answer_for(classifier: Classifier, case: Case) -> tuple[State, Reason | None]:
    """The classifier's state, and its reason if it gave one."""
    try:
        answer = classifier(case)
        if answer is None:
            raise BadInput(_("Your function returned nothing. Is a `return` missing?"))
        if isinstance(answer, tuple) and len(answer) == 2:
            return State.read(answer[0]), Reason.read(answer[1])
        return State.read(getattr(answer, "state", answer)), None
    except (Exception, SystemExit) as error:
        raise LabkitError(crash(error), describe(case)) from None


def is_right(case: Case, state: State, reason: Reason | None = None) -> bool:
    """Whether some order of the rules that the lesson allows gives this state, and this reason if any."""
    return any(state == v.state and reason in (None, v.reason) for v in allowed_verdicts(case))
