"""What a node gives back, and how that is read from what a program prints."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any

from labkit.errors import LabkitError, not_one_of
from labkit.graph.spec.node import Node
from labkit.graph.spec.words import Kind, Outcome
from labkit.graph.spec.workflow import as_data
from labkit.i18n import _
from labkit.text import fold

MAX_REPORT = 4000  # characters of a program's output that go into the state

_KEYS = {"outcome", "writes", "tokens", "calls"}
# A JSON value that is indented over several lines, or one that fills the rest of a line.
_JSON = re.compile(r"(?m)^[\[{]\n(?:[ \t].*\n)*+[\]}]|\[?\{.*")


@dataclass(frozen=True)
class Reply:
    """A node's `outcome`, the fields that it `writes`, and the `tokens` and model `calls` that it spent.

    A function may also return just its outcome, just a dict of its writes, or nothing.
    """

    outcome: str = Outcome.DONE
    writes: Mapping[str, Any] = field(default_factory=dict)
    tokens: int = 0
    calls: int | None = None  # by default, 1 for an agent and 0 for code
    _: KW_ONLY
    said: str = field(default="", repr=False)


@dataclass(frozen=True)
class Output:
    """A program's exit status, and what it printed."""

    status: int
    out: str
    err: str

    @property
    def report(self) -> str:
        """The end of all that it printed."""
        return (self.out + self.err).strip()[-MAX_REPORT:]

    def failure(self) -> LabkitError:
        """The error for an exit status that no outcome stands for."""
        said = [text.strip()[-MAX_REPORT // 2 :] for text in (self.err, self.out) if text.strip()]
        return LabkitError(
            "\n".join([_("Its program exited with status {status}.", status=self.status), *said])
        )


def checked(answer: object, node: Node) -> Reply:
    """A node's answer as a full reply, if it keeps to what the node declares."""
    if answer is None or isinstance(answer, dict):
        answer = Reply(writes=answer or {})
    reply = Reply(answer) if isinstance(answer, str) else answer
    if not isinstance(reply, Reply) or not isinstance(reply.writes, Mapping):
        raise rubbish(repr(reply))
    calls = int(node.kind == Kind.AGENT) if reply.calls is None else reply.calls
    if not all(type(count) is int and 0 <= count < 2**40 for count in (reply.tokens, calls)):
        raise rubbish(repr(reply))
    if (outcome := fold(str(reply.outcome))) not in node.outcomes:
        raise LabkitError(not_one_of(reply.outcome, node.outcomes), "`outcome`")
    writes = {fold(str(name)): value for name, value in reply.writes.items()}
    for name in writes:
        if name not in node.writes:
            raise LabkitError(_("It wrote `{field}`, which is not in its `writes`.", field=name))
    return Reply(outcome, as_data(writes), reply.tokens, calls, said=reply.said)


def saying(node: Node, outcome: str, message: str, **more: Any) -> Reply:
    """The reply of a node that has only a message, which goes to every field that it declares in `writes`."""
    return Reply(outcome, dict.fromkeys(node.writes, message) | more, calls=0, said=message)


def from_command(node: Node, output: Output) -> Reply:
    """A command's JSON reply. An ordinary program has none, and is judged by its exit status."""
    if output.status:
        if Outcome.FAILED not in node.outcomes:
            raise output.failure()
        if not (given := _reply_in(output.out)) or given.get("outcome") != Outcome.FAILED:
            return replace(saying(node, Outcome.FAILED, output.report), calls=None)
    if (given := _reply_in(output.out)) is not None and given.keys() <= _KEYS:
        return Reply(**given)
    if not output.out.strip():
        return Reply()
    # Prose is no verdict: a node with outcomes of its own must name one, and a broken reply is no success.
    if not {Outcome.DONE, Outcome.FAILED}.issuperset(node.outcomes) or re.search(
        '"(outcome|writes)"', output.out
    ):
        raise rubbish(output.out)
    return replace(saying(node, Outcome.DONE, output.report), calls=None)


def _reply_in(printed: str) -> dict[str, Any] | None:
    replies = (found for found in objects_in(printed) if found.keys() <= _KEYS or "outcome" in found)
    return max(reversed(list(replies)), key=bool, default=None)


def objects_in(printed: str) -> list[dict[str, Any]]:
    """The JSON objects in a text, alone or in a list, with any other lines among them passed over."""
    decoder, values = json.JSONDecoder(), []
    try:
        values.append(decoder.decode(printed))
    except (ValueError, RecursionError):
        for candidate in _JSON.findall(printed):
            with suppress(ValueError, RecursionError):
                values.append(decoder.raw_decode(candidate)[0])
    items = (item for value in values for item in (value if isinstance(value, list) else [value]))
    return [item for item in items if isinstance(item, dict)]


def rubbish(answer: str) -> LabkitError:
    return LabkitError(_("Its answer cannot be understood: `{answer}`", answer=repr(answer[:200])[1:-1]))
