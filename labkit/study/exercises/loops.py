"""From a loop to a graph: nodes, routing and the runner. Each is judged by running it."""

from collections.abc import Callable, Collection, Mapping
from copy import deepcopy
from typing import Any
from unittest.mock import patch

from labkit.i18n import _, pick
from labkit.project08 import mock
from labkit.study.exercises import Wrong, expect, function
from labkit.study.exercises.calls import as_a

State = dict[str, Any]

STATE: State = {
    "task": "Print a receipt.",
    "requirements": "Prices are whole numbers.",
    "files": {"amount.py": "first_draft = True"},
    "notes": "Trust me, it works.",
    "feedback": "A test was red.",
    "layer": "",
    "approver": "manager",
    "outcome": "done",
}


def after(node: object, state: State, writes: Collection[str] = ()) -> State:
    """The state once a student's node has run on it. If `writes` is given, it may return no other field."""
    returned = function(node)(given := deepcopy(state))
    expect(given == state, _("Your function changed the state that it was given. Only return the changes."))
    changes: State = as_a(dict, returned)
    if writes and not changes.keys() <= set(writes):
        raise Wrong(_("This node may write only these fields: `{fields}`.", fields=", ".join(writes)))
    return state | changes


def holds(found: Mapping[str, Any], when: str, **fields: object) -> None:
    """Wrong unless `found` has these values. `when` is a sentence that describes the run."""
    for field, right in fields.items():
        values = {"field": field, "found": repr(found.get(field)), "right": repr(right)}
        message = _("Then `{field}` was `{found}`, and it should be `{right}`.", **values)
        expect(found.get(field) == right, f"{when} {message}")


def implement_node(answer: object) -> None:
    for status in ("done", "gave up"):
        reply = {"status": status, "files": {"phone.py": "second_draft = True"}, "notes": "Rewritten."}
        with patch.object(mock, "maker", autospec=True, return_value=reply) as maker:
            state = after(answer, STATE)
        expect(maker.call_count == 1, _("Call `{agent}` once.", agent="mock.maker"))
        _told(str(maker.call_args), requirements="whole numbers", files="first_draft", feedback="was red")
        expect(STATE["task"] not in str(maker.call_args), _("`task` is not one of this node's inputs."))
        when = _("The maker replied `{reply}`.", reply=reply)
        holds(state, when, outcome=status, files=reply["files"], notes=reply["notes"])


def verify_node(answer: object) -> None:
    for mended, outcome, feedback, when in (
        (
            "toman * 10",
            "failed",
            "test_persian_digits",
            _("The tests fail, and the reviewer has no complaint."),
        ),
        ("isdigit", "failed", "Wrong unit", _("The tests pass, and the reviewer finds the unit wrong.")),
        ("isdigit, toman * 10", "passed", "", _("The tests and the review both pass.")),
    ):
        with patch.object(mock, "reviewer", wraps=mock.reviewer) as reviewer:
            state = after(answer, STATE | {"files": mock.maker(mended)["files"]})
        if reviewer.called:
            _told(prompt := str(reviewer.call_args), task=STATE["task"], files="def to_rial")
            expect(STATE["notes"] not in prompt, _("The reviewer was shown the maker's `notes`."))
        holds(state, when, outcome=outcome)
        message = _("Then `feedback` was `{found}`, which does not tell the maker what to mend.")
        expect(feedback in str(state["feedback"]), f"{when} {message.format(found=repr(state['feedback']))}")


def _told(prompt: str, **parts: str) -> None:
    for field, part in parts.items():
        expect(
            part in prompt,
            _("Your prompt leaves out `{field}`. An agent knows only its prompt.", field=field),
        )


def routes(answer: object, cases: list[dict[str, Any]]) -> None:
    """Each case has a `node`, fields of the state, the nodes that it may go `to`, and perhaps `why`."""
    for case in cases:
        fields = {name: value for name, value in case.items() if name not in ("node", "to", "why")}
        found = function(answer)(case["node"], STATE | fields)
        message = _(
            "After `{node}`, with `{fields}`, you go to `{found}`.",
            node=case["node"],
            fields=", ".join(f"{name}={value!r}" for name, value in fields.items()),
            found=repr(found),
        )
        why = pick(case["why"]) if "why" in case else _("It should be `{right}`.", right=repr(case["to"]))
        expect(found in case["to"].split(), f"{message} {why}")


class Counting:
    """A graph for trying a runner on: `add` raises `n`, and `test` sends the run back until `n` is `goal`."""

    def __init__(self) -> None:
        self.ran: list[str] = []
        self.nodes: dict[str, Callable[[State], State]] = {"test": self.test, "add": self.add}

    def add(self, state: State) -> State:
        self.note("add")
        return {"n": state["n"] + 1, "outcome": "done"}

    def test(self, state: State) -> State:
        self.note("test")
        expect("goal" in state, _("A field was lost. Keep the fields that a node does not return."))
        return {"outcome": "passed" if state["n"] == state["goal"] else "failed"}

    def route(self, node: str, state: State) -> str:
        return "test" if node == "add" else "end" if state["outcome"] == "passed" else "add"

    def note(self, node: str) -> None:
        self.ran.append(node)
        expect(len(self.ran) < 200, _("Your loop was still going after 200 steps."))

    def expect_ran(self, when: str, right: list[str]) -> None:
        expect(self.ran == right, f"{when} {ran(self.ran, right)}")
        self.ran = []


def ran(found: list[str], right: list[str]) -> str:
    shown = [", ".join(nodes[:14] + ["…"] * (len(nodes) > 14)) or "-" for nodes in (found, right)]
    return _("These nodes ran:\n`{found}`\nThese should have:\n`{right}`", found=shown[0], right=shown[1])


def expect_steps(steps: object, right: list[tuple[str, int]]) -> None:
    """`right` has each step's node, and the value of `n` after it."""
    shape = _("Return a list with a pair `(node, state)` for each step.")
    if not isinstance(steps, list) or not all(
        isinstance(step, tuple | list) and len(step) == 2 for step in steps
    ):
        raise Wrong(shape)
    expect(all(isinstance(state, dict) for _node, state in steps), shape)
    found = [(node, state.get("n")) for node, state in steps]
    message = _(
        "Each step should hold the node that ran, and the state just after it, in a dict of its own. "
        "In a counting graph your steps show `{found}`, and should show `{right}`."
    )
    expect(found == right, message.format(found=found, right=right))


def runner(answer: object) -> None:
    graph, run, start = Counting(), function(answer), {"n": 0, "goal": 2, "outcome": ""}
    steps = run(graph.nodes, graph.route, given := dict(start), "add", 20)
    graph.expect_ran(_("Your runner was given a graph that counts to 2."), ["add", "test"] * 2)
    expect_steps(steps, [("add", 1), ("test", 1), ("add", 2), ("test", 2)])
    expect(given == start, _("Your runner changed the starting state. Make a new dict at each step."))
    steps = run(graph.nodes, graph.route, start | {"goal": -1}, "test", 3)
    graph.expect_ran(_("The graph never ends, and `max_steps` is 3."), ["test", "add", "test"])
    expect_steps(steps, [("test", 0), ("add", 1), ("test", 1)])
