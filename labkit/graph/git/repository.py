"""The git repository that a workflow runs in."""

import os
import subprocess
from pathlib import Path

from labkit.errors import BadInput, LabkitError
from labkit.files.reading import FilePath
from labkit.i18n import _

# Set while a git hook runs. They would point every call at the wrong folder.
_LOCATORS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")


class GitError(LabkitError):
    """git refused. Its own words are passed on."""


def environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _LOCATORS}


def git(folder: FilePath, *args: str | Path, may_fail: bool = False) -> str:
    """What git prints. With `may_fail`, a refusal gives an empty text."""
    words = [arg.encode() if isinstance(arg, str) else arg for arg in args]  # UTF-8, whatever the locale
    try:
        done = subprocess.run(
            ["git", "-C", folder, "-c", "core.quotePath=false", *words],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            env=environment(),
        )
    except FileNotFoundError:
        message = _("git is not installed. Get it from `https://git-scm.com`, then open a new terminal.")
        raise BadInput(message) from None
    if done.returncode and not may_fail:
        said = (done.stderr + done.stdout).strip()[-2000:]
        raise GitError(_("`git {command}` failed:", command=args[0]) + f"\n{said}")
    return "" if done.returncode else done.stdout.rstrip("\n")


class Repository:
    """The checkout that holds `folder`."""

    def __init__(self, folder: FilePath) -> None:
        try:
            found = git(folder, "rev-parse", "--show-toplevel", "--absolute-git-dir", "--git-common-dir")
        except GitError as error:
            message = _("No git repository can be used here. Make one with `labkit graph init DIR`.")
            raise BadInput(f"{message}\n{error}", f"`{folder}`") from None
        root, own, common = os.fsdecode(found.encode()).split("\n")
        self.root, self.store = Path(root), Path(own, "labkit")
        self.common = Path(folder, common).resolve()

    def branch(self) -> str:
        """Empty when HEAD is detached."""
        return git(self.root, "branch", "--show-current")

    def tip(self, branch: str) -> str:
        """Empty when there is no such branch."""
        return git(self.root, "rev-parse", "--verify", f"refs/heads/{branch}", may_fail=True)

    def branches(self, pattern: str) -> list[str]:
        return git(self.root, "for-each-ref", "--format=%(refname:lstrip=2)", f"refs/heads/{pattern}").split()

    def fast_forward(self, commit: str) -> None:
        """git refuses if this would touch uncommitted work."""
        options = ("--ff-only", "--no-autostash", "--no-overwrite-ignore", "--no-squash")
        git(self.root, "merge", "--quiet", *options, commit)

    def ignore(self, name: str) -> None:
        """Keep a file of the top folder out of commits, without touching the student's .gitignore."""
        file, entry = self.common / "info" / "exclude", f"/{name}".encode()
        if not file.exists() or entry not in file.read_bytes().splitlines():
            file.parent.mkdir(exist_ok=True)
            with file.open("ab") as exclude:
                exclude.write(b"\n" + entry + b"\n")


def switch(repo: FilePath, branch: str) -> None:
    """Go to a branch. git refuses if that would lose uncommitted work."""
    git(Repository(repo).root, "switch", "--no-overwrite-ignore", "--", branch)
