"""The Canon Boundary: evidence gives a case, a case gives a verdict, and a ledger keeps the evidence."""

from typing import TYPE_CHECKING

from labkit.lazy import names_from

if TYPE_CHECKING:
    from labkit.canon.cases import Case, all_cases
    from labkit.canon.evidence_file import fixtures, read_evidence
    from labkit.canon.gates import Explanation, explain
    from labkit.canon.identity import content_hash, first_difference
    from labkit.canon.ledger.events import Refused
    from labkit.canon.ledger.handoff import hand_off, receive
    from labkit.canon.ledger.ledger import Ledger, build_context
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
    "build_context",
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

__getattr__ = names_from(
    {
        "canon.cases": "Case all_cases",
        "canon.evidence_file": "fixtures read_evidence",
        "canon.gates": "Explanation explain",
        "canon.identity": "content_hash first_difference",
        "canon.ledger.events": "Refused",
        "canon.ledger.handoff": "hand_off receive",
        "canon.ledger.ledger": "Ledger build_context",
        "canon.rules": "RULES Reason State Verdict allowed_verdicts classify",
        "canon.table": "classify_table",
    }
)
