"""Keeps a node's programs in their worktree, wherever the environment would lead them to the checkout."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from labkit.graph.git.guard import sitecustomize
from labkit.graph.git.repository import Repository, environment

_GUARD = str(Path("labkit/graph/git/guard"))
_BYTECODE = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": ""}
_UNMOVED = {"HOME", "USERPROFILE"}  # a repository of dotfiles is its owner's home


class Isolation:
    """The way from a repository's checkout to one of its worktrees."""

    def __init__(self, repo: Repository, worktree: Path) -> None:
        self._checkouts, self._worktree = checkouts(repo), worktree
        spellings = {spelling for root in self._checkouts for spelling in (root, Path(root).as_posix())}
        self._inside = re.compile(
            rf"(?<![\w.])(?:{'|'.join(map(re.escape, spellings))})(?![\w.-])[^\s'\",;:]*"
        )
        self._given, self._found = dict[str, str](), dict[str, str]()

    def moved(self, path: str) -> str | None:
        """The same place in the worktree. None outside the checkout, and in an environment there."""
        return sitecustomize.moved(path, self._checkouts, str(self._worktree))

    def variables(self, *, verifying: bool = False) -> dict[str, str]:
        """The environment for a program in the worktree, with every path into the checkout moved there."""
        if (given := environment()) != self._given:  # following each path's links is slow
            self._found = {
                name: text if name in _UNMOVED else self._reworded(text) for name, text in given.items()
            }
            self._given = given
        found = self._found
        return found | {
            **_guard(self._checkouts, found.get("PYTHONPATH")),
            "PWD": str(self._worktree),
            "LABKIT_WORKTREE": str(self._worktree),
            "LABKIT_MAKING": "" if verifying else "1",
            # Stale bytecode can fail a correct fix: a file rewritten at once, at one size, looks unchanged.
            # A verifier's worktree is new, and there the bytecode shows a Python that has shed the guard.
            **(_BYTECODE if verifying else {"PYTHONDONTWRITEBYTECODE": "1"}),
            "PYTHONUTF8": "1",
        }

    def _reworded(self, text: str) -> str:
        """A path may be the whole value, one of a list, or part of an option or of a URL."""
        if "/" not in text and os.sep not in text:
            return text
        parts = [
            (Path(part).is_absolute() and self.moved(part))
            or self._inside.sub(lambda found: self.moved(found[0]) or found[0], part)
            for part in text.split(os.pathsep)
        ]
        return os.pathsep.join(parts)


@contextmanager
def guarding_functions(repo: Repository, token: str) -> Iterator[None]:
    """Inside, any Python that a node's function starts in a worktree of this run imports from there."""
    wanted = _guard(checkouts(repo), os.getenv("PYTHONPATH")) | {"LABKIT_RUN": token, "LABKIT_WORKTREE": ""}
    wanted |= _BYTECODE
    before = {name: os.environ[name] for name in wanted if name in os.environ}
    os.environ.update(wanted)
    wrote_none, sys.dont_write_bytecode = sys.dont_write_bytecode, True  # a maker would commit it
    try:
        yield
    finally:
        sys.dont_write_bytecode = wrote_none
        for name in wanted:
            os.environ.pop(name, None)
        os.environ.update(before)


def _guard(roots: list[str], imports: str | None) -> dict[str, str]:
    ours = str(Path(sitecustomize.__file__).parent)
    theirs = (
        [folder for folder in imports.split(os.pathsep) if not folder.endswith(_GUARD)] if imports else []
    )
    return {"PYTHONPATH": os.pathsep.join([ours, *theirs]), "LABKIT_CHECKOUT": "\n".join(roots)}


def checkouts(repo: Repository) -> list[str]:
    """A user who works in a worktree of their own may have installed the main checkout."""
    roots = [repo.root, *[repo.common.parent] * (repo.common.name == ".git")]
    return list(dict.fromkeys(map(os.path.realpath, roots)))
