"""An exercise on the chain of authority."""

from labkit.chain import Delegation, Message, rule
from labkit.i18n import _
from labkit.study.exercises import Wrong, expect


def lend(answer: object, messages: dict[str, dict[str, str]], applying: list[str]) -> None:
    """`answer` is a list of delegations, after which exactly these messages apply."""
    delegations = [answer] if isinstance(answer, Delegation) else answer
    if not isinstance(delegations, list | tuple) or not all(isinstance(d, Delegation) for d in delegations):
        raise Wrong(_("Give a list of `Delegation` values."))
    conversation = {
        name: Message(given["role"], "", topic=given.get("topic", "")) for name, given in messages.items()
    }
    for name, ruling in rule(conversation, delegations=delegations).items():
        message = _("`{name}` should apply.") if name in applying else _("`{name}` should not apply.")
        expect(ruling.applies == (name in applying), f"{message.format(name=name)} {ruling.why}")
