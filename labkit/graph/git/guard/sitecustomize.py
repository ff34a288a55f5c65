"""Makes a node's Python import the worktree, where an editable install would lead it to the checkout.

Python loads this by its name at start-up, since its folder is on the node's PYTHONPATH. It runs in the user's
own Python, which may be old and has no labkit.
"""

# ruff: noqa: PTH109, PTH110, PTH113, PTH118, PTH119, PTH120, PTH206 (pathlib would slow the start of every program)
from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from typing import Any

_INSTALLED = {".git", "site-packages", "node_modules"}


def moved(path: str, checkouts: list[str], worktree: str) -> str | None:
    """The same place in the worktree. None for a path outside the checkout, or in an environment there."""
    real = os.path.realpath(path)
    for checkout in checkouts:
        if os.path.normcase(real + os.sep).startswith(os.path.normcase(checkout + os.sep)):
            parts = real[len(checkout) :].split(os.sep)[1:]
            folders = [os.path.join(checkout, *parts[:end]) for end in range(1, len(parts) + 1)]
            if _INSTALLED.intersection(parts) or any(map(_is_environment, folders)):
                return None
            return os.path.join(worktree, *parts)
    return None


def _is_environment(folder: str) -> bool:
    return any(os.path.exists(os.path.join(folder, mark)) for mark in ("pyvenv.cfg", "conda-meta"))


class Redirect:
    """An import finder that asks the others, and swaps what they find in the checkout for the worktree's."""

    def __init__(self, checkouts: list[str], worktree: str, making: bool) -> None:
        self.checkouts, self.worktree, self.making = checkouts, worktree, making

    def moved(self, path: str) -> str | None:
        return moved(path, self.checkouts, self.worktree)

    def searched(self, folder: str) -> str:
        """A folder to look for modules in. One that the worktree lacks may hold links to the sources."""
        there = self.moved(folder)
        return there if there and os.path.exists(there) else folder

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        finders = [finder for finder in sys.meta_path if finder is not self and hasattr(finder, "find_spec")]
        later = [finder for finder in finders if sys.meta_path.index(finder) > sys.meta_path.index(self)]
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in later)), None)
        if spec and spec.has_location and spec.origin:
            return self._in_worktree(name, spec, spec.origin)
        folders = list(spec.submodule_search_locations or ()) if spec else []
        if spec and any(map(self.moved, folders)):  # a namespace package
            spec.submodule_search_locations = [self.searched(folder) for folder in folders]
        return spec

    def _in_worktree(self, name: str, spec: ModuleSpec, origin: str) -> ModuleSpec | None:
        file = self.moved(origin)
        if file and os.path.exists(file):
            from importlib.util import spec_from_file_location

            return spec_from_file_location(name, file)
        if file and not self.may_be_uncommitted(origin):
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        return spec

    def may_be_uncommitted(self, file: str) -> bool:
        """A maker's script in the checkout may have uncommitted modules of its own beside it."""
        return self.making and os.path.isfile(sys.argv[0]) and file.startswith(sys.path[0] + os.sep)


def _worktree() -> str:
    """The one that labkit names, or else the one in which a node's function started this Python."""
    folder, token = os.getcwd(), os.environ.get("LABKIT_RUN")
    while token and os.path.basename(folder) and not os.path.basename(folder).startswith(token):
        folder = os.path.dirname(folder)
    return os.environ.get("LABKIT_WORKTREE") or (folder if token and os.path.basename(folder) else "")


def _install() -> None:
    sys.path[:] = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
    worktree = _worktree()
    if worktree:
        redirect = Redirect(
            os.environ["LABKIT_CHECKOUT"].split("\n"), worktree, bool(os.getenv("LABKIT_MAKING"))
        )
        sys.path[:] = map(redirect.searched, sys.path)
        sys.meta_path.insert(0, redirect)
        sys.dont_write_bytecode = True
    ours = sys.modules.pop(__name__)
    try:
        __import__(__name__)  # the user's own sitecustomize, which this one has hidden
    except ModuleNotFoundError:
        sys.modules[__name__] = ours


if __name__ == "sitecustomize":
    _install()
