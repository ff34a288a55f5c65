"""The student's LangGraph code, run in real graphs whose nodes follow a script."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from operator import or_
from typing import Annotated, Any, TypedDict, is_typeddict

from langgraph.checkpoint.memory import InMemorySaver
from langgraph.errors import GraphRecursionError
from langgraph.graph import START, StateGraph
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command, Send, interrupt

from labkit.i18n import _
from labkit.study.exercises import Wrong, expect, function
from labkit.study.exercises.loops import State, holds, ran

_FIRST: State = {"names": ["a.py", "b.py"], "requirements": "Be brief.", "files": {}, "feedback": "Too long."}
_CONFIG: Any = {"configurable": {"thread_id": "checked"}, "recursion_limit": 40}


class _Fields(TypedDict, total=False):
    names: list[str]
    requirements: str
    files: Annotated[dict[str, str], or_]
    feedback: str
    outcome: str
    sample: str
    deadline: float


def _alone(node: Callable[..., Any], schema: Any = _Fields) -> Any:
    """A graph of that one node, which can pause."""
    builder = StateGraph(schema).add_node("node", lambda state: node(state)).add_edge(START, "node")
    return builder.compile(checkpointer=InMemorySaver())


class _Script:
    """Nodes that note when they run. `verify` gives `verdicts` in turn, as `outcome layer`."""

    def __init__(self, *verdicts: str) -> None:
        self.verdicts, self.left = verdicts, list(verdicts)
        self.ran: list[str] = []

    def nodes(self, *names: str) -> dict[str, Callable[[State], State]]:
        return {name: partial(self._act, name) for name in names}

    def _act(self, name: str, state: State) -> State:
        if name == "approval":
            outcome = interrupt("May I merge?")
            self.ran.append(name)
            return {"outcome": outcome}
        self.ran.append(name)
        if name == "write":
            expect("name" in state, _("`write` was reached with no job. Reach it with `send_jobs(state)`."))
            return {"files": {state["name"]: ""}}
        if name == "verify":
            outcome, _space, layer = (self.left.pop(0) if self.left else "passed").partition(" ")
            return {"outcome": outcome, "layer": layer}
        return {"outcome": "done"} if name in ("research", "implement") else {}

    def expect_ran(self, right: str, *answers: str) -> None:
        when = _("`verify` gave these outcomes and layers in turn: `{said}`.", said=", ".join(self.verdicts))
        if answers:
            when += " " + _("`approval` gave `{said}`.", said=", ".join(answers))
        expect(self.ran == right.split(), f"{when}\n{ran(self.ran, right.split())}")


def _compiled(app: object) -> Any:
    if not isinstance(app, CompiledStateGraph):
        raise Wrong(_("Return the compiled graph: `builder.compile(...)`."))
    return app


def _invoke(app: object, given: object) -> None:
    with suppress(GraphRecursionError):  # the nodes that ran show the loop better than this does
        function(_compiled(app).invoke)(given, _CONFIG)


def state(answer: object) -> None:
    expect(is_typeddict(answer), _("Give the class itself, written as `class State(TypedDict):`."))
    written = _FIRST | {"outcome": "partial", "layer": "research", "sample": "900 rial"}
    kept = _alone(lambda state: written, answer).invoke({}, _CONFIG) or {}
    lost = ", ".join(field for field in written if field not in kept)
    expect(not lost, _("A node wrote every field, and these vanished: `{fields}`.", fields=lost))


def edges(answer: object) -> None:
    for verdicts, right in (
        (["passed"], ""),
        (["failed implement", "passed"], "implement verify"),
        (["partial research", "passed"], "research implement verify"),
        (["partial style", "passed"], "implement verify"),
        (["failed research", "passed research"], "implement verify"),
    ):
        script = _Script(*verdicts)
        _invoke(function(answer)(script.nodes("research", "implement", "verify")), _FIRST)
        script.expect_ran(f"research implement verify {right}")


def reducer(answer: object) -> None:
    for old, new in (
        ({}, {"a.py": "1"}),
        ({"a.py": "1"}, {"b.py": "1"}),
        ({"a.py": "1", "b.py": "1"}, {"a.py": "2"}),
    ):
        found = function(answer)(given := dict(old), dict(new))
        holds(
            {"files": found},
            _("`{old}` was in the state, and a node wrote `{new}`.", old=old, new=new),
            files=old | new,
        )
        expect(given == old, _("You changed `old`, which a checkpoint may still hold. Return a new dict."))


def send(answer: object) -> None:
    for names in (["tax.py"], ["a.py", "b.py", "c.py"]):
        sends = function(answer)(_FIRST | {"names": names})
        shaped = isinstance(sends, list | tuple) and all(isinstance(one, Send) for one in sends)
        expect(shaped, _("Return a list of `Send` objects."))
        when = _("`names` was `{names}`.", names=names)
        holds({"node": [one.node for one in sends]}, when, node=["write"] * len(names))
        jobs = [one.arg if isinstance(one.arg, dict) else {} for one in sends]
        for job in jobs:
            for field in ("name", "requirements", "feedback"):
                message = _("`write` is given only its job, `{job}`, and would find no `{field}` in it.")
                expect(field in job, message.format(job=job, field=field))
            holds(job, when, requirements=_FIRST["requirements"], feedback=_FIRST["feedback"])
        holds({"name": sorted(str(job["name"]) for job in jobs)}, when, name=names)


def join(answer: object) -> None:
    app = _compiled(function(answer)(_Script().nodes("tests", "read", "comment", "gather")))
    supersteps: dict[int, list[str]] = {}
    for event in function(lambda: list(app.stream(_FIRST, _CONFIG, stream_mode="debug")))():
        if event["type"] == "task":
            supersteps.setdefault(event["step"], []).append(event["payload"]["name"])
    found = [" + ".join(sorted(names)) for names in supersteps.values()]
    expect(found == (right := ["read + tests", "comment", "gather"]), ran(found, right))
    joined = {edge.source for edge in app.get_graph().edges if edge.target == "gather"}
    for last in {"tests", "comment"} - joined:
        raise Wrong(_("No edge leads from `{node}` to `gather`, so nothing makes it wait.", node=last))


def pause(answer: object) -> None:
    for seconds_left, decision, right in (
        (3600, "approved", {"outcome": "approved"}),
        (3600, "rejected", {"outcome": "rejected", "feedback": "No unit."}),
        (-3600, "approved", {"outcome": "expired"}),
    ):
        app = _alone(function(answer))
        invoke = function(app.invoke)
        paused = invoke(_FIRST | {"sample": "VAT 900", "deadline": time.time() + 3600}, _CONFIG)
        expect(
            "__interrupt__" in paused,
            _("The run did not pause. Call `interrupt`, and do not catch what it raises."),
        )
        shown = paused["__interrupt__"][0].value
        expect(
            "VAT 900" in str(shown), _("The person was shown `{shown}`, without the `sample`.", shown=shown)
        )
        reply = {"decision": decision, "reason": "No unit."}
        found = invoke(Command(resume=reply, update={"deadline": time.time() + seconds_left}), _CONFIG)
        when = _("`{reply}` came in time.") if seconds_left > 0 else _("`{reply}` came after the deadline.")
        holds(found, when.format(reply=reply), **right)


def resume(answer: object) -> None:
    for decision in ("approved", "rejected"):
        app = _alone(lambda state: {"sample": repr(interrupt("May I merge?"))})
        app.invoke(_FIRST, _CONFIG)
        for slip in ("aproved", "not approved", ""):
            with suppress(ValueError):
                function(answer)(app, _CONFIG, slip, "")
                raise Wrong(_("With the decision `{slip}`, no `ValueError` was raised.", slip=repr(slip)))
            message = _(
                "The decision `{slip}` used up the interrupt. Check it before you resume.", slip=repr(slip)
            )
            expect(app.get_state(_CONFIG).next, message)
        returned = function(answer)(app, _CONFIG, decision, "I read it.")
        received = app.get_state(_CONFIG).values.get("sample", "")
        right = {"decision": decision, "reason": "I read it."}
        message = _("The run should be resumed with `Command(resume={right})`.", right=right)
        expect(all(f"{key!r}: {value!r}" in received for key, value in right.items()), message)
        expect(isinstance(returned, dict) and "sample" in returned, _("Return what `invoke` returns."))


def whole(answer: object) -> None:
    draft, asked = "write write verify", "ask approval"
    for verdicts, answers, right in (
        (["passed"], ["approved"], f"{asked} merge"),
        (["passed"], ["expired"], asked),
        (["passed", "passed"], ["rejected", "approved"], f"{asked} {draft} {asked} merge"),
        (["failed research", "partial style", "passed"], ["expired"], f"{draft} {draft} {asked}"),
        (["partial research", "passed"], ["expired"], f"research {draft} {asked}"),
    ):
        script, saver = _Script(*verdicts), InMemorySaver()
        nodes = script.nodes("research", "write", "verify", "ask", "approval", "merge")
        inputs: list[Any] = [_FIRST, *(Command(resume=word) for word in answers)]
        for given in inputs:
            app = _compiled(function(answer)(nodes, saver))  # anew each time, as after a restart
            expect(app.checkpointer is saver, _("Compile with the `checkpointer` that you were given."))
            _invoke(app, given)
        script.expect_ran(f"research {draft} {right}", *answers)
