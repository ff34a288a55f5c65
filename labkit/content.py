"""The course's data in assessment/, and the version of the canonical package."""

import tomllib
from functools import cache
from typing import Any

from labkit.paths import COURSE


@cache
def load(name: str) -> dict[str, Any]:
    return tomllib.loads((COURSE / "assessment" / f"{name}.toml").read_text(encoding="utf-8"))


def package_version() -> dict[str, str]:
    """The released version and hash of the fixtures, rules and questions."""
    return dict(load("package")["versions"][-1])
