"""Notices a verifier that reached the checkout past the isolation, so that its verdict is refused."""

import filecmp
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from threading import Lock

from labkit.errors import LabkitError
from labkit.files.reading import MB
from labkit.graph.git.repository import paths
from labkit.graph.git.worktrees import Worktree
from labkit.i18n import _

_REPO = r"\{repo\}"
_OWN_PLACE = re.compile(rb"dirname|\$\{0%|BASH_SOURCE|%~dp0|PSScriptRoot|__file__|import\.meta|MAKEFILE_LIST")
_CHANGES_FOLDER = re.compile(rb"\b(cd|chdir|pushd|Set-Location)\b")
_FLAGS = "[bBdEIOPqsSuv]"  # Python's options that take no value
_NO_BYTECODE = re.compile(
    rf"""((?:python[\d.]*|\bpy)(?:\.exe)?["'}}]*(?:[ \0]+-{_FLAGS}+)*?[ \0]+-{_FLAGS}*?)B"""
)


def in_worktree(command: Sequence[str], tree: Worktree, *, verifying: bool) -> list[str]:
    """A command in which `{repo}` leads no script to the checkout's files, and no verifier past the work."""

    def top(found: re.Match[str]) -> str:
        name = _place(tree.repo.root, found.string[found.end() :])
        script = _start_of(tree.repo.root / name)
        alike = bool(filecmp.cmpfiles(tree.repo.root, tree.folder, [name], shallow=False)[0])
        follows_itself = _OWN_PLACE.search(script) and (verifying or _CHANGES_FOLDER.search(script))
        if verifying and not alike:
            _refuse_if_changed(tree, name)
            if follows_itself:
                message = _(
                    "`{file}` asks where it lies, so it may judge your checkout. Commit it, and run "
                    "with `--again`."
                )
                raise LabkitError(message.format(file=name))
        return str(tree.folder) if alike and follows_itself else found[0]

    return [re.sub(_REPO, top, word) for word in command]


def _place(root: Path, rest: str) -> str:
    """The path that follows a `{repo}`. In a shell's line, it ends at a space or a quote."""
    whole, cut = (end.lstrip("/\\") or "." for end in (rest, re.split(r"[\s'\";:&|]", rest)[0]))
    return whole if os.path.lexists(root / whole) else cut


def _start_of(file: Path) -> bytes:
    with suppress(OSError), file.open("rb") as script:
        return script.read(MB)
    return b""


def _refuse_if_changed(tree: Worktree, place: str) -> None:
    """The checkout's copy is not the work, and the worktree's may be a judge that the maker has rewritten."""
    changed = paths(tree.repo.root, "diff", "--name-only", "--no-renames", f"HEAD...{tree.opened_at}")
    for name in (name for name in changed if Path(name).is_relative_to(place)):
        message = _(
            "The work changed `{file}`, and `{{repo}}` gives this verifier your checkout's copy. It "
            "starts in the worktree, so name the place from there, without `{{repo}}`."
        )
        raise LabkitError(message.format(file=name))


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
        named = [_place(self._root, rest) for word in command for rest in re.split(_REPO, word)[1:]]
        folders = {Path(name).parent for name in named if name.endswith(".py")}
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
