"""A workflow is data: nodes, routing rules, and the shared state's first values."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from labkit.errors import BadInput, given_twice, not_one_of
from labkit.files.reading import shallow
from labkit.graph.spec.node import RESERVED_FIELDS, Node, names, node_place, refuse_reserved
from labkit.graph.spec.rules import Routing, Rule, explain, parse_rule, parse_rules
from labkit.i18n import _
from labkit.text import fold

MAX_NODES = 500
MAX_RULES = 2000
MAX_BRANCHES = 64
MAX_ROUNDS = 10_000

Rules = str | Iterable[str | Rule]


class Workflow:
    """Nodes, and the rules that route a run among them: a list, or a text with one rule a line.

    A run begins at `start`, or the first node. Each worktree gets the ignored files that `copy` names, and
    then the program `setup` is run in it.
    """

    def __init__(
        self,
        nodes: Iterable[Node],
        rules: Rules,
        *,
        name: str = "workflow",
        start: str = "",
        state: Mapping[str, Any] | None = None,
        max_rounds: int = 10,
        copy: Sequence[str] = (),
        setup: Sequence[str] = (),
    ) -> None:
        listed = list(nodes)
        within(len(listed), MAX_NODES, "nodes")
        within(max_rounds, MAX_ROUNDS, "max_rounds")
        for repeated in (name for name, count in Counter(node.name for node in listed).items() if count > 1):
            raise given_twice(repeated)
        self.nodes = {node.name: node for node in listed}
        self.rules = read_rules(rules)
        self.name, self.start, self.max_rounds = name, fold(start) or listed[0].name, max_rounds
        self.state = {names([field])[0]: value for field, value in as_data(dict(state or {})).items()}
        self.copy, self.setup = tuple(copy), tuple(setup)
        refuse_reserved(self.state, RESERVED_FIELDS)
        self._leaving: dict[str, list[Rule]] = {}
        for rule in self.rules:
            within(len(rule.targets), MAX_BRANCHES, f"{rule.source} →")
            self._leaving.setdefault(rule.source, []).append(rule)

    def leaving(self, node: str) -> list[Rule]:
        """The rules that start at a node."""
        return self._leaving.get(node, [])

    def route(self, state: Mapping[str, Any]) -> Routing:
        """Where a run goes next. `state` holds `node`, its `outcome`, and any field that a rule tests."""
        node = fold(str(state.get("node", "")))
        if node not in self.nodes:
            raise BadInput(not_one_of(node, self.nodes), "`node`")
        outcomes = self.nodes[node].outcomes
        outcome = fold(str(state.get("outcome", outcomes[0] if len(outcomes) == 1 else "")))
        if outcome not in outcomes:
            raise BadInput(not_one_of(outcome, outcomes), node_place(node), "`outcome`")
        fired = [rule for rule in self.leaving(node) if rule.fires(outcome, state)]
        if len(fired) != 1:
            raise BadInput(overlap(*fired[:2]) if fired else no_rule(outcome), node_place(node))
        return Routing(fired[0], explain(fired[0], outcome, state))

    def with_rules(self, add: Rules = (), *, remove: Rules = ()) -> "Workflow":
        """A copy with rules added or removed. `remove=workflow.rules` replaces them all."""
        unwanted = read_rules(remove)
        for rule in unwanted:
            if rule not in self.rules:
                raise BadInput(not_one_of(rule, map(str, self.rules)))
        kept = [rule for rule in self.rules if rule not in unwanted]
        return Workflow(self.nodes.values(), [*kept, *read_rules(add)], **self._settings())

    def with_nodes(self, *nodes: Node) -> "Workflow":
        """A copy with these nodes added. One whose name is taken replaces the old one."""
        merged = self.nodes | {node.name: node for node in nodes}
        return Workflow(merged.values(), self.rules, **self._settings())

    def outline(self) -> dict[str, Any]:
        """The workflow as JSON data, as a run keeps it. Of a function, only its name is left."""
        nodes = [vars(node) | {"function": _name_of(node.function)} for node in self.nodes.values()]
        return as_data({"nodes": nodes, "rules": [str(rule) for rule in self.rules], **self._settings()})

    @classmethod
    def from_outline(cls, outline: Mapping[str, Any]) -> "Workflow":
        return cls(**{**outline, "nodes": [Node(**node) for node in outline["nodes"]]})

    def _settings(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in ("name", "start", "state", "max_rounds", "copy", "setup")}

    def __repr__(self) -> str:
        return f"<Workflow {self.name}: {', '.join(self.nodes)}>"


def read_rules(rules: Rules) -> tuple[Rule, ...]:
    """The rules in a text or a list, up to the limit on their number."""
    listed = rules.splitlines() if isinstance(rules, str) else list(rules)
    within(len(listed) or 1, MAX_RULES, "rules")
    if isinstance(rules, str):
        return parse_rules(rules)
    return tuple(rule if isinstance(rule, Rule) else parse_rule(rule) for rule in listed)


def as_data(fields: dict[str, Any]) -> dict[str, Any]:
    """A copy that is the same before and after it is stored."""
    try:
        copy: dict[str, Any] = json.loads(json.dumps(fields, ensure_ascii=False).encode())
    except (TypeError, ValueError, RecursionError) as error:
        raise BadInput(_("The shared state holds only what JSON can: `{cause}`.", cause=error)) from None
    shallow(copy)
    return copy


def within(count: int, limit: int, what: str) -> None:
    """Refuse a count below 1 or above its limit."""
    if not 1 <= count <= limit:
        raise BadInput(_("There must be 1 to {limit}, not {count}.", limit=limit, count=count), f"`{what}`")


def no_rule(outcome: str) -> str:
    return _("No rule says where `{outcome}` goes.", outcome=outcome)


def overlap(first: Rule, second: Rule) -> str:
    return _("`{first}` and `{second}` can both fire.", first=first, second=second)


def _name_of(function: object) -> object:
    return getattr(function, "__qualname__", type(function).__name__) if callable(function) else function
