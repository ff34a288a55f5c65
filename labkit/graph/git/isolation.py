"""Keeps a node's programs in their worktree, wherever the environment would lead them to the checkout."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from labkit.errors import LabkitError
from labkit.graph.git.guard import sitecustomize
from labkit.graph.git.repository import Repository, environment
from labkit.i18n import _

_GUARD = str(Path("labkit/graph/git/guard"))
_UNMOVED = {"HOME", "USERPROFILE"}  # a repository of dotfiles is its owner's home


class Isolation:
    """The way from a repository's checkout to one of its worktrees."""

    def __init__(self, repo: Repository, worktree: Path) -> None:
        self._checkouts, self._worktree = _checkouts(repo), worktree

    def moved(self, path: str) -> str | None:
        """The same place in the worktree. None outside the checkout, and in an environment there."""
        return sitecustomize.moved(path, self._checkouts, str(self._worktree))

    def variables(self, *, verifying: bool = False) -> dict[str, str]:
        """The environment for a program in the worktree, with every path into the checkout moved there."""
        found = {
            name: text if name in _UNMOVED else self._reworded(text) for name, text in environment().items()
        }
        return found | {
            **_guard(self._checkouts, found.get("PYTHONPATH")),
            "PWD": str(self._worktree),
            "LABKIT_WORKTREE": str(self._worktree),
            "LABKIT_MAKING": "" if verifying else "1",
            # Stale bytecode can fail a correct fix: a file rewritten at once, at one size, looks unchanged.
            "PYTHONDONTWRITEBYTECODE": "1",
            "PYTHONUTF8": "1",
        }

    def _reworded(self, text: str) -> str:
        """A path may be the whole value, one of a list, or part of an option or of a URL."""
        if "/" not in text and os.sep not in text:
            return text
        spellings = {spelling for root in self._checkouts for spelling in (root, Path(root).as_posix())}
        inside = rf"(?<![\w.])(?:{'|'.join(map(re.escape, spellings))})(?![\w.-])[^\s'\",;:]*"
        parts = [
            (Path(part).is_absolute() and self.moved(part))
            or re.sub(inside, lambda found: self.moved(found[0]) or found[0], part)
            for part in text.split(os.pathsep)
        ]
        return os.pathsep.join(parts)


@contextmanager
def guarding_functions(repo: Repository, token: str) -> Iterator[None]:
    """Inside, any Python that a node's function starts in a worktree of this run imports from there."""
    wanted = {**_guard(_checkouts(repo), os.getenv("PYTHONPATH")), "LABKIT_RUN": token, "LABKIT_WORKTREE": ""}
    before = {name: os.environ[name] for name in wanted if name in os.environ}
    os.environ.update(wanted)
    try:
        yield
    finally:
        for name in wanted:
            os.environ.pop(name, None)
        os.environ.update(before)


def _guard(checkouts: list[str], imports: str | None) -> dict[str, str]:
    ours = str(Path(sitecustomize.__file__).parent)
    theirs = (
        [folder for folder in imports.split(os.pathsep) if not folder.endswith(_GUARD)] if imports else []
    )
    return {"PYTHONPATH": os.pathsep.join([ours, *theirs]), "LABKIT_CHECKOUT": "\n".join(checkouts)}


def _checkouts(repo: Repository) -> list[str]:
    """A user who works in a worktree of their own may have installed the main checkout."""
    roots = [repo.root, *[repo.common.parent] * (repo.common.name == ".git")]
    return list(dict.fromkeys(map(os.path.realpath, roots)))


class ImportWatch:
    """Notices tests that import the checkout all the same, since a wrapper or `python -I` shed the guard.

    Python is told to keep its bytecode in a folder of ours, where each file shows what was imported.
    """

    def __init__(self, repo: Repository, worktree: Path, command: Sequence[str]) -> None:
        self._repo, self._worktree, self._cache = repo, worktree, repo.store / "bytecode"
        python = re.fullmatch(r"(py|python[\d.]*|pytest)(\.exe)?", Path(command[0]).name.lower())
        deaf = python and any(re.fullmatch(r"-[A-Za-z]*[IE][A-Za-z]*", word) for word in command[1:4])
        self.options = (
            ["-X", f"pycache_prefix={self._cache}"] if deaf and python and python[1] != "pytest" else []
        )
        self.variables = (
            {} if python else {"PYTHONPYCACHEPREFIX": str(self._cache), "PYTHONDONTWRITEBYTECODE": ""}
        )

    def check(self) -> None:
        """Refuse the tests' verdict if they imported the checkout, and forget what they imported."""
        isolation, leaked = Isolation(self._repo, self._worktree), []
        for top in (self._worktree, self._repo.root):
            mirror = self._cache.joinpath(*top.parts[1:])
            for folder, below, files in os.walk(mirror):
                source = top / Path(folder).relative_to(mirror)
                if top == self._repo.root and not isolation.moved(str(source)):
                    below.clear()
                    continue
                for file in files:
                    Path(folder, file).unlink(missing_ok=True)
                    leaked += [source / f"{file.partition('.')[0]}.py"] * (top == self._repo.root)
        if leaked:
            message = _(
                "The tests imported `{file}` from your checkout, so they did not judge the work. Run Python "
                "without `-I` and `-E`, and add to `PYTHONPATH` instead of replacing it."
            )
            raise LabkitError(message.format(file=leaked[0].relative_to(self._repo.root).as_posix()))
