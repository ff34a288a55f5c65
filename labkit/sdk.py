"""Joins the OpenAI Agents SDK to a ledger. Nothing else in labkit imports the SDK."""

import json
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

from agents import HandoffInputData
from agents.result import RunResultBase

from labkit.canon import Ledger, content_hash, hand_off
from labkit.canon.cases import Origin


def transcript(items: str | Iterable[Mapping[str, Any]]) -> list[dict[str, str]]:
    """The `role`, `text` and `call_id` of each item that holds text. Calls and reasoning are left out."""
    rows = []
    for item in [{"role": "user", "content": items}] if isinstance(items, str) else items:
        kind = str(item.get("type", "message"))
        if kind == "message":
            role, text = item["role"], _text(item["content"])
        elif kind == "file_search_call":
            role, text = "retrieval", _text(item.get("results"))
        else:
            role, text = "tool", _text(item.get("output"))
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
    ledger: Ledger, declared: Collection[str]
) -> Callable[[HandoffInputData], HandoffInputData]:
    """A handoff's `input_filter`. The next agent gets the declared items and none of the conversation.

    Texts and verdicts come from the ledger at the moment of the handoff. They travel as JSON in a user
    message, so that they arrive as quoted data.
    """

    def input_filter(data: HandoffInputData) -> HandoffInputData:
        items = [
            {"id": name, "state": item.state, "reason": item.reason, "text": item.content}
            for name, item in hand_off(ledger, declared).items()
        ]
        message: Any = {"role": "user", "content": json.dumps(items, ensure_ascii=False)}
        return data.clone(input_history=(message,), pre_handoff_items=(), input_items=())

    return input_filter


_NOT_CONTENT = ("handoff_output_item", "tool_approval_item")


def _text(content: Any) -> str:
    if isinstance(content, list):
        return "\n".join(filter(None, map(_text, content)))
    if isinstance(content, Mapping):
        return str(content.get("text") or content.get("refusal") or content.get("stdout") or "")
    return "" if content is None else str(content)
