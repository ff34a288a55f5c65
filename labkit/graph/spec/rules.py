"""Routing rules as the lesson writes them. They are parsed, never evaluated as Python."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from labkit.errors import BadInput
from labkit.i18n import _
from labkit.text import fold

END = "end"
NAME = r"\w[\w-]{0,59}"
OUTCOME = rf"{NAME}(?: {NAME}){{0,5}}"

_CONDITION = re.compile(rf"({NAME}) (is not|is|==|=|!=) ({OUTCOME})")
_SOURCE = re.compile(rf"(?:(?:if|اگر) )?({NAME})(?: node)?(?: ({OUTCOME}))?")
_TARGET = re.compile(rf"({NAME})(?: node)?")


@dataclass(frozen=True)
class Rule:
    """`if SOURCE OUTCOME and FIELD is VALUE → TARGETS`. With no outcome, it takes every outcome."""

    source: str
    targets: tuple[str, ...]
    outcome: str = ""
    field: str = ""
    value: str = ""
    negated: bool = False

    @property
    def condition(self) -> str:
        test = f"{self.field} {'is not' if self.negated else 'is'} {self.value}" if self.field else ""
        return " and ".join(filter(None, (self.outcome, test)))

    def takes(self, outcome: str) -> bool:
        """Whether it can fire on this outcome, for some state."""
        return self.outcome in ("", outcome)

    def fires(self, outcome: str, fields: Mapping[str, Any]) -> bool:
        """Whether it fires on this outcome, in this state."""
        if not self.takes(outcome):
            return False
        return not self.field or (fold(str(fields.get(self.field, ""))) == self.value) != self.negated

    def __str__(self) -> str:
        joint = " " if self.outcome else " and "
        left = f"if {self.source}{joint}{self.condition}" if self.condition else self.source
        return f"{left} → {', '.join(self.targets)}"


@dataclass(frozen=True)
class Routing:
    """The rule that fired, and why."""

    rule: Rule
    why: str

    @property
    def targets(self) -> tuple[str, ...]:
        return self.rule.targets

    def __str__(self) -> str:
        return f"{self.rule}\n{self.why}"


def explain(rule: Rule, outcome: str, fields: Mapping[str, Any]) -> str:
    """A sentence on why a rule fired."""
    if rule.field:
        message = _("`{node}` ended with `{outcome}`, and `{field}` is `{value}`.")
        value = str(fields.get(rule.field, ""))[:80]
        return message.format(node=rule.source, outcome=outcome, field=rule.field, value=value)
    if rule.outcome:
        return _("`{node}` ended with `{outcome}`.", node=rule.source, outcome=outcome)
    return _("`{node}` always goes this way.", node=rule.source)


def parse_rule(typed: str) -> Rule:
    """The rule in one line of text, with any kind of arrow."""
    left, _arrow, right = re.sub("-?->|=>|⇒|⟶", "→", fold(typed)).partition("→")
    head, *tests = re.split(r" (?:and|و) ", left.strip())
    source = _SOURCE.fullmatch(head)
    conditions = [match for test in tests if (match := _CONDITION.fullmatch(test))]
    names = re.split(r"[,،]| and | و ", right.rstrip("."))
    targets = tuple(match[1] for name in names if (match := _TARGET.fullmatch(name.strip())))
    if not source or len(set(targets)) < len(names) or len(tests) > min(1, len(conditions)):
        message = _(
            "`{rule}` is not a rule. Write `research → implement`, `if verify passed → merge` "
            "or `if verify partial and layer is research → research`."
        )
        raise BadInput(message.format(rule=typed.strip()[:120]))
    field, test, value = conditions[0].groups() if conditions else ("", "", "")
    return Rule(source[1], targets, source[2] or "", field, value, test in ("is not", "!="))


def parse_rules(typed: str) -> tuple[Rule, ...]:
    """The rules in a text, one a line. Empty lines and lines that start with # are skipped."""
    lines = [text for text in typed.splitlines() if fold(text)[:1] not in ("", "#")]
    return tuple(parse_rule(text) for text in lines)
