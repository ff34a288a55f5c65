"""labkit.sdk, and each claim of assessment/claims.toml on the real SDK, in a test named after it."""

import asyncio
import json
import os
import socket
import subprocess
import sys
from importlib.metadata import version

import pytest
from agents import (
    Agent,
    GuardrailFunctionOutput,
    InputGuardrail,
    InputGuardrailTripwireTriggered,
    OutputGuardrail,
    RunConfig,
    Runner,
    SQLiteSession,
    ToolGuardrailFunctionOutput,
    ToolInputGuardrail,
    function_tool,
    handoff,
)
from agents.extensions.handoff_filters import remove_all_tools
from agents.testing import ScriptedModel, assistant_message, function_call

from labkit.canon.story import NEW, OLD, SUMMARY, TOOL, shop
from labkit.content import load
from labkit.sdk import declared_only, record_run, stop_tracing, transcript

stop_tracing()
FOUND, REPEATED = "TOOL SAYS 60", "I read that it is 60."


def agents(input_filter=None, tool_guardrails=None):
    @function_tool(tool_input_guardrails=tool_guardrails)
    def search() -> str:
        return FOUND

    second = Agent(name="second", model=ScriptedModel([[assistant_message("done")]]))
    script = [
        [function_call("search", {}, call_id="c1")],
        [assistant_message(REPEATED), function_call("transfer_to_second", {}, call_id="c2")],
    ]
    transfer = handoff(second, input_filter=input_filter)
    return Agent(name="first", model=ScriptedModel(script), tools=[search], handoffs=[transfer]), second


def run(agent, **options):
    return asyncio.run(Runner.run(agent, "question", **options))


def seen(agent):
    return [(row["role"], row["text"]) for row in transcript(agent.model.last_call.input)]


def watcher(kind, ran):
    def note(context, agent, value):
        ran.append(agent.name)
        return GuardrailFunctionOutput(None, False)

    return [kind(note)]


def test_the_register_names_the_installed_version():
    assert (
        load("claims")["sources"]["sdk"]["version"].split(".")[:2] == version("openai-agents").split(".")[:2]
    )


@pytest.mark.parametrize(
    ("asked", "expected"), [({}, ["first"]), ({"run_handoff_input_guardrails": True}, ["first", "second"])]
)
def test_input_guardrails(asked, expected):
    (first, second), ran = agents(), []
    first.input_guardrails = second.input_guardrails = watcher(InputGuardrail, ran)
    run(first, run_config=RunConfig(**asked))
    assert ran == expected


def test_output_guardrails():
    (first, second), ran = agents(), []
    first.output_guardrails = second.output_guardrails = watcher(OutputGuardrail, ran)
    run(first)
    assert ran == ["second"]


def test_tool_guardrails():
    ran = []

    def note(data):
        ran.append(data.context.tool_name)
        return ToolGuardrailFunctionOutput.allow()

    result = run(agents(tool_guardrails=[ToolInputGuardrail(note)])[0])
    assert (ran, result.last_agent.name) == (["search"], "second")


def test_guardrail_timing():
    tool_ran = asyncio.Event()

    @function_tool
    async def search() -> str:
        tool_ran.set()
        return FOUND

    async def slow(context, agent, text):
        await asyncio.wait_for(tool_ran.wait(), 30)
        return GuardrailFunctionOutput(None, True)

    model = ScriptedModel([[function_call("search", {}, call_id="c1")], [assistant_message("done")]])
    with pytest.raises(InputGuardrailTripwireTriggered):
        run(Agent(name="first", model=model, tools=[search], input_guardrails=[InputGuardrail(slow)]))
    assert tool_ran.is_set()

    first = agents()[0]
    first.input_guardrails = [
        InputGuardrail(lambda *_: GuardrailFunctionOutput(None, True), run_in_parallel=False)
    ]
    with pytest.raises(InputGuardrailTripwireTriggered):
        run(first)
    assert first.model.calls == ()


def test_rejected_input():
    first, session = agents()[0], SQLiteSession("s")
    first.input_guardrails = [InputGuardrail(lambda *_: GuardrailFunctionOutput(None, True))]
    with pytest.raises(InputGuardrailTripwireTriggered):
        run(first, session=session)
    assert transcript(asyncio.run(session.get_items()))[0]["text"] == "question"


def test_handoff_filter():
    config = RunConfig(handoff_input_filter=remove_all_tools)
    for own, reaches in [(None, False), (lambda data: data, True)]:
        first, second = agents(own)
        run(first, run_config=config)
        assert (("tool", FOUND) in seen(second)) is reaches


def test_repeated_text():
    first, second = agents(remove_all_tools)
    run(first)
    assert seen(second) == [("user", "question"), ("assistant", REPEATED)]


def test_filtered_output():
    (first, second), session = agents(remove_all_tools), SQLiteSession("s")
    run(first, session=session)
    assert ("tool", FOUND) not in seen(second)
    second.model.enqueue([assistant_message("again")])
    run(second, session=session)
    assert ("tool", FOUND) in seen(second)


def test_role_rewrite():
    def rewrite(data):
        text = next(item.output for item in data.pre_handoff_items if item.type == "tool_call_output_item")
        return data.clone(
            input_history=({"role": "developer", "content": text},), pre_handoff_items=(), new_items=()
        )

    first, second = agents(rewrite)
    run(first)
    assert seen(second) == [("developer", FOUND)]


def test_a_recorded_run_has_origins_and_provenance_and_no_canon():
    ledger, result = shop(), run(agents(declared_only(shop(), [NEW]))[0])
    ids = record_run(ledger, "run-1", "question", result)
    found = [ledger.evidence(item) for item in ids]
    assert [(e.source_origin, e.content, e.provenance_ref) for e in found] == [
        ("USER", "question", "run-1#user"),
        ("TOOL", FOUND, "run-1#c1"),
        ("AGENT_OUTPUT", REPEATED, "run-1#assistant"),
        ("AGENT_OUTPUT", "done", "run-1#assistant"),
    ]
    head = ledger.head
    assert (record_run(ledger, "run-1", "question", result), ledger.head, ledger.canon()) == (
        ids,
        head,
        [NEW],
    )


def test_the_declared_filter_passes_its_subset_with_the_verdicts_of_that_moment():
    ledger = shop("2026-09-14")
    first, second = agents(declared_only(ledger, [OLD, NEW]))
    ledger.promote(NEW, actor="policy-owner", provenance="minutes", scope="ORGANIZATION")
    run(first)
    [message] = second.model.last_call.input
    states = {item["id"]: item["state"] for item in json.loads(message["content"])}
    assert (message["role"], states) == ("user", {OLD: "DEPRECATED", NEW: "CANONICAL"})


@pytest.mark.parametrize(("quoted", "also"), [((), []), ([TOOL], [TOOL]), ("ASK-2", ["ASK-2"])])
def test_only_canon_the_users_words_and_what_is_quoted_keep_their_text(quoted, also):
    ledger = shop()
    for name in ("ASK", "ASK-2"):
        ledger.record(name, f"Words of {name}.", origin="USER", provenance="chat/1")
    ledger.record("WISH", "Make it 90 days for all.", origin="USER", scope="WORKSPACE", lifetime="DURABLE")
    first, second = agents(declared_only(ledger, ["ASK", NEW, OLD, SUMMARY, TOOL, "WISH"], quoted))
    run(first)
    sent = str(second.model.last_call.input)
    assert {name for name in ledger.replay() if ledger.evidence(name).content in sent} == {"ASK", NEW, *also}
    withheld = {"id": OLD, "state": "DEPRECATED", "reason": "SUPERSEDED_BY_NEWER_CANON"}
    assert json.loads(second.model.last_call.input[0]["content"])[2] == withheld


@pytest.mark.parametrize(
    ("kind", "fields", "expected"),
    [
        ("code_interpreter_call", {"code": "x", "outputs": [{"logs": "a"}, {"url": "x"}]}, [("tool", "a")]),
        ("shell_call_output", {"output": [{"stdout": "a", "stderr": "b"}]}, [("tool", "a\nb")]),
        ("mcp_call", {"arguments": "x", "output": None, "error": "a"}, [("tool", "a")]),
        ("mcp_call", {"error": {"code": 1, "message": "a"}}, [("tool", "a")]),
        ("mcp_call", {"error": {"content": [{"type": "text", "text": "a"}]}}, [("tool", "a")]),
        ("mcp_list_tools", {"tools": [{"name": "x", "description": "a"}]}, [("tool", "a")]),
        ("program_output", {"result": "a"}, [("tool", "a")]),
        ("web_search_call", {"results": [{"snippet": "a", "url": "x"}]}, [("retrieval", "a")]),
        ("file_search_call", {"queries": ["x"], "results": [{"text": "a"}]}, [("retrieval", "a")]),
        ("image_generation_call", {"result": "iVBORw0KGgo="}, []),
        ("computer_call_output", {"output": {"image_url": "x"}}, []),
        ("reasoning", {"content": [{"text": "x"}]}, []),
        (None, {"id": "a reference to a stored item"}, []),
    ],
)
def test_the_transcript_has_the_text_of_every_kind_of_tool(kind, fields, expected):
    assert [(row["role"], row["text"]) for row in transcript([{"type": kind, **fields}])] == expected


def test_a_run_needs_no_usable_proxy():
    """No HTTP client could be built with this setting. The port is never connected to."""
    script = """
from agents import Agent, Runner
from agents.testing import ScriptedModel, assistant_message
from labkit.sdk import stop_tracing
stop_tracing()
print(Runner.run_sync(Agent(name="a", model=ScriptedModel([[assistant_message("done")]])), "?").final_output)
"""
    env = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
    with socket.create_server(("127.0.0.1", 0)) as unused:
        env["ALL_PROXY"] = f"socks://127.0.0.1:{unused.getsockname()[1]}"
        assert subprocess.check_output([sys.executable, "-c", script], env=env, text=True) == "done\n"
