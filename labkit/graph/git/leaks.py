"""Notices a verifier that reached the checkout past the isolation, so that its verdict is refused."""

import filecmp
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from threading import Lock

from labkit.errors import LabkitError
from labkit.graph.git.repository import paths
from labkit.graph.git.worktrees import Worktree
from labkit.i18n import _

_FLAGS = "[bBdEIOPqsSuv]"  # Python's options that take no value
_NO_BYTECODE = re.compile(
    rf"""((?:python[\d.]*|\bpy)(?:\.exe)?["'}}]*(?:[ \0]+-{_FLAGS}+)*?[ \0]+-{_FLAGS}*?)B"""
)


def refuse_changed_arguments(tree: Worktree, command: Sequence[str]) -> None:
    """Refuse a verifier whose `{repo}` hands it the checkout's copy of something that the work changed."""
    root = tree.repo.root
    _alike, unlike, absent = filecmp.cmpfiles(root, tree.folder, _in_checkout(command), shallow=False)
    if places := [name for name in unlike + absent if (root / name).resolve().is_relative_to(root.resolve())]:
        for name in paths(
            root, "diff", "--name-only", "--no-renames", f"HEAD...{tree.opened_at}", "--", *places
        ):
            message = _(
                "The work changed `{file}`, and `{{repo}}` gives this verifier your checkout's copy. It "
                "starts in the worktree, so name the place from there, without `{{repo}}`."
            )
            raise LabkitError(message.format(file=name))


def _in_checkout(command: Sequence[str]) -> list[str]:
    """The places that a command names after `{repo}`. In a shell's line, each ends at a space or a quote."""
    rests = [rest for word in command for rest in word.split("{repo}")[1:]]
    ends = [end for rest in rests for end in (rest, re.split(r"""[\s'";:&|]""", rest)[0])]
    return list(dict.fromkeys(end.lstrip("/\\") or "." for end in ends))


def leaving_bytecode(command: Sequence[str]) -> list[str]:
    """A command with Python's `-B` made `-q`, which does nothing here. The watch needs the bytecode."""
    return _NO_BYTECODE.sub(r"\1q", "\0".join(command)).split("\0")


class BytecodeWatch:
    """Notices imports of the checkout by a Python that shed the guard, as under `-I` or in a wrapper.

    A guarded Python writes no bytecode. Any other leaves some beside each file that it imports.
    """

    def __init__(self, root: Path) -> None:
        self._root, self._lock, self._watchers = root, Lock(), 0
        self._kept: set[Path] = set()  # bytecode that is committed, or cannot be removed

    @contextmanager
    def watching(self, tree: Worktree, command: Sequence[str]) -> Iterator[list[str]]:
        """A list that afterwards names the checkout's files that were imported meanwhile.

        A script that the command names there may import the modules beside it, if the work has the same.
        """
        imported: list[str] = []
        with self._lock:
            self._sweep()
            self._watchers += 1
        try:
            yield imported
        finally:
            with self._lock:
                sources = {source.as_posix() for source in self._bytecode().values()}
                self._watchers -= 1
                self._sweep()
        folders = {Path(name).parent for name in _in_checkout(command) if name.endswith(".py")}
        beside = [name for name in sources if Path(name).parent in folders]
        imported += sorted(sources.difference(filecmp.cmpfiles(self._root, tree.folder, beside, False)[0]))

    @cached_property
    def _watched(self) -> dict[Path, set[str]]:
        """The modules that every import begins with, by folder: those that lie inside no package."""
        files = set(map(Path, paths(self._root, "ls-files", "*.py", "*.pyc")))
        self._kept |= {self._root / file for file in files if file.suffix == ".pyc"}
        watched: dict[Path, set[str]] = {}
        for file in files:
            above = file.parent.parent if file.stem == "__init__" else file.parent
            if file.suffix == ".py" and (above == Path() or above / "__init__.py" not in files):
                watched.setdefault(file.parent, set()).add(file.stem)
        return watched

    def _bytecode(self) -> dict[Path, Path]:
        """Each watched module's bytecode, with its source."""
        return {
            file: folder / f"{module}.py"
            for folder, modules in self._watched.items()
            for file in (self._root / folder / "__pycache__").glob("*.pyc")
            if (module := file.name.partition(".")[0]) in modules and file not in self._kept
        }

    def _sweep(self) -> None:
        """Remove that bytecode, unless another verifier is at work and it may be the trace of that one."""
        for file in () if self._watchers else self._bytecode():
            try:
                file.unlink(missing_ok=True)
            except OSError:
                self._kept.add(file)
            with suppress(OSError):
                file.parent.rmdir()
