"""The worktrees that nodes work in. They are disposable: all that counts is in commits."""

import filecmp
import os
import shutil
import tempfile
from collections.abc import Collection, Sequence
from functools import cached_property
from pathlib import Path
from threading import RLock
from typing import Any

from labkit.errors import LabkitError
from labkit.graph.git import supplies
from labkit.graph.git.isolation import Isolation
from labkit.graph.git.repository import GitError, Repository, git, paths
from labkit.i18n import _

COMMIT_TRIES = 4  # hooks that mend files may each ask for another


class Worktree:
    """One folder. It lies outside the checkout, where tools would find the checkout's configuration."""

    def __init__(self, repo: Repository, token: str) -> None:
        parent = Path(tempfile.gettempdir()).resolve()
        parent = repo.root.parent if parent.is_relative_to(repo.root) else parent
        self._directory = tempfile.TemporaryDirectory("", f"{token}-", parent, ignore_cleanup_errors=True)
        self.repo, self.folder, self._token = repo, Path(self._directory.name), token
        self.isolation = Isolation(repo, self.folder)
        self.copied: set[str] = set()
        self.opened_at = self.clean_at = ""  # commits: the one it was given, and one that it holds alone

    @cached_property
    def _variables(self) -> dict[str, str]:
        return self.isolation.variables()

    def git(self, *args: str | Path, where: Path | None = None, **options: Any) -> str:
        """Run git here, with the checkout's hooks: a relative `core.hooksPath` would lose them."""
        settings = {"core.hooksPath": self._hooks(), "core.sparseCheckout": "false"}
        return git(where or self.folder, *args, settings=settings, env=self._variables, **options)

    def _hooks(self) -> Path:
        """Committed hooks run from here unless they differ, since a hook may `cd` to where it lies."""
        if not (there := self.isolation.moved(str(hooks := self.repo.hooks))) or not hooks.is_dir():
            return hooks
        names = [file.name for file in hooks.iterdir() if file.is_file()]
        return Path(there) if filecmp.cmpfiles(hooks, there, names, shallow=False)[0] == names else hooks

    def status(self) -> tuple[str, dict[str, str]]:
        """HEAD, and each path that differs from it: `?` marks a new file, `S` a submodule, `N` any other."""
        options = ("-uall", "--ignored=matching", "--no-renames", "--ignore-submodules=untracked")
        first, *entries = self.git("status", "-z", "--porcelain=v2", "--branch", *options)[:-1].split("\0")
        head, entries = first.split()[-1], [entry for entry in entries if entry[0] != "#"]
        self.clean_at = "" if entries else head
        changed = [entry.split(" ", 8) for entry in entries if entry[0] not in "?!"]
        new = {entry[2:]: "?" for entry in entries if entry[0] == "?"}
        return head, {fields[-1]: fields[2][0] for fields in changed} | new

    def changed_in(self, place: str | Path) -> list[str]:
        """The files at or below a place that the work has changed."""
        changed = paths(self.repo.root, "diff", "--name-only", "--no-renames", f"HEAD...{self.opened_at}")
        return [name for name in changed if Path(name).is_relative_to(place)]

    def save(self, message: str) -> str:
        """Commit whatever changed, under the user's own hooks and identity, and return the commit.

        A hook may mend files, and refuse the commit for that. The mended files are then committed.
        """
        refusal, refused = None, ""
        for _try in range(COMMIT_TRIES):
            head, marks = self.status()
            if marks.keys() <= self.copied:
                return self.keep(head)
            self._stage(marks)
            if refusal:
                before, refused = refused, self.git("write-tree")
                if before == refused:  # the same files were refused twice
                    break
            try:
                self.git("commit", "--quiet", "--allow-empty", "--message", message)
                refusal = None
            except GitError as error:
                refusal = error
        branch = f"{self._token}-uncommitted-{os.urandom(2).hex()}"
        self._stage(self.status()[1])  # a hook may have staged and committed anything
        work = self.git("commit-tree", self.git("write-tree"), "-p", self.opened_at, "-m", message)
        self.git("update-ref", f"refs/heads/{branch}", work)
        cause = refusal or _("A hook changes the files at every commit.")
        kept = _("Its work is kept on the branch `{branch}`.", branch=branch)
        raise LabkitError(
            f"{cause}\n{kept}\n{supplies.advice(self.repo.root, self.folder, str(cause))}".strip()
        )

    def _stage(self, marks: dict[str, str]) -> None:
        """Put every change in the index."""
        for name, mark in marks.items():
            if mark == "S":
                message = _("It changed the submodule `{name}`, whose files this repository cannot commit.")
                raise LabkitError(message.format(name=name))
            if name.endswith("/"):  # a repository that the node made: git would commit a pointer, and no file
                for inner in list((self.folder / name).rglob(".git")):
                    with tempfile.TemporaryDirectory(dir=self.folder.parent) as rubbish:
                        inner.rename(Path(rubbish, "git"))  # this removal copes with read-only files
        self.git("add", "--all")
        if exposed := marks.keys() & self.copied:  # the node has changed .gitignore
            names = "\0".join(f":(literal){name}" for name in exposed).encode(errors="surrogateescape")
            self.git("reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul", input=names)

    def keep(self, commit: str) -> str:
        """Hold a commit against git's garbage collection once the worktree is gone, and return it."""
        if commit != self.opened_at:
            self.git("update-ref", f"refs/labkit/{self.folder.name}", commit)
        return commit

    def expect_unchanged(self, commit: str, *, litter: bool) -> None:
        """Refuse any change. With `litter`, new files such as a test runner's caches are allowed."""
        head, marks = self.status()
        changed = [
            name for name, mark in marks.items() if name not in self.copied and not (litter and mark == "?")
        ]
        for name in changed + ["HEAD"] * (head != commit):
            message = _(
                "It or `setup` changed `{file}`, and only a node with `edits = true` may change files."
            )
            raise LabkitError(message.format(file=name))

    def remove(self) -> None:
        self._directory.cleanup()
        shutil.rmtree(self.repo.common / "worktrees" / self.folder.name, ignore_errors=True)


class Worktrees:
    """One for the main line and one for each subtask, made on first use. `token` marks them as one run's."""

    def __init__(self, repo: Repository, token: str, copy: Sequence[str] = ()) -> None:
        self.repo, self._token, self._patterns = repo, token, copy
        self._in_use: dict[str, Worktree] = {}
        self.made: list[Worktree] = []
        self.lock = RLock()  # concurrent `git worktree add` calls trip over each other's files

    @cached_property
    def _to_copy(self) -> list[str]:
        return supplies.ignored(self.repo.root, self._patterns)

    def open(self, subtask: str, commit: str, *, new: bool = False) -> Worktree:
        """A worktree with `commit` in it. A `new` one holds nothing that git's own clean-up could miss."""
        with self.lock:
            tree = self._in_use.pop(subtask, None)
            if tree and (new or (tree.folder / ".gitmodules").exists()):
                tree.remove()
                tree = None
            if not tree:
                self.made.append(tree := Worktree(self.repo, self._token))
                tree.git("worktree", "add", "--quiet", "--detach", tree.folder, commit, where=self.repo.root)
            elif tree.clean_at != commit:
                if not tree.clean_at:
                    tree.git("clean", "-ffdxq")
                tree.git("checkout", "--quiet", "--force", "--detach", commit)
            tree.opened_at, tree.clean_at = commit, ""
            supplies.add_submodules(self.repo.root, tree.folder)
            tree.copied = set(supplies.copy(self.repo.root, tree.folder, self._to_copy, tree.isolation))
            self._in_use[subtask] = tree
            return tree

    def abandon(self, subtask: str) -> None:
        """Use a subtask's folder no more: a Python function that was stopped may still be writing there."""
        with self.lock:
            self._in_use.pop(subtask, None)

    def remove(self) -> None:
        with self.lock:
            for tree in self.made:
                tree.remove()


def remove_leftovers(repo: Repository, tokens: Collection[str]) -> None:
    """Remove the worktrees of killed runs, also half made ones, which `git worktree remove` refuses.

    `git worktree prune` is no use: it would forget the student's worktrees on an unplugged drive.
    """
    for admin in repo.common.glob("worktrees/labkit-*"):
        if admin.name.rpartition("-")[0] in tokens:
            for pointer in admin.glob("gitdir"):
                folder = (admin / pointer.read_text(encoding="utf-8").rstrip("\n")).parent
                if folder.name == admin.name:
                    shutil.rmtree(folder, ignore_errors=True)
            shutil.rmtree(admin, ignore_errors=True)


def new_token() -> str:
    """A name for a run."""
    return f"labkit-{os.urandom(4).hex()}"
