"""Calls a node's function in this process, where its imports and relative paths must lead to the work."""

import os
import runpy
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from threading import Condition
from typing import Any

from labkit.errors import LabkitError
from labkit.graph.engine.context import POLL, Context
from labkit.graph.engine.imports import Imports
from labkit.graph.engine.replies import MAX_REPORT, saying
from labkit.graph.git import supplies
from labkit.graph.git.isolation import Isolation, guarding_functions
from labkit.graph.git.placeholders import script_in
from labkit.graph.git.worktrees import Worktrees
from labkit.graph.spec.words import Outcome
from labkit.i18n import _


class Functions:
    """The function nodes of one run."""

    def __init__(self, trees: Worktrees) -> None:
        self._repo, self._imports, self._changed = trees.repo, Imports(trees), Condition()
        self._verifiers: list[Context] = []
        from_top = Isolation(trees.repo, Path()).moved
        self._cwd = Path.cwd()
        self._below = from_top(str(self._cwd))  # the working folder, if it lies in the checkout
        self._importable = any(from_top(str(folder)) for folder in sys.path)

    def call(self, context: Context) -> object:
        """What the node's function returns. A verifier gives no verdict if it could see other code."""
        if not (context.verifies or context.node.edits or self._importable):
            return self._function(context)(context)
        folder = context.folder
        with self._changed:
            context.wait(0)
            self._move()
            seen = self._imports.begin(context)
        try:
            reply = self._function(context)(context)
        except Exception as error:
            if not (reply := self._fault_of_the_work(error, context, folder)):
                raise
        finally:
            with self._changed:
                self._imports.end(context)
        if context.verifies and (file := self._imports.other_version(context, seen)):
            message = _(
                "This Python had imported `{file}` from outside the worktree. It is not as the work has it, "
                "or it uses `__file__`, so the function may not have judged the work. Verify with `tests` or "
                "a `command`, or import it only inside the function, in a new Python."
            )
            raise LabkitError(message.format(file=file))
        return reply

    @contextmanager
    def turn(self, context: Context) -> Iterator[None]:
        """Around a node's turn, which ends here also if its function hangs.

        A process has one working folder and one set of modules, so verifiers of other commits wait here.
        """
        verifies = bool(context.node.function) and context.verifies
        shared = verifies and (self._below or self._importable)
        with self._changed:
            while shared and any(other.commit != context.commit for other in self._verifiers):
                self._changed.wait(POLL)
                context.wait(0)
            self._verifiers += [context] * verifies
        try:
            yield
        finally:
            with self._changed:
                self._imports.end(context)
                if verifies:
                    self._verifiers = [other for other in self._verifiers if other is not context]
                    self._move()
                    self._changed.notify_all()

    @contextmanager
    def running(self, token: str) -> Iterator[None]:
        """Around the run. Afterwards the process is as it was."""
        with closing(self._imports), guarding_functions(self._repo, token):
            yield

    def _move(self) -> None:
        """Make a working folder in the checkout the same place in a verifier's worktree, or put it back."""
        if self._below:
            trees = [turn.opened.folder for turn in self._verifiers if turn.opened]
            place = trees[0] / self._below if trees else self._cwd
            os.chdir(next(folder for folder in (place, *place.parents) if folder.is_dir()))

    def _function(self, context: Context) -> Callable[[Context], object]:
        """The node's own, or the one that its `file.py:name` names in the checkout."""
        if callable(reference := context.node.function):
            return reference
        file, _colon, name = str(reference).rpartition(":")
        copy = context.opened and script_in(context.opened, file, verifying=context.verifies)
        path = copy or self._repo.root / file
        found: Any = runpy.run_path(str(path)).get(name) if path.is_file() else None
        if not callable(found):
            raise no_function(str(reference))
        return found  # type: ignore[no-any-return]

    def _fault_of_the_work(self, error: Exception, context: Context, folder: Path) -> object:
        """The verdict `failed`, if the error arose in the work's own code. Its maker can then mend it."""
        if isinstance(error, ImportError) and (
            advice := supplies.advice(self._repo.root, folder, str(error))
        ):
            raise LabkitError(f"{error}\n{advice}") from error
        told = "".join(traceback.format_exception(error))
        arose = f'File "{folder}' in told or str(getattr(error, "path", "")).startswith(str(folder))
        if arose and context.verifies and Outcome.FAILED in context.node.outcomes:
            return saying(context.node, Outcome.FAILED, told.replace(str(folder), ".")[-MAX_REPORT:])
        return None


def no_function(reference: str) -> LabkitError:
    return LabkitError(_("`{function}` was not found. Write it as `file.py:name`.", function=reference))
