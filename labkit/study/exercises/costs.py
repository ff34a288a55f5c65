"""Reviews by a real model: reading a reply, counting its cost, and doing without it."""

from threading import Event
from types import SimpleNamespace

from labkit.i18n import _
from labkit.study.exercises import expect, function
from labkit.study.exercises.fan_outs import meeting
from labkit.study.exercises.loops import returned


def verdict(answer: object) -> None:
    for text, right in (
        ("YES\n\nIt multiplies by 10.", "passed"),
        ("Answer: YES\n\nReason: no digit of the middle shows.", "passed"),
        ("No, one digit is hidden.", "failed"),
        ("Answer: NO. To say yes, I would need four stars.", "failed"),
        ("Note the unit: yes.", "passed"),
        ("I cannot tell what a stranger's eyes would see.", "unclear"),
        ("", "unclear"),
    ):
        returned(function(answer)(text), right, repr(text))


def parallel(answer: object) -> None:
    meet, last_is_back = meeting(3), Event()

    def call(prompt: str) -> str:
        meet()
        if prompt == "c":
            last_is_back.set()
        else:  # so the replies come back in another order than they were asked for
            last_is_back.wait()
            Event().wait(0.05)
        return f"reply to {prompt}"

    found = function(answer)(call, ["a", "b", "c"])
    returned(found, ["reply to a", "reply to b", "reply to c"], "prompts=['a', 'b', 'c']")


def tokens(answer: object) -> None:
    for counts in ([(120, 30)], [(100, 7), (200, 50), (40, 3)]):
        replies = [SimpleNamespace(prompt_tokens=read, completion_tokens=wrote) for read, wrote in counts]
        given = f"(prompt_tokens, completion_tokens): {counts}"
        returned(function(answer)(replies), sum(map(sum, counts)), given)


def by_code(answer: object) -> None:
    for amount, number, right in (
        ("toman * 10", "number[:4] + '*****' + number[9:]", []),
        ("toman", "number[:4] + '*****' + number[9:]", ["unit"]),
        ("toman * 10", "number[:4] + '*' + number[5:]", ["privacy"]),
        ("toman * 100", "number[:4] + '***' + number[7:]", ["privacy", "unit"]),
        ("toman * 10", "'****' + number[4:]", []),
        ("toman * 10", "number + '*****'", ["privacy"]),
    ):
        found = function(answer)(eval(f"lambda toman: {amount}"), eval(f"lambda number: {number}"))
        expect(isinstance(found, list), _("Return a list, which is empty for good code."))
        returned(sorted(found, key=str), right, f"to_rial: {amount}; mask: {number}")
