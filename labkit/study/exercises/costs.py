"""Reviews by a real model: reading a reply, counting its cost, and doing without it."""

from threading import Event
from types import SimpleNamespace

from labkit.i18n import _
from labkit.study.exercises import expect, function
from labkit.study.exercises.calls import ask, expect_equal
from labkit.study.exercises.fan_outs import meeting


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
        about = _("Take the text `{text}`.", text=repr(text))
        expect_equal(ask(answer, about, text), right, about)


def parallel(answer: object) -> None:
    meet, last_is_back = meeting(5), Event()

    def call(prompt: str) -> str:
        meet()
        if prompt == "e":
            last_is_back.set()
        else:  # so the replies come back in another order than they were asked for
            last_is_back.wait()
            Event().wait(0.05)
        return f"reply to {prompt}"

    found = function(answer)(call, list("abcde"))
    expect_equal(found, [f"reply to {prompt}" for prompt in "abcde"], _take(f"prompts={list('abcde')}"))


def tokens(answer: object) -> None:
    for counts in ([(120, 30)], [(100, 7), (200, 50), (40, 3)]):
        replies = [SimpleNamespace(prompt_tokens=read, completion_tokens=wrote) for read, wrote in counts]
        about = _take(f"(prompt_tokens, completion_tokens): {counts}")
        expect_equal(ask(answer, about, replies), sum(map(sum, counts)), about)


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
        expect_equal(sorted(found, key=str), right, _take(f"to_rial: {amount}; mask: {number}"))


def _take(values: str) -> str:
    return _("Take `{values}`.", values=values)
