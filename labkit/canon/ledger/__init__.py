"""The Authority Ledger: its events, what they say at one moment, and the handoff."""
