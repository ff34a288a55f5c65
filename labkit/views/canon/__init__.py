"""Drawing cases, verdicts, ledgers and the chain of authority."""
