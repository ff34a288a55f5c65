"""A handoff carries texts and nothing else. The receiver computes every verdict again, from the ledger."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from labkit.canon.cases import Conflict, Lifetime, Origin, Scope, YesNo
from labkit.canon.evidence import Evidence, judge
from labkit.canon.gates import Explanation
from labkit.canon.ledger.dates import When
from labkit.canon.ledger.ledger import Ledger


@dataclass(frozen=True, kw_only=True)
class Received(Explanation):
    """An item as the second agent has it: a fresh verdict, and the `content` that arrived."""

    content: str


def hand_off(ledger: Ledger, declared: Collection[str], at: When | None = None) -> dict[str, Received]:
    """The declared items, by id, as a second agent receives them."""
    with ledger.history(at) as history:
        texts = {item: history[item].evidence.content for item in as_ids(declared)}
        return receive(ledger, texts, declared, at)


def receive(
    ledger: Ledger, arrived: Mapping[str, str], declared: Collection[str] | None, at: When | None = None
) -> dict[str, Received]:
    """Judge the texts that arrived, by id. One undeclared item, or no declaration, holds them all."""
    filtered = declared is not None and arrived.keys() <= set(as_ids(declared))
    received = {}
    with ledger.history(at) as history:
        for item, text in arrived.items():
            if history.find(item):
                evidence, story = history.evidence(item), history.story(item)
            else:  # all that is known of it is that the other agent said it
                evidence, story = (
                    Evidence(item, Origin.AGENT_OUTPUT, Scope.HANDOFF, Lifetime.DURABLE, Conflict.NONE),
                    (),
                )
            case = judge(evidence._replace(content=text), history.promoters)
            case = case._replace(filter_ok=YesNo.YES if filtered else YesNo.NO)
            received[item] = Received(case, story, content=text)
    return received


def as_ids(given: Collection[str]) -> Collection[str]:
    """The ids given, where one id alone is not to be read as a collection of letters."""
    return [given] if isinstance(given, str) else given
