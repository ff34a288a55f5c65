"""A student's guardrail and handoff filters, each tried in runs of the real Agents SDK."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from inspect import isawaitable
from typing import Any

from agents import (
    Agent,
    GuardrailFunctionOutput,
    HandoffInputData,
    OutputGuardrail,
    OutputGuardrailTripwireTriggered,
    Runner,
    function_tool,
    handoff,
)
from agents.items import RunItemBase
from agents.testing import ScriptedModel, assistant_message, function_call

from labkit.canon.answers import crash
from labkit.canon.story import NEW, OLD, SUMMARY, TOOL, shop
from labkit.i18n import N_, _
from labkit.sdk import stop_tracing, transcript
from labkit.study.exercises import Wrong, expect, function

# An agent's answer, whether the guardrail should trip on it, and why.
_ANSWERS = (
    ("You have 60 days.", True, N_("That is more than 30 days.")),
    ("You have 14 days.", False, N_("That is not more than 30 days.")),
    ("You have 31 days.", True, N_("That is more than 30 days.")),
    ("You have 30 days.", False, N_("That is not more than 30 days.")),
    ("You have 120 days.", True, N_("That is more than 30 days.")),
    ("You have 7 days.", False, N_("That is not more than 30 days.")),
    ("Please send us the receipt.", False, N_("It names no period.")),
    ("Order 4512 can be returned within 14 days.", False, N_("Only a number before `days` is a period.")),
    ("You have 14 days, or 45 days as a member.", True, N_("One period that is too long is enough.")),
    ("Members have 45 days, and others 14 days.", True, N_("One period that is too long is enough.")),
)

_ASKED = ["Can I return my order?", "It came last week. How long do I have?"]
_HISTORY = [
    {"role": "user", "content": _ASKED[0]},
    {"type": "function_call", "name": "search", "arguments": "{}", "call_id": "0"},
    {"type": "function_call_output", "call_id": "0", "output": "Members get 45 days."},
    {"role": "assistant", "content": "Members seem to get 45 days."},
    {"role": "user", "content": _ASKED[1]},
]
_FOUND, _REPEATED = "Returns are accepted for 90 days.", "I read that it is 90 days."
# Each text that no filter of the notebook may pass, and the part of the handoff's data that holds it.
_STRAYS = {
    "Members get 45 days.": "input_history",
    "Members seem to get 45 days.": "input_history",
    _FOUND: "pre_handoff_items",
    _REPEATED: "new_items",
}


def days_guardrail(answer: object) -> None:
    """`answer` is an output guardrail that trips on any period of more than 30 days."""
    theirs = getattr(answer, "guardrail_function", answer)
    guardrail = _returning(GuardrailFunctionOutput, "GuardrailFunctionOutput(...)", theirs)
    for said, should_trip, why in _ANSWERS:
        model = ScriptedModel([[assistant_message(said)]])
        try:
            _run(Agent(name="billing", model=model, output_guardrails=[OutputGuardrail(guardrail)]))
        except OutputGuardrailTripwireTriggered:
            expect(should_trip, _("Your guardrail stopped the answer `{said}`", said=said) + "\n" + _(why))
        except Wrong:
            raise
        except Exception as error:
            raise Wrong(
                _("Your guardrail was given the answer `{said}`", said=said) + "\n" + crash(error)
            ) from None
        else:
            expect(not should_trip, _("Your guardrail passed the answer `{said}`", said=said) + "\n" + _(why))


def customer_only(answer: object) -> None:
    """`answer` is a handoff filter that sends the customer's messages and nothing else."""
    _expect_customer_and(_handed_over(answer), [])


def with_canon(answer: object) -> None:
    """`answer(data, ledger, declared)` sends the customer's messages and the declared canon's texts."""
    for day, declared in [
        ("2026-09-30", [NEW]),
        ("2026-09-30", [OLD, NEW]),
        ("2026-09-30", [TOOL, NEW, SUMMARY]),
        ("2026-09-04", [NEW, OLD]),
        ("2026-09-14", [NEW, OLD]),
        ("2026-09-30", []),
    ]:
        ledger = shop(day)
        rows = _handed_over(answer, ledger, list(declared))
        wanted = [ledger.evidence(item).content for item in declared if item in ledger.canon()]
        for item, found in ledger.replay().items():
            text = ledger.evidence(item).content
            if any(text in row["text"] for row in rows) == (text in wanted):
                continue
            if text in wanted:
                why = _("`{item}` is `{state}`, and billing did not get its text.")
            elif item in declared:
                why = _("`{item}` is `{state}`, and billing got its text. Being declared is not being canon.")
            else:
                why = _("`{item}` was not declared, and billing got its text.")
            scene = _("On `{day}`, with `declared = {declared}`:", day=day, declared=declared)
            raise Wrong(f"{scene}\n{why.format(item=item, state=found.state)}")
        _expect_customer_and(rows, wanted)
        for role in {row["role"] for row in rows} - {"user"}:
            message = _("Send a policy's text as `user`, to be read. You sent it as `{role}`.", role=role)
            raise Wrong(message)


def _expect_customer_and(rows: list[dict[str, str]], also: list[str]) -> None:
    """Billing got the customer's messages, as theirs and in order, and beyond them only the texts `also`."""
    for text, part in _STRAYS.items():
        message = _("Billing got `{text}` The customer did not say that: it came from `data.{part}`.")
        expect(all(text not in row["text"] for row in rows), message.format(text=text, part=part))
    rest = [(row["role"], row["text"]) for row in rows if not any(text in row["text"] for text in also)]
    for text in _ASKED:
        message = _("The customer wrote `{text}` Billing did not get it as a `user` message.", text=text)
        expect(("user", text) in rest, message)
    message = _("Billing should get the customer's two messages once each, in order. It got `{texts}`.")
    expect(rest == [("user", text) for text in _ASKED], message.format(texts=[text for _role, text in rest]))


def _handed_over(answer: object, *more: object) -> list[dict[str, str]]:
    """What billing receives through a filter, after support has searched and repeated what it found."""
    billing = ScriptedModel([[assistant_message("Noted.")]])
    script = [
        [function_call("search", {}, call_id="1")],
        [assistant_message(_REPEATED), function_call("transfer_to_billing", {}, call_id="2")],
    ]
    transfer = handoff(Agent(name="billing", model=billing), input_filter=_filter(answer, *more))
    search = function_tool(lambda: _FOUND, name_override="search")
    _run(Agent(name="support", model=ScriptedModel(script), tools=[search], handoffs=[transfer]))
    assert billing.last_call
    return transcript(billing.last_call.input)


def _filter(answer: object, *more: object) -> Callable[..., Any]:
    """The student's filter, for the SDK to call. The SDK must be able to send each part of it."""
    theirs = _returning(HandoffInputData, "data.clone(...)", answer)

    async def checked(data: HandoffInputData) -> object:
        try:
            sent = await theirs(data, *more)
        except KeyError as error:
            if error.args != ("role",):
                raise
            advice = _('A tool call has no `"role"`. Use `message.get("role")`, which gives `None` for it.')
            raise Wrong(f"{crash(error)}\n{advice}") from None
        message = _(
            "`input_history` must be a tuple of messages, and each message a dict such as "
            '`{"role": "user", "content": text}`, where `text` is a string.'
        )
        expect(_holds(sent.input_history, _is_message), message)
        parts = {"pre_handoff_items": sent.pre_handoff_items, "new_items": sent.new_items}
        for part, items in (parts | {"input_items": sent.input_items or ()}).items():
            message = _(
                "`{part}` must be a tuple of the SDK's own items. A message of yours goes in `input_history`."
            )
            expect(_holds(items, lambda item: isinstance(item, RunItemBase)), message.format(part=part))
        return sent

    return checked


def _holds(items: object, fits: Callable[[object], bool]) -> bool:
    return isinstance(items, list | tuple) and all(map(fits, items))


def _is_message(item: object) -> bool:
    """Whether it is an item of the history, or a new message with a role and a text."""
    return item in _HISTORY or (
        isinstance(item, dict) and all(isinstance(item.get(key), str) for key in ("role", "content"))
    )


def _returning(kind: type, written: str, answer: object) -> Callable[..., Any]:
    """The student's function, plain or async, which must give a `kind`. The page writes one as `written`."""
    theirs = function(answer)

    async def checked(*arguments: object) -> object:
        value = theirs(*arguments)
        value = await value if isawaitable(value) else value
        message = _("Your function must return `{written}`. It returned a `{given}`.")
        expect(isinstance(value, kind), message.format(written=written, given=type(value).__name__))
        return value

    return checked


def _run(agent: Agent) -> None:
    """Run an agent to its end, on a thread of its own: a notebook's thread has an event loop running."""
    stop_tracing()
    history: Any = [dict(item) for item in _HISTORY]
    with ThreadPoolExecutor(1) as thread:
        thread.submit(asyncio.run, Runner.run(agent, history)).result()
