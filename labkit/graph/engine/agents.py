"""Claude Code and Codex as nodes. Each call is a new session, and its prompt goes in on standard input."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from labkit.errors import LabkitError
from labkit.graph.engine.context import Context, Reply
from labkit.graph.engine.programs import Output, Programs
from labkit.graph.spec.node import Node
from labkit.i18n import LANGUAGES, _, language

_CLAUDE_USAGE = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")
_CLAUDE_MODEL_USAGE = ("inputTokens", "cacheCreationInputTokens", "cacheReadInputTokens", "outputTokens")


def ask_claude(programs: Programs, context: Context) -> Output:
    command = ["claude", "-p", "--output-format", "json", "--json-schema", _schema(context.node)]
    tools = "Read,Glob,Grep,Edit,Write" if context.node.edits else "Read,Glob,Grep"
    access = ["--permission-mode", "acceptEdits"] if context.node.edits else []
    return programs.run(
        [*command, "--strict-mcp-config", *access, "--tools", tools], context, _prompt(context)
    )


def read_claude(printed: str) -> Reply:
    result = json.loads(printed)
    if result.get("is_error") or result["subtype"] != "success":  # either can tell of a failure alone
        raise _failed("claude", result.get("result") or result["subtype"])
    if models := result.get("modelUsage"):  # unlike `usage`, it counts subagents
        tokens = sum(usage.get(key, 0) for usage in models.values() for key in _CLAUDE_MODEL_USAGE)
    else:
        tokens = sum(result["usage"].get(key, 0) for key in _CLAUDE_USAGE)
    return _reply(result["structured_output"], tokens)


def ask_codex(programs: Programs, context: Context) -> Output:
    sandbox = "workspace-write" if context.node.edits else "read-only"
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        (schema := Path(folder, "schema.json")).write_text(_schema(context.node), encoding="utf-8")
        command = ["codex", "exec", "--json", "-C", ".", "-s", sandbox, "--output-schema", str(schema), "-"]
        return programs.run(command, context, _prompt(context))


def read_codex(printed: str) -> Reply:
    events = [json.loads(line) for line in printed.split("\n") if line.strip()]
    last = {event["type"]: event for event in events}
    if "turn.failed" in last:  # an `error` event alone may be a harmless reconnect
        raise _failed("codex", last["turn.failed"]["error"]["message"])
    usage = last["turn.completed"]["usage"]  # a running total, whose input includes the cached part
    items = [event["item"] for event in events if event["type"] == "item.completed"]
    answer = [item["text"] for item in items if item["type"] == "agent_message"][-1]
    return _reply(json.loads(answer), usage["input_tokens"] + usage["output_tokens"])


def _prompt(context: Context) -> str:
    node = context.node
    access = "Edit the files in this folder; do not commit." if node.edits else "Change no file."
    return (
        f"You are the node `{node.name}` of a workflow. {access}\n"
        f"Your responsibility: {node.responsibility}\n"
        f"Answer with one `outcome` of {json.dumps(list(node.outcomes), ensure_ascii=False)}, "
        f"and write each field of `writes` in {LANGUAGES[language()]}.\n"
        f"Your inputs, as JSON:\n{json.dumps(context.state, ensure_ascii=False, indent=1)}\n"
    )


def _schema(node: Node) -> str:
    writes = _object({name: {"type": "string"} for name in node.writes})
    return json.dumps(_object({"outcome": {"type": "string", "enum": node.outcomes}, "writes": writes}))


def _object(properties: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def _reply(answer: dict[str, Any], tokens: int) -> Reply:
    return Reply(answer["outcome"], answer["writes"], tokens, calls=1)


def _failed(program: str, cause: object) -> LabkitError:
    return LabkitError(
        _("`{program}` reported a failure: `{cause}`", program=program, cause=str(cause)[:500])
    )
