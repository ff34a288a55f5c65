"""Your evaluator. Notebook 08 puts the ledger that you wrote here, unless you have changed this file."""


def evaluate(case):  # type: ignore[no-untyped-def]
    """Return the name of the case's state, such as "HOLD".

    A case has origin, authority, scope, lifetime, provenance, promotion, conflict and filter_ok.
    Compare them with strings: `if case.conflict == "OPEN": return "INCONCLUSIVE"`.
    """
    ...
