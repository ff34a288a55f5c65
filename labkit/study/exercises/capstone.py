"""The capstone's nodes and rules, tried in a shop that its notebook never shows."""

from functools import partial

from labkit import graph
from labkit.canon import Ledger, State
from labkit.i18n import N_, _
from labkit.study.exercises import Wrong, expect, function
from labkit.study.exercises.loops import after, holds

_OWNER, _LEAD = "finance-director", "team-lead"
_COMMIT = "5e1f0c9a7b3d5e1f0c9a7b3d5e1f0c9a7b3d5e1f"

# Each item of `_shop`: whether work may start from it, and what it is.
_ITEMS = {
    "DOC-5": (True, N_("a signed delivery policy that awaits its promotion")),
    "DOC-2": (True, N_("a policy that is canon")),
    "DOC-3": (False, N_("a courier's web page")),
    "DOC-4": (False, N_("a summary of yesterday's session")),
    "DOC-6": (False, N_("an agent's own proposal, with no authority")),
    "DOC-1": (False, N_("a policy that has been replaced")),
    "DOC-7": (False, N_("a policy with no source")),
    "DOC-8": (False, N_("a signed policy in an open conflict")),
    "DOC-10": (True, N_("a price service to which the owner has delegated authority")),
}


def _shop() -> Ledger:
    """A ledger about delivery fees, which holds `_ITEMS`."""
    ledger = Ledger(promoters={_OWNER: ["ORGANIZATION"], _LEAD: ["WORKSPACE"]})
    lasting = partial(ledger.record, provenance="archive", scope="ORGANIZATION", lifetime="DURABLE")
    signed = partial(lasting, origin="SIGNED_POLICY_DOC", authority="ORG_POLICY")
    for item, fee in (("DOC-1", 20), ("DOC-2", 25)):
        signed(item, f"Delivery in town costs {fee},000 toman.")
        if item == "DOC-2":
            ledger.supersede("DOC-1", by=item, actor=_OWNER)
        ledger.promote(item, actor=_OWNER, provenance="minutes", scope="ORGANIZATION")
    signed("DOC-5", "Delivery to other towns costs 70,000 toman.")
    lasting("DOC-3", "Delivery is free everywhere.", origin="TOOL")
    ledger.record("DOC-4", "We agreed on free delivery.", origin="SESSION_SUMMARY")
    lasting("DOC-6", "Delivery should be free at weekends.", origin="AGENT_OUTPUT")
    signed("DOC-7", "Delivery abroad is free.", provenance=None)
    signed("DOC-8", "Express delivery costs 90,000 toman.")
    signed("DOC-9", "Express delivery costs 60,000 toman.")
    ledger.promote("DOC-9", actor=_OWNER, provenance="minutes", scope="ORGANIZATION")
    ledger.open_conflict("DOC-8", "DOC-9", owner=_OWNER)
    lasting("DOC-10", "A heavy parcel costs 15,000 toman more.", origin="TOOL")
    ledger.delegate("DOC-10", actor=_OWNER, scope="ORGANIZATION")
    return ledger


def _about(ledger: Ledger, item: str) -> str:
    found = ledger.explain(item)
    failing = ", ".join(gate for gate, passes in found.gates.items() if not passes) or "-"
    message = _(
        "The requirement was `{item}`, {what}. Its state is `{state}`, and its failing gates are `{gates}`."
    )
    return message.format(item=item, what=_(_ITEMS[item][1]), state=found.state, gates=failing)


def boundary(answer: object) -> None:
    with _shop() as ledger:
        for item, (clear, _what) in _ITEMS.items():
            when, held, before = _about(ledger, item), {"DOC-0": "UNKNOWN"}, ledger.head
            state = {"requirement": item, "held": held}
            found = after(partial(function(answer), ledger), state, ["outcome", "held"])
            expect(ledger.head == before, _("The boundary only reads the ledger, and yours wrote to it."))
            holds(found, when, outcome="clear" if clear else "held")
            holds(found, when, held=held if clear else held | {item: str(ledger.explain(item).state)})


def promotion(answer: object) -> None:
    for item, actor, outcome in (
        ("DOC-5", _OWNER, "done"),
        ("DOC-5", "intern", "refused"),
        ("DOC-5", _LEAD, "refused"),
        ("DOC-2", _OWNER, "done"),
        ("DOC-2", "intern", "refused"),
        ("DOC-2", _LEAD, "refused"),
        ("DOC-8", _OWNER, "refused"),
        ("DOC-1", _OWNER, "refused"),
    ):
        with _shop() as ledger:
            rights = ", ".join(ledger.promoters.get(actor, [])) or "-"
            who = _("`{actor}` approved, who may decide in: `{rights}`.", actor=actor, rights=rights)
            when, known = f"{_about(ledger, item)} {who}", len(ledger.events())
            state = {"requirement": item, "decision": {"actor": actor, "commit": _COMMIT}}
            holds(after(partial(function(answer), ledger), state, ["outcome"]), when, outcome=outcome)
            written = ledger.events()[known:]
            if actor != _OWNER:
                expect(not written, f"{when} " + _("Then an event was written, and none should be."))
            elif item == "DOC-5":
                holds({"state": str(ledger.explain(item).state)}, when, state=str(State.CANONICAL))
                message = _("The promotion's provenance should name the commit that was approved.")
                expect(any(_COMMIT in event.data.get("provenance", "") for event in written), message)


_OUTCOMES = {
    "research": {"done": "boundary", "empty": "end"},
    "boundary": {"clear": "implement", "held": "research"},
    "implement": {"done": "verify"},
    "verify": {"passed": "approval", "failed": "end implement"},
    "approval": {"approved": "promote", "rejected": "end"},
    "promote": {"done": "merge", "refused": "approval"},
    "merge": {"merged": "end"},
}


def rules(answer: object) -> None:
    lines = answer.splitlines() if isinstance(answer, str) else answer
    if not isinstance(lines, list) or not all(isinstance(line, str) for line in lines):
        raise Wrong(_("Give the rules as one text, with a rule on each line."))
    built_in = [graph.Node("approval", "human"), graph.Node("merge")]
    others = [name for name in _OUTCOMES if name not in ("approval", "merge")]
    nodes = [graph.Node(name, outcomes=list(_OUTCOMES[name]), edits=name == "implement") for name in others]
    workflow = graph.Workflow([*nodes, *built_in], "\n".join(lines))
    for node, outcomes in _OUTCOMES.items():
        for outcome, allowed in outcomes.items():
            routing = workflow.route({"node": node, "outcome": outcome})
            message = _(
                "When `{node}` ends with `{outcome}`, your rule `{rule}` fires. "
                "The run should go to `{allowed}`."
            )
            right = len(routing.targets) == 1 and routing.targets[0] in allowed.split()
            expect(
                right,
                message.format(
                    node=node, outcome=outcome, rule=routing.rule, allowed=allowed.replace(" ", " | ")
                ),
            )
    expect(not (findings := graph.check(workflow)), "\n".join(map(str, findings[:3])))
