"""Practice, self-assessment, review and the class report."""

from labkit.study.checks import check, hint, solution

__all__ = ["check", "hint", "solution"]
