"""The speed table. `python -m benchmarks` runs every module here that has a `rows()`."""
