"""Calls a node's function in this process, where its `import` must give the work and not the checkout."""

import os
import runpy
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any, NamedTuple

from labkit.errors import LabkitError
from labkit.graph.engine.context import Context
from labkit.graph.git import supplies
from labkit.graph.git.guard import sitecustomize
from labkit.graph.git.isolation import checkouts
from labkit.graph.git.repository import Repository, paths
from labkit.i18n import _

_OWN = ("labkit", "__main__")  # the modules of the program that runs the workflow
_real = cache(os.path.realpath)


class Loaded(NamedTuple):
    """A module of the repository: its file or its package's folder, and its commit if not the checkout's."""

    place: str
    commit: str


class _Finder(sitecustomize.Redirect, threading.local):
    """Redirects the imports of each thread that is calling a function, and notes what they ask for."""

    def __init__(self) -> None:
        super().__init__([], "", making=False)
        self.asked: set[str] = set()

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if not self.checkouts or name.partition(".")[0] in _OWN:
            return None
        self.asked.add(name)
        if (spec := super().find_spec(name, path, target)) or path:
            return spec
        return PathFinder.find_spec(name, list(map(self.searched, sys.path)))  # a module that the work added

    def may_be_uncommitted(self, file: str) -> bool:
        return self.making


_finder = _Finder()


class Functions:
    """The function nodes of one run. What a turn imports of the repository is forgotten after that turn."""

    def __init__(self, repo: Repository) -> None:
        self._repo, self._checkouts, self._lock = repo, checkouts(repo), threading.Lock()
        self._turns: dict[int, tuple[Context, set[Loaded]]] = {}

    def call(self, context: Context) -> object:
        """What the node's function returns. A verifier gives no verdict if it could see other code."""
        function, verifies = context.node.function, context.verifies
        with self._importing(context, context.folder if verifies or context.node.edits else None) as seen:
            try:
                reply = (function if callable(function) else self._named(str(function)))(context)
            except ImportError as error:
                if context.opened and (
                    advice := supplies.advice(self._repo.root, context.folder, str(error))
                ):
                    raise LabkitError(f"{error}\n{advice}") from error
                raise
        if verifies:
            self._refuse_other_code(context, seen)
        return reply

    def _named(self, reference: str) -> Callable[[Context], object]:
        """The function that `file.py:name` names in the checkout."""
        file, _colon, name = reference.rpartition(":")
        path = self._repo.root / file
        found: Any = runpy.run_path(str(path)).get(name) if path.is_file() else None
        if not callable(found):
            raise no_function(reference)
        return found  # type: ignore[no-any-return]

    @contextmanager
    def _importing(self, context: Context, worktree: Path | None) -> Iterator[set[Loaded]]:
        """Lead this thread's imports to the worktree. Gives the modules that were loaded during the turn."""
        seen: set[Loaded] = set()
        with self._lock:
            self._turns[id(context)] = context, seen
            if _finder not in sys.meta_path:  # it stays: removing a finder makes other threads skip the next
                sys.meta_path.insert(0, _finder)
        _finder.checkouts, _finder.worktree = self._checkouts, str(worktree or self._repo.root)
        _finder.making, _finder.asked = not context.verifies, set()
        try:
            yield seen
        finally:
            _finder.checkouts = []
            with self._lock:
                if context.opened or _finder.asked:
                    self._forget(context)
                del self._turns[id(context)]

    def _forget(self, context: Context) -> None:
        """Unload what a turn imported of the repository. Every turn at work could have used it until now."""
        mine = str(context.opened.folder) if context.opened else None
        trees = [turn.opened for turn, _seen in self._turns.values() if turn.opened]
        commits = dict.fromkeys(self._checkouts, "") | {str(tree.folder): tree.opened_at for tree in trees}
        for name, place in _places().items():
            for top in filter(lambda top: _inside(place, top), commits):
                for _turn, seen in self._turns.values():
                    seen.add(Loaded(_inside(place, top), commits[top]))
                if top == mine or name in _finder.asked:
                    sys.modules.pop(name, None)
        if mine:
            for entry in [entry for entry in sys.path if _inside(str(entry), mine)]:
                sys.path.remove(entry)

    def _refuse_other_code(self, context: Context, seen: set[Loaded]) -> None:
        for commit in {module.commit for module in seen} - {context.commit}:
            places = [module.place for module in seen if module.commit == commit]
            versions = filter(None, [commit, context.commit])
            for name in paths(self._repo.root, "diff", "--name-only", "--no-renames", *versions):
                if any(map(Path(name).is_relative_to, places)):
                    message = _(
                        "This Python had imported another version of `{file}`: your checkout's, or another "
                        "subtask's. So the function may not have judged the work. Verify with `tests` or a "
                        "`command`, or import your code only inside the function, in a new Python."
                    )
                    raise LabkitError(message.format(file=name))


def no_function(reference: str) -> LabkitError:
    return LabkitError(_("`{function}` was not found. Write it as `file.py:name`.", function=reference))


def _places() -> dict[str, str]:
    """Where each loaded module comes from: its package's folder, or its file."""
    places = {}
    for name, module in sys.modules.copy().items():
        known = getattr(module, "__dict__", {})  # asking for an attribute could load a lazy module
        with suppress(KeyError, TypeError):  # a namespace whose parent is gone, or no real module
            place = next(iter(known.get("__path__", ())), known.get("__file__"))
            if isinstance(place, str) and name.partition(".")[0] not in _OWN:
                places[name] = place
    return places


def _inside(path: str, top: str) -> str:
    """A path from `top` on. Empty if it lies outside, or in an environment there."""
    return (_real(path).startswith(top) and sitecustomize.moved(path, [top], ".")) or ""
