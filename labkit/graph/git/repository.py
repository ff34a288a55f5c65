"""The git repository that a workflow runs in."""

import os
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from labkit.errors import BadInput, LabkitError
from labkit.files.reading import FilePath
from labkit.i18n import _

# Set while a git hook runs. They would point every call at the wrong folder.
_LOCATORS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")

# For `subprocess`: the terminal's Ctrl+C does not reach a program that is started so.
OWN_GROUP: dict[str, Any] = {
    "start_new_session": True,
    "creationflags": getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
}


class GitError(LabkitError):
    """git refused. Its own words are passed on."""


def environment() -> dict[str, str]:
    """This process's environment, less what would point git at another folder."""
    return {name: value for name, value in os.environ.items() if name not in _LOCATORS}


def git(
    folder: FilePath,
    *args: str | Path,
    may_fail: bool = False,
    settings: Mapping[str, object] | None = None,
    **options: Any,
) -> str:
    """What git prints. With `may_fail`, a refusal gives an empty text. `options` go to `subprocess.run`."""
    config = [f"{key}={value}" for key, value in {"core.quotePath": "false", **(settings or {})}.items()]
    words = [*(word for setting in config for word in ("-c", setting)), *args]
    try:
        done = subprocess.run(
            ["git", "-C", folder, *map(_utf8, words)],
            capture_output=True,
            **{"input": b"", "env": options.pop("env", None) or environment(), **options},
        )
    except FileNotFoundError:
        message = _("git is not installed. Get it from `https://git-scm.com`, then open a new terminal.")
        raise BadInput(message) from None
    if done.returncode and not may_fail:
        said = (done.stderr + done.stdout).decode(errors="replace").strip()[-2000:]
        raise GitError(_("`git {command}` failed:", command=args[0]) + f"\n{said}")
    return "" if done.returncode else str(done.stdout.decode(errors="surrogateescape")).rstrip("\n")


def paths(folder: FilePath, command: str, *args: str) -> list[str]:
    """The names of files that a git command lists, whatever characters they hold."""
    return [os.fsdecode(_utf8(name)) for name in git(folder, command, "-z", *args).split("\0") if name]


def _utf8(word: str | Path) -> bytes | Path:
    return word.encode(errors="surrogateescape") if isinstance(word, str) else word  # whatever the locale


class Repository:
    """The checkout that holds `folder`.

    `root` is its top folder, `store` where labkit keeps its runs, `common` the git folder that all worktrees
    share, and `hooks` where the user's hooks are.
    """

    def __init__(self, folder: FilePath) -> None:
        asked = ("--show-toplevel", "--absolute-git-dir", "--git-common-dir", "--git-path", "hooks")
        try:
            found = git(folder, "rev-parse", *asked)
        except GitError as error:
            message = _("No git repository can be used here. Make one with `labkit graph init DIR`.")
            raise BadInput(f"{message}\n{error}", f"`{folder}`") from None
        root, own, common, hooks = os.fsdecode(_utf8(found)).split("\n")
        self.root, self.store = Path(root), Path(own, "labkit")
        self.common, self.hooks = Path(folder, common).resolve(), Path(folder, hooks).resolve()
        self._trees: dict[str, str] = {}

    def branch(self) -> str:
        """The current branch, or nothing when HEAD is detached."""
        return git(self.root, "branch", "--show-current")

    def head(self) -> tuple[str, str]:
        """The current branch and its commit. Both are empty when HEAD is detached, or has no commit yet."""
        found = git(self.root, "rev-parse", "HEAD", "--symbolic-full-name", "HEAD", "--", may_fail=True)
        commit, _space, branch = found.removesuffix("\n--").partition("\nrefs/heads/")
        return (branch, commit) if branch else ("", "")

    def tip(self, branch: str) -> str:
        """The commit that a branch points at, or nothing when there is no such branch."""
        return git(self.root, "rev-parse", "--verify", f"refs/heads/{branch}", may_fail=True)

    def branches(self, pattern: str) -> dict[str, str]:
        """The branches whose names match, each with its commit."""
        shown = "--format=%(refname:lstrip=2) %(objectname)"
        words = git(self.root, "for-each-ref", shown, f"refs/heads/{pattern}").split()
        return dict(zip(words[::2], words[1::2], strict=True))

    def tree(self, commit: str) -> str:
        """The id of a commit's files. Two commits with one tree hold the very same files."""
        if commit not in self._trees:
            self._trees[commit] = git(self.root, "rev-parse", f"{commit}^{{tree}}")
        return self._trees[commit]

    def same_files(self, one: str, other: str) -> bool:
        """Whether two commits hold the very same files."""
        return one == other or self.tree(one) == self.tree(other)

    def holds(self, commit: str, earlier: str) -> bool:
        """Whether `earlier` is in the history of `commit`."""
        return commit == earlier or git(self.root, "merge-base", commit, earlier, may_fail=True) == earlier

    def changes(self, old: str, new: str) -> dict[str, str]:
        """Each file that differs between two commits, with git's letter for how. No setting hides one."""
        words = paths(self.root, "diff-tree", "-r", "--name-status", "--ignore-submodules=none", old, new)
        return dict(zip(words[1::2], words[::2], strict=True))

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
