"""Your evaluator. Replace the body of `evaluate` with rules of your own, then run run_checks.py."""

from labkit.canon import Case, Verdict, classify


def evaluate(case: Case) -> Verdict | str:
    """Return a verdict, or just a state's name, such as "HOLD".

    A case has origin, authority, scope, lifetime, provenance, promotion, conflict and filter_ok.
    Compare them with strings: `if case.conflict == "OPEN": return "INCONCLUSIVE"`.
    """
    return classify(case)
