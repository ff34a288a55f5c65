"""Building, opening, checking and publishing the notebooks."""
