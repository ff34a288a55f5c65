"""Joins the OpenAI Agents SDK to a ledger."""

import json
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

from agents import HandoffInputData, set_trace_provider
from agents.result import RunResultBase
from agents.tracing.provider import DefaultTraceProvider

from labkit.canon import Ledger, State, content_hash, hand_off
from labkit.canon.cases import Origin
from labkit.canon.ledger.handoff import as_ids

_NOT_CONTENT = ("handoff_output_item", "tool_approval_item")
_SEARCHES = ("file_search_call", "web_search_call")
# Where the SDK's items keep what a tool gave back, and where the parts of that keep their text.
_RESULT_FIELDS = ("content", "output", "outputs", "result", "results", "error", "tools")
_TEXT_FIELDS = ("text", "refusal", "stdout", "stderr", "logs", "snippet", "message", "content", "description")


def stop_tracing() -> None:
    """Turn the SDK's tracing off, with no exporter.

    Its own `set_tracing_disabled` first builds an HTTP client, which a SOCKS proxy setting breaks.
    """
    provider = DefaultTraceProvider()
    provider.set_disabled(True)
    set_trace_provider(provider)


def transcript(items: str | Iterable[Mapping[str, Any]]) -> list[dict[str, str]]:
    """The `role`, `text` and `call_id` of each item that holds text. Calls and reasoning are left out."""
    rows = []
    for item in [{"role": "user", "content": items}] if isinstance(items, str) else items:
        kind = item.get("type") or "message"
        if kind == "reasoning":
            continue
        role = item.get("role", "") if kind == "message" else "retrieval" if kind in _SEARCHES else "tool"
        fields = ["error"] if kind == "image_generation_call" else _RESULT_FIELDS  # its result is the image
        text = _text([item.get(field) for field in fields])
        if text.strip():
            rows.append({"role": role, "text": text, "call_id": item.get("call_id") or ""})
    return rows


def record_run(
    ledger: Ledger, run: str, asked: str | Iterable[Mapping[str, Any]], result: RunResultBase
) -> list[str]:
    """Record what a run was asked and all that it produced, and return the items' ids.

    `run` says where an auditor can find the run, and becomes the items' provenance. `asked` is what you
    gave the runner: `result.input` is no use, since a handoff's filter replaces it. Every item starts with
    no authority, for this session only.
    """
    origins = {"assistant": Origin.AGENT_OUTPUT, "tool": Origin.TOOL, "retrieval": Origin.RETRIEVAL}
    items: list[Any] = [item.to_input_item() for item in result.new_items if item.type not in _NOT_CONTENT]
    ids = []
    with ledger.transaction():
        for row in transcript(asked) + transcript(items):
            name = f"{run}/{row['role']}-{content_hash(row['call_id'] + ' ' + row['text'])[-8:]}"
            origin, source = origins.get(row["role"], Origin.USER), f"{run}#{row['call_id'] or row['role']}"
            ids.append(ledger.record(name, row["text"], origin=origin, provenance=source, actor=run).item)
    return list(dict.fromkeys(ids))


def declared_only(
    ledger: Ledger, declared: Collection[str], quoted: Collection[str] = ()
) -> Callable[[HandoffInputData], HandoffInputData]:
    """A handoff's `input_filter`. The next agent gets the declared items and none of the conversation.

    Each goes as its id, state and reason, computed from the ledger at the moment of the handoff. A model
    may use a text whatever its label says, so only canon, the user's words for this session and the items
    named in `quoted` take their text along. It all travels as JSON in a user message, as quoted data.
    """

    def input_filter(data: HandoffInputData) -> HandoffInputData:
        items = []
        for name, item in hand_off(ledger, [*as_ids(declared), *as_ids(quoted)]).items():
            users_own = (item.case.origin, item.state) == (Origin.USER, State.SESSION_LOCAL)
            shown = item.state is State.CANONICAL or users_own or name in as_ids(quoted)
            text = {"text": item.content} if shown else {}
            items.append({"id": name, "state": item.state, "reason": item.reason, **text})
        message: Any = {"role": "user", "content": json.dumps(items, ensure_ascii=False)}
        return data.clone(input_history=(message,), pre_handoff_items=(), input_items=())

    return input_filter


def _text(content: Any) -> str:
    if isinstance(content, Mapping):
        content = [content.get(field) for field in _TEXT_FIELDS]
    if isinstance(content, list | tuple):
        return "\n".join(filter(None, map(_text, content)))
    return "" if content is None else str(content)
