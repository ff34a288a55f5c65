"""What function nodes import of the repository. They share one process, and so one `sys.modules`."""

import os
import sys
import threading
from contextlib import suppress
from functools import cache
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any, NamedTuple

from labkit.graph.engine.context import Context
from labkit.graph.git.guard import sitecustomize
from labkit.graph.git.isolation import checkouts
from labkit.graph.git.repository import paths
from labkit.graph.git.worktrees import Worktrees

_OWN = ("labkit", "__main__")  # the modules of the program that runs the workflow
_real = cache(os.path.realpath)


class Loaded(NamedTuple):
    """A module of the repository: its file or its package's folder, and its commit if not the checkout's."""

    name: str
    place: str
    commit: str


class _Finder(sitecustomize.Redirect, threading.local):
    """Leads a function's imports to its worktree, and those of any thread while it is the only function."""

    turns: dict[int, Context] = {}  # noqa: RUF012 (by thread, and the same for all threads)

    def __init__(self) -> None:
        super().__init__([], "", making=False)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        turns = self.turns.copy()
        turn = turns.popitem()[1] if len(turns) == 1 else turns.get(threading.get_ident())
        if not turn or not turn.opened or name.partition(".")[0] in _OWN:
            return None
        self.checkouts, self.worktree = checkouts(turn.opened.repo), str(turn.opened.folder)
        self.making = not turn.verifies
        if (spec := super().find_spec(name, path, target)) or path:
            return spec
        return PathFinder.find_spec(name, list(map(self.searched, sys.path)))  # a module that the work added

    def may_be_uncommitted(self, file: str) -> bool:
        return self.making


_finder = _Finder()


class Imports:
    """One run's. A turn imports from its worktree, and what it imported is forgotten afterwards."""

    def __init__(self, trees: Worktrees) -> None:
        self._trees, self._checkouts, self._before = trees, checkouts(trees.repo), set(sys.modules)
        self._turns: dict[int, tuple[Context, set[Loaded]]] = {}  # by thread

    def begin(self, context: Context) -> set[Loaded]:
        """Begin this thread's turn. Once it has ended, the set holds every module that it could have used."""
        self._forget()
        if _finder not in sys.meta_path:  # it stays: removing a finder makes other threads skip the next
            sys.meta_path.insert(0, _finder)
        self._turns[thread := threading.get_ident()] = context, (seen := set[Loaded]())
        _finder.turns[thread] = context
        return seen

    def end(self, context: Context) -> None:
        """End a turn, from any thread."""
        for thread in [thread for thread, (turn, _seen) in self._turns.items() if turn is context]:
            del _finder.turns[thread]
            self._forget()
            del self._turns[thread]

    def close(self) -> None:
        """Also forget what was imported by functions that had no worktree."""
        if sys.modules.keys() - self._before:
            self._forget()

    def _forget(self) -> None:
        """Unload what this run imported of the repository, but from the worktree of a turn that goes on."""
        commits = {str(tree.folder): tree.opened_at for tree in self._trees.made}
        ended = commits.keys() - {
            str(turn.opened.folder) for turn in _finder.turns.copy().values() if turn.opened
        }
        commits |= dict.fromkeys(self._checkouts, "")
        ours, outside = [], []
        for name, place in _places().items():
            if top := next((top for top in commits if _inside(place, top)), None):
                for _turn, seen in self._turns.values():
                    seen.add(Loaded(name, _inside(place, top), commits[top]))
                ours += [name] * (name not in self._before and (top in ended or top in self._checkouts))
            elif name not in self._before and not _is_installed(place):
                outside.append(name)  # such as tests that are kept from the maker, which hold on to its code
        for name in ours + outside if ours else ():
            sys.modules.pop(name, None)
        for entry in [entry for entry in sys.path if str(entry).startswith(tuple(ended))]:
            sys.path.remove(entry)

    def other_version(self, context: Context, seen: set[Loaded]) -> str | None:
        """A file through which a turn could have seen something other than the work, if there is one."""
        root, own = self._trees.repo.root, getattr(context.node.function, "__module__", "")
        for commit in {module.commit for module in seen} - {context.commit}:
            places = [module.place for module in seen if module.commit == commit]
            for name in paths(
                root, "diff", "--name-only", "--no-renames", *filter(None, [commit, context.commit])
            ):
                if any(map(Path(name).is_relative_to, places)):
                    return name
        for name in self._before.intersection(module.name for module in seen):
            file = getattr(sys.modules.get(name), "__file__", None)
            if file and (
                (name != own and _may_be_stale(Path(file))) or b"__file__" in Path(file).read_bytes()
            ):
                return Path(os.path.relpath(file, root)).as_posix()
        return None


def _may_be_stale(file: Path) -> bool:
    """Whether a module's file has changed since this process began, and so perhaps since it was imported."""
    import psutil

    return not file.exists() or file.stat().st_mtime > psutil.Process().create_time()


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


def _is_installed(path: str) -> bool:
    return path.startswith((sys.prefix, sys.base_prefix)) or "-packages" in path
