"""The Canon Boundary: evidence gives a case, a case gives a verdict, and a ledger keeps the evidence."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from labkit.canon.cases import Case, all_cases
    from labkit.canon.evidence_file import fixtures, read_evidence
    from labkit.canon.gates import Explanation, explain
    from labkit.canon.handoff import hand_off, receive
    from labkit.canon.identity import content_hash, first_difference
    from labkit.canon.ledger import Ledger, Refused
    from labkit.canon.rules import RULES, Reason, State, Verdict, allowed_verdicts, classify
    from labkit.canon.table import classify_table

__all__ = [
    "RULES",
    "Case",
    "Explanation",
    "Ledger",
    "Reason",
    "Refused",
    "State",
    "Verdict",
    "all_cases",
    "allowed_verdicts",
    "classify",
    "classify_table",
    "content_hash",
    "explain",
    "first_difference",
    "fixtures",
    "hand_off",
    "read_evidence",
    "receive",
]


def __getattr__(name: str) -> object:
    """Load a name on first use: the lab's checks would spend most of their time importing the ledger."""
    if name in __all__:
        for part in ("cases", "rules", "identity", "evidence_file", "gates", "table", "ledger", "handoff"):
            if value := getattr(import_module(f"{__name__}.{part}"), name, None):
                return value
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
