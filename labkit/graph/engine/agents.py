"""Claude Code and Codex as nodes. Each call is a new session, and its prompt goes in on standard input."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from labkit.errors import LabkitError
from labkit.graph.engine.context import Context
from labkit.graph.engine.programs import Programs
from labkit.graph.engine.replies import MAX_REPORT, Output, Reply, objects_in, rubbish
from labkit.graph.spec.node import Node
from labkit.graph.spec.words import AgentProgram
from labkit.i18n import LANGUAGES, _, language

_CLAUDE_USAGE = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens", "output_tokens")
_CLAUDE_MODEL_USAGE = ("inputTokens", "cacheCreationInputTokens", "cacheReadInputTokens", "outputTokens")
# All worktrees of a repository share one memory, through which a maker's notes would reach its verifier.
_NO_MEMORY = {"CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1"}


def ask(context: Context, programs: Programs) -> Reply:
    """The reply of the node's agent program."""
    claude = context.node.agent == AgentProgram.CLAUDE
    output = (_call_claude if claude else _call_codex)(context, programs)
    try:
        reply = (_read_claude if claude else _read_codex)(objects_in(output.out))
    except (LookupError, TypeError, AttributeError):
        raise (output.failure() if output.status else rubbish(output.report[-200:])) from None
    except LabkitError as error:  # the real cause may follow the last event
        raise LabkitError(f"{error}\n{output.err[-MAX_REPORT:]}".strip()) from None
    if output.status:
        raise output.failure()
    return reply


def _call_claude(context: Context, programs: Programs) -> Output:
    command = ["claude", "-p", "--output-format", "json", "--json-schema", _schema(context.node)]
    tools = "Read,Glob,Grep,Edit,Write" if context.node.edits else "Read,Glob,Grep"
    access = ["--permission-mode", "acceptEdits"] if context.node.edits else []
    command += ["--strict-mcp-config", *access, "--tools", tools]
    return programs.run(command, context, _prompt(context), _NO_MEMORY)


def _read_claude(messages: list[dict[str, Any]]) -> Reply:
    """It prints its result alone, or after the whole session if the user's view is verbose."""
    result = [message for message in messages if message.get("type") == "result"][-1]
    if result.get("is_error") or result["subtype"] != "success":  # either can tell of a failure alone
        causes = [result.get("result"), *(result.get("errors") or ())]
        causes += [result["subtype"]] * (result["subtype"] != "success")
        raise _failed(AgentProgram.CLAUDE, "; ".join(map(str, filter(None, causes))))
    if models := result.get("modelUsage"):  # unlike `usage`, it counts subagents
        tokens = sum(_count(usage, _CLAUDE_MODEL_USAGE) for usage in models.values())
    else:
        tokens = _count(result.get("usage"), _CLAUDE_USAGE)
    return _reply(result.get("structured_output") or result["result"], tokens)


def _call_codex(context: Context, programs: Programs) -> Output:
    sandbox = "workspace-write" if context.node.edits else "read-only"
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        (schema := Path(folder, "schema.json")).write_text(_schema(context.node), encoding="utf-8")
        command = ["codex", "exec", "--json", "-C", ".", "-s", sandbox, "--output-schema", str(schema), "-"]
        return programs.run(command, context, _prompt(context))


def _read_codex(events: list[dict[str, Any]]) -> Reply:
    """An `error` event may be a harmless reconnect. It is the cause only if the turn never ends."""
    ends = [event for event in events if event.get("type") in ("turn.completed", "turn.failed")]
    last = (ends or [event for event in events if event.get("type") == "error"])[-1]
    if last["type"] != "turn.completed":
        cause = last.get("error") or last
        raise _failed(AgentProgram.CODEX, cause.get("message", cause) if isinstance(cause, dict) else cause)
    items = [event["item"] for event in events if event.get("type") == "item.completed"]
    kinds = ("agent_message", "assistant_message")  # the second, under `item_type`, before version 0.44
    # Notes on its progress fit the schema too, so only the last message is the answer.
    answer = [item["text"] for item in items if item.get("type", item.get("item_type")) in kinds][-1]
    # A running total, whose input includes the cached part.
    return _reply(answer, _count(last.get("usage"), ("input_tokens", "output_tokens")))


def _count(usage: dict[str, Any] | None, keys: tuple[str, ...]) -> int:
    return sum((usage or {}).get(key) or 0 for key in keys)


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


def _reply(answer: dict[str, Any] | str, tokens: int) -> Reply:
    """A model may put its JSON in a code fence, or some words around it."""
    given = objects_in(answer) if isinstance(answer, str) else [answer]
    if not given or "outcome" not in given[-1]:
        raise rubbish(str(answer))
    return Reply(given[-1]["outcome"], given[-1].get("writes", {}), tokens, calls=1)


def _failed(program: str, cause: object) -> LabkitError:
    return LabkitError(
        _("`{program}` reported a failure: `{cause}`", program=program, cause=str(cause)[:500])
    )
