"""The adapters, on stand-in executables that print the documented formats. No real agent is ever run."""

import json
import os
import sys

import pytest

from labkit import graph
from labkit.graph import Node, Workflow

ANSWER = {"outcome": "done", "writes": {"summary": "انجام شد"}}
USAGE = {
    "input_tokens": 1,
    "cache_creation_input_tokens": 20,
    "cache_read_input_tokens": 300,
    "output_tokens": 4000,
}
MODEL = {"inputTokens": 1, "cacheCreationInputTokens": 20, "cacheReadInputTokens": 300, "outputTokens": 4000}
CLAUDE = {
    "type": "result",
    "subtype": "success",
    "is_error": False,
    "usage": USAGE,
    "structured_output": ANSWER,
}
STAND_IN = """
import json, os, sys
args = sys.argv[1:]
after = dict(zip(args, args[1:]))
schema = after.get("--json-schema") or open(after["--output-schema"]).read()
json.dump(dict(args=args, memory_off=os.environ.get("CLAUDE_CODE_DISABLE_AUTO_MEMORY"),
prompt=sys.stdin.read(), schema=json.loads(schema)), open({call!r}, "w"))
if {edits}:
    open("made.txt", "w").close()
print({printed!r})
print("fatal: quota" * ({status} == 1), file=sys.stderr)
sys.exit({status})
"""


def message(text):
    return {"type": "item.completed", "item": {"type": "agent_message", "text": text}}


def completed(tokens):
    return {
        "type": "turn.completed",
        "usage": {"input_tokens": tokens, "cached_input_tokens": 50, "output_tokens": 7},
    }


CODEX = [
    {"type": "error", "message": "Reconnecting"},
    message("Hm"),
    completed(60),
    message(json.dumps(ANSWER)),
    completed(100),
]
OLD_ITEM = {"item_type": "assistant_message", "text": json.dumps(ANSWER)}


@pytest.fixture
def ask(repo, programs, monkeypatch):
    monkeypatch.delenv("CLAUDE_CODE_DISABLE_AUTO_MEMORY", raising=False)

    def run(agent, events, status=0, edits=False):
        printed = "\n".join(event if isinstance(event, str) else json.dumps(event) for event in events)
        code = STAND_IN.format(call=str(programs / "call.json"), printed=printed, status=status, edits=edits)
        (script := programs / "stand_in.py").write_text(code, encoding="utf-8")
        if os.name == "nt":
            if agent == "claude":
                pytest.skip("its schema cannot be passed to a .cmd stand-in")
            (programs / f"{agent}.cmd").write_text(f'@"{sys.executable}" "%~dp0stand_in.py" %*')
        else:
            (programs / agent).write_text(
                f'#!/bin/sh\nexec "{sys.executable}" "{script}" "$@"', encoding="utf-8"
            )
            (programs / agent).chmod(0o755)
        node = Node("make", "agent", "Make it.", agent=agent, reads=["task"], writes=["summary"], edits=edits)
        result = graph.run(repo, Workflow([node], "make → end", state={"task": "$(رسید)", "secret": "hush"}))
        return result, json.loads((programs / "call.json").read_text())

    return run


@pytest.mark.parametrize(
    ("agent", "events", "tokens"),
    [
        ("claude", [CLAUDE], 4321),
        ("claude", [CLAUDE | {"modelUsage": {"a": MODEL, "b": MODEL}}], 8642),
        ("claude", [[{"type": "system", "subtype": "init"}, CLAUDE, {"type": "system"}]], 4321),
        ("claude", ["[WARN] old node {", "\x1b[?25l" + json.dumps(CLAUDE), '{"note": 1}', "bye"], 4321),
        ("claude", ["Welcome", json.dumps([{"type": "assistant"}, CLAUDE], indent=2)], 4321),
        ("claude", [{"type": "system"}, {"type": "assistant"}, CLAUDE | {"usage": None}], 0),
        (
            "claude",
            [CLAUDE | {"structured_output": None, "result": f"```json\n{json.dumps(ANSWER)}\n```"}],
            4321,
        ),
        ("codex", CODEX, 107),
        ("codex", ["Reading prompt from stdin...", *CODEX, "2026-01-01 ERROR rollout: {x}", "7"], 107),
        ("codex", [{"type": "item.completed", "item": OLD_ITEM}, completed(100)], 107),
    ],
)
def test_the_answer_and_the_tokens_are_read(ask, agent, events, tokens):
    run, call = ask(agent, events)
    assert (run.status, run.state["summary"], run.steps[0].tokens) == ("done", "انجام شد", tokens)
    assert "$(رسید)" in call["prompt"] and "hush" not in call["prompt"] and "رسید" not in str(call["args"])
    assert call["memory_off"] == ("1" if agent == "claude" else None)
    assert call["schema"]["properties"]["writes"]["required"] == ["summary"]


@pytest.mark.parametrize(
    ("agent", "edits", "access"),
    [
        ("claude", False, "--strict-mcp-config --tools Read,Glob,Grep"),
        ("claude", True, "--permission-mode acceptEdits --tools Read,Glob,Grep,Edit,Write"),
        ("codex", False, "-s read-only"),
        ("codex", True, "-s workspace-write"),
    ],
)
def test_only_a_node_that_edits_gets_write_access(ask, repo, agent, edits, access):
    run, call = ask(agent, [CLAUDE] if agent == "claude" else CODEX, edits=edits)
    assert f"{access} " in " ".join([*call["args"], ""])
    assert ("made.txt" in repo.git("ls-tree", run.commit)) == edits


@pytest.mark.parametrize(
    ("agent", "events", "status", "said"),
    [
        ("claude", [CLAUDE | {"is_error": True, "result": "Not logged in"}], 0, "Not logged in"),
        ("claude", [CLAUDE | {"subtype": "error_max_turns"}], 1, "error_max_turns"),
        (
            "claude",
            [CLAUDE | {"structured_output": None, "result": "I may not"}],
            0,
            "understood: `I may not`",
        ),
        (
            "claude",
            [[CLAUDE | {"subtype": "error_during_execution", "errors": ["No credit"]}]],
            1,
            "No credit",
        ),
        (
            "codex",
            ["stray", {"type": "error", "message": "401 Unauthorized"}],
            1,
            "failure: `401 Unauthorized`",
        ),
        ("claude", ["unknown option"], 2, "status 2.\nunknown option"),
        ("codex", [*CODEX[:2], {"type": "turn.failed", "error": {"message": "Quota"}}], 1, "Quota"),
        ("codex", CODEX[:1], 1, "fatal: quota"),
        ("codex", CODEX[3:4], 0, "cannot be understood"),
        ("codex", CODEX[:3], 0, "cannot be understood"),
    ],
)
def test_a_failure_fails_the_node(ask, agent, events, status, said):
    run, _ = ask(agent, events, status)
    assert run.status == "failed" and run.note.startswith("node `make`") and said in run.note


def test_a_missing_program_is_named(repo):
    assert "`codex` was not found" in graph.run(repo, Workflow([Node("a", agent="codex")], "a → end")).note


def test_a_batch_file_is_not_given_what_a_shell_would_interpret(repo, programs):
    (programs / "tool.cmd").touch(0o755)
    run = graph.run(repo, Workflow([Node("make", command=["tool.cmd", "a & b"])], "make → end"))
    assert run.status == "failed" and "run by a shell" in run.note
