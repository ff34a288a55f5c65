"""The human in the loop: the request, the decision, and a run that is kept in a file."""

import json
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from labkit.i18n import _
from labkit.study.exercises import expect, function
from labkit.study.exercises.calls import with_keys
from labkit.study.exercises.loops import STATE, Counting, State, expect_steps

_PARTS = ("happened", "changed", "why", "if approved", "if rejected")


def request(answer: object) -> None:
    for feedback, file, sample in (
        ("9 tests ran.", "tax.py", "VAT 900"),
        ("It was read.", "id.py", "00**41"),
    ):
        state = {
            "feedback": feedback,
            "files": {file: "", "help.md": ""},
            "sample": sample,
            "outcome": "passed",
        }
        parts = with_keys(function(answer)(STATE | state), _PARTS, only=False)
        for part in _PARTS:
            written = isinstance(parts[part], str) and len(parts[part].split()) >= 3
            expect(written, _("Write `{part}` as a sentence that the shop's owner could read.", part=part))
        for part, field, text in (
            ("happened", "feedback", feedback),
            ("changed", "files", file),
            ("changed", "files", "help.md"),
            ("changed", "sample", sample),
        ):
            message = _("In another run `{field}` held `{text}`, and your `{part}` did not show it.")
            expect(text in parts[part], message.format(field=field, text=text, part=part))
        message = _("Each part answers a different question, and two of yours are the same.")
        expect(len({parts[part] for part in _PARTS}) == len(_PARTS), message)


def decision(answer: object) -> None:
    clear = _("A clear word in time is the decision, whatever its capitals and the spaces around it.")
    unclear = _("Only the whole word counts. Anything else is no answer yet.")
    late = _("After the deadline the request has expired, whatever was written.")
    for word, now, allowed, why in (
        ("approved", 50, ["approved"], clear),
        ("rejected", 50, ["rejected"], clear),
        (" Approved ", 50, ["approved"], clear),
        ("REJECTED", 50, ["rejected"], clear),
        ("", 50, ["waiting"], unclear),
        ("not approved", 50, ["waiting", "rejected"], unclear),
        ("approved, I guess", 50, ["waiting"], unclear),
        ("maybe", 50, ["waiting"], unclear),
        ("", 150, ["expired"], late),
        ("approved", 150, ["expired"], late),
    ):
        found = function(answer)(word, now, 100)
        given = f"word={word!r}, now={now}, deadline=100"
        message = _("With `{given}`, your function returned `{answer}`.", given=given, answer=repr(found))
        expect(found in allowed, f"{message} {why}")


class _PowerCut(BaseException):
    """Ends a run as a kill would: `except Exception` does not see it."""


class _Pausing(Counting):
    """The counting graph, whose `test` waits, or dies, when it is told to."""

    trouble = ""

    def test(self, state: State) -> State:
        changes = super().test(state)
        if self.trouble == "power cut":
            raise _PowerCut
        return {"outcome": "waiting"} if self.trouble == "no answer" else changes

    def route(self, node: str, state: State) -> str:
        expect(
            state["outcome"] != "waiting",
            _("A node that is `waiting` has not finished. Do not call `route`."),
        )
        return super().route(node, state)


def resume(answer: object) -> None:
    graph, run = _Pausing(), function(answer)
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        path = Path(folder, "run.json")
        path.write_text(json.dumps({"node": "add", "state": {"n": 0, "goal": 2, "outcome": ""}}))
        for graph.trouble, when, right in (
            ("power cut", _("A new run began, and the power was cut during `test`."), ["add", "test"]),
            (
                "no answer",
                _(
                    "The run was resumed after a power cut during `test`, which now waits. "
                    "The file should always name the next node to run."
                ),
                ["test"],
            ),
            ("no answer", _("The waiting run was resumed, and there is still no answer."), ["test"]),
            ("", _("The waiting run was resumed, and its answer has come."), ["test", "add", "test"]),
            ("", _("A run that had ended was resumed."), []),
        ):
            # A new name each time, so that nothing kept in memory can stand in for the file.
            path = path.rename(path.with_stem(f"{path.stem}-"))
            with suppress(_PowerCut):
                steps = run(graph.nodes, graph.route, path, 20)
                graph.expect_ran(when, right)
                expect_steps(steps, list(zip(right, [1, 2, 2], strict=False)))
            graph.ran = []
        path.write_text(json.dumps({"node": "add", "state": {"n": 0, "goal": -1, "outcome": ""}}))
        run(graph.nodes, graph.route, path, 3)
        graph.expect_ran(_("The graph never ends, and `max_steps` is 3."), ["add", "test", "add"])
