"""The worktrees that nodes work in. They are disposable: all that counts is in commits."""

import secrets
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from threading import RLock

from labkit.errors import LabkitError
from labkit.graph.git.repository import GitError, Repository, git
from labkit.i18n import _

FOLDER = ".labkit"  # not under .git, where agent programs refuse to write


class MergeConflict(Exception):
    """A merge stopped on the files in `args`."""


class Worktrees:
    """One for the main line and one for each subtask, made on first use. `token` marks them as one run's."""

    def __init__(self, repo: Repository, token: str) -> None:
        self._repo, self._token = repo, token
        self._folders: dict[str, Path] = {}
        self._at: dict[Path, str] = {}  # the commit of each worktree that is known to be clean
        self.lock = RLock()  # concurrent `git worktree add` calls trip over each other's files

    def open(self, subtask: str, commit: str) -> Path:
        """A folder with exactly `commit` in it."""
        if (folder := self._folders.get(subtask)) is None:
            folder = self._repo.root / FOLDER / f"{self._token}-{secrets.token_hex(3)}"
            with self.lock:
                self._repo.ignore(FOLDER)
                git(self._repo.root, "worktree", "add", "--quiet", "--detach", folder, commit)
            self._folders[subtask] = folder
        elif self._at.pop(folder, "") != commit:
            git(folder, "checkout", "--quiet", "--force", "--detach", commit)
            git(folder, "clean", "-ffdxq")
        return folder

    def abandon(self, subtask: str) -> None:
        """A Python function cannot be killed, so the folder of one that was stopped is not used again."""
        self._folders.pop(subtask, None)

    def commit(self, folder: Path, message: str) -> str:
        """Commit whatever changed, under the repository's own hooks and identity."""
        head, marks = _status(folder)
        if marks - {"!"}:
            git(folder, "add", "--all")
            git(folder, "commit", "--quiet", "--allow-empty", "--message", message)
            head = self._keep(folder)
        if "!" not in marks:
            self._at[folder] = head
        return head

    def expect_unchanged(self, folder: Path, commit: str, *, litter: bool) -> None:
        """With `litter`, new files such as a test runner's caches are allowed, and dropped."""
        head, marks = _status(folder)
        if head != commit or marks - set("!?" if litter else "!"):
            raise LabkitError(_("It changed files, and only a node with `edits = true` may."))
        if not marks:
            self._at[folder] = commit

    def merge(self, base: str, commits: Iterable[str], message: str) -> str:
        """Merge in the main line's worktree, so that a conflict never reaches the student's files."""
        folder = self.open("", base)
        for commit in commits:
            try:
                git(folder, "merge", "--quiet", "--no-ff", "--commit", "--no-edit", "-m", message, commit)
            except GitError:
                if files := git(folder, "diff", "--name-only", "--diff-filter=U"):
                    raise MergeConflict(*files.split("\n")) from None
                raise
        self._at[folder] = head = self._keep(folder)
        return head

    def remove(self) -> None:
        """Also those that a killed run left half made, which `git worktree remove` refuses.

        `git worktree prune` is no use: it would forget the student's worktrees on an unplugged drive.
        """
        with self.lock:
            for parent in (self._repo.root / FOLDER, self._repo.common / "worktrees"):
                for folder in parent.glob(f"{self._token}-*"):
                    shutil.rmtree(folder, ignore_errors=True)
            with suppress(OSError):
                (self._repo.root / FOLDER).rmdir()

    def _keep(self, folder: Path) -> str:
        """A ref holds the commit against git's garbage collection once the worktree is gone."""
        head = git(folder, "rev-parse", "HEAD")
        git(folder, "update-ref", f"refs/labkit/{folder.name}", head)
        return head


def new_token() -> str:
    return f"labkit-{secrets.token_hex(4)}"


def _status(folder: Path) -> tuple[str, set[str]]:
    """HEAD, and git's mark for each kind of difference from it: `?` is a new file, `!` an ignored one."""
    options = ("--porcelain=v2", "--branch", "--untracked-files=normal", "--ignored=matching")
    lines = git(folder, "status", *options).split("\n")
    return lines[0].split()[-1], {line[0] for line in lines} - {"#"}
