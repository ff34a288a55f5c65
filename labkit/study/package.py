"""python -m labkit.study.package: the hash that assessment/package.toml must end with."""

import hashlib

from labkit.canon import all_cases, allowed_verdicts
from labkit.content import load, package_version
from labkit.paths import COURSE


def package_hash() -> str:
    """The hash of the fixtures, rules and questions as they are now. Rules count by what they decide."""
    digest = hashlib.sha256()
    for name in ("fixtures/cases.json", "assessment/questions.toml", "assessment/rubric.toml"):
        digest.update((COURSE / name).read_text(encoding="utf-8").encode())
    for case in all_cases():
        digest.update(" ".join([*case, *(word for v in allowed_verdicts(case) for word in v)]).encode())
    return f"sha256:{digest.hexdigest()}"


def add_version() -> str | None:
    """Add a version to assessment/package.toml if the hash has changed, and return its name."""
    if (current := package_hash()) == package_version()["hash"]:
        return None
    version = str(len(load("package")["versions"]) + 1)
    with (COURSE / "assessment" / "package.toml").open("a", encoding="utf-8", newline="\n") as file:
        file.write(f'\n[[versions]]\nversion = "{version}"\nhash = "{current}"\n')
    load.cache_clear()
    return version


if __name__ == "__main__":
    print(package_hash())
