"""Notices a verifier that reached the checkout past the isolation, so that its verdict is refused."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from threading import Lock

from labkit.errors import LabkitError
from labkit.files.reading import MB
from labkit.graph.git import supplies
from labkit.graph.git.repository import paths
from labkit.graph.git.worktrees import Worktree
from labkit.i18n import _

_FLAGS = "[bBdEIOPqsSuv]"  # Python's options that take no value
_NO_BYTECODE = re.compile(
    rf"""((?:python[\d.]*|\bpy)(?:\.exe)?["'}}]*(?:[ \0]+-{_FLAGS}+)*?[ \0]+-{_FLAGS}*?)B"""
)
_SHEDS = re.compile(
    rf"PYTHONPATH ?:?=(?![^\n]*PYTHONPATH)|\benv -i|python\S*( +-{_FLAGS}+)*? +-{_FLAGS}*[IE]"
)
_WRAPPER = re.compile(r"(?i)[\w.][\w./-]{0,200}(/[\w-]{1,50}|\.(sh|bat|cmd|ps1|mk))|makefile")


def refuse_linked_packages(tree: Worktree) -> None:
    """Refuse a verifier whose node_modules link to the checkout's copy of something that the work changed."""
    for folder in filter(
        None, [f"{tree.folder}/node_modules", *os.getenv("NODE_PATH", "").split(os.pathsep)]
    ):
        for package in (*Path(folder).glob("*"), *Path(folder).glob("@*/*")):
            there = package.is_symlink() and tree.isolation.moved(str(package))
            for name in tree.changed_in(Path(there).relative_to(tree.folder)) if there else ():
                message = _(
                    "`{link}` leads to your checkout's `{file}`, which the work changed. Give the worktree "
                    'its own packages, with `copy = ["node_modules"]`.'
                )
                raise LabkitError(message.format(link=package, file=name))


def refuse_blind_wrappers(tree: Worktree, command: Sequence[str]) -> None:
    """Refuse a wrapper whose Python could import an editable install of the checkout, and leave no trace."""
    words = " ".join(command).replace("{repo}/", "").split()
    names = [*words, *["Makefile", "makefile"] * ("make" in words)]
    files = [tree.folder / name for name in names if _WRAPPER.fullmatch(name)]
    texts = [
        file.read_text("utf-8", "replace") for file in files if file.is_file() and file.stat().st_size < MB
    ]
    text = "\n".join([" ".join(leaving_bytecode(command)), *texts])
    silent = _NO_BYTECODE.search(text) or "PYTHONDONTWRITEBYTECODE" in text
    if silent and _SHEDS.search(text) and _is_installed_editable(tree.repo.root):
        raise LabkitError(
            _(
                "Its Python drops labkit's guard and writes no bytecode, so it could import your checkout "
                "unseen. Take `-B` and `PYTHONDONTWRITEBYTECODE` out of it."
            )
        )


def _is_installed_editable(root: Path) -> bool:
    """Whether an environment in the checkout, the active one or labkit's own leads to the checkout."""
    environments = supplies.environments(root)
    environments += map(Path, filter(None, [sys.prefix, *map(os.getenv, ("VIRTUAL_ENV", "CONDA_PREFIX"))]))
    places = [
        f"{packages}/{name}" for packages in supplies.PACKAGES for name in ("*.pth", "__editable__*.py")
    ]
    texts = (
        file.read_text("utf-8", "replace")
        for top in environments
        for place in places
        for file in top.glob(place)
    )
    return any(str(root) in text or ascii(str(root))[1:-1] in text for text in texts)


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
    def watching(self) -> Iterator[list[str]]:
        """A list that afterwards names the checkout's files that were imported meanwhile."""
        imported: list[str] = []
        with self._lock:
            self._sweep()
            self._watchers += 1
        try:
            yield imported
        finally:
            with self._lock:
                imported += sorted(source.as_posix() for source in self._bytecode().values())
                self._watchers -= 1
                self._sweep()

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
