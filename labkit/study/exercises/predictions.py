"""Predictions that are answered yes or no."""

from labkit.canon.cases import YesNo
from labkit.i18n import _, pick
from labkit.study.exercises import Wrong, expect


def yes_or_no(answer: object, yes: list[str], reasons: dict[str, dict[str, str]]) -> None:
    """`answer` says yes to just these keys. A miss is told its reason, and not which key to flip."""
    if not isinstance(answer, dict) or answer.keys() != reasons.keys():
        raise Wrong(_("Answer `yes` or `no` to each of `{keys}`, in a dict.", keys=", ".join(reasons)))
    expect(... not in answer.values(), _("One `...` is still there."))
    if missed := [key for key in reasons if bool(YesNo.read(answer[key])) != (key in yes)]:
        count = _("Right so far: {right} of {all}.", right=len(reasons) - len(missed), all=len(reasons))
        raise Wrong(f"{count} {pick(reasons[missed[0]])}")
