"""Fan-out, fan-in and worktrees, on real threads and in real repositories."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Barrier, BrokenBarrierError, Event
from typing import Any

from labkit.graph.git.repository import git
from labkit.i18n import _
from labkit.project08 import mock
from labkit.project08.workbench import start_repository
from labkit.study.exercises import Wrong, expect, function
from labkit.study.exercises.calls import as_a, with_keys
from labkit.study.exercises.loops import State, after, holds

# How many seconds a subtask waits for the others to start, and a loser to be stopped.
# Only a wrong answer uses them up.
PATIENCE, LINGER = 8.0, 5.0


def meeting(parties: int) -> Callable[[], None]:
    """A call that returns only once `parties` threads are inside it together."""
    barrier = Barrier(parties, timeout=PATIENCE)

    def meet() -> None:
        try:
            barrier.wait()
        except BrokenBarrierError:
            message = _(
                "The {count} subtasks were never all running at once. "
                "Give each one a thread, and start them all before you wait for any."
            )
            raise Wrong(message.format(count=parties)) from None

    return meet


def fan_out(answer: object) -> None:
    names, meet = ["amount", "phone", "help", "tax", "date"], meeting(5)

    def subtask(name: str, state: State) -> State:
        state["files"][name] = ""
        meet()
        return {"saw": sorted(state["files"])}

    state: State = {"files": {}}
    results = function(answer)({name: partial(subtask, name) for name in names}, state)
    for name, result in with_keys(results, names).items():
        expect(
            isinstance(result, dict), _("Return what each subtask returned: call `result()` on its future.")
        )
        message = _(
            'Each subtask wrote its own name into `state["files"]`, and the result of `{name}` shows '
            "`{saw}`. Each needs its own deep copy of the state, and its own result."
        )
        expect(result["saw"] == [name] and not state["files"], message.format(name=name, saw=result["saw"]))


def fan_in_all(answer: object) -> None:
    def done(*names: str, text: str = "x") -> State:
        return {"outcome": "done", "files": dict.fromkeys(names, text)}

    stuck = {"outcome": "lacks information", "files": {"b.py": "x"}}
    for results, outcome, files in (
        ({"a": done("a.py"), "b": done("b.py"), "c": done("c.py")}, "done", ["a.py", "b.py", "c.py"]),
        ({"a": done("a.py"), "b": stuck}, "failed", None),
        ({"b": stuck, "a": done("a.py")}, "failed", None),
        ({"a": done("a.py"), "b": done("b.py"), "c": done("a.py", text="y")}, "conflict", None),
        ({"a": done("a.py"), "c": done("a.py", text="y"), "b": stuck}, "failed", None),
    ):
        when = _("The results were `{results}`.", results=results)
        found = after(answer, results)
        holds(
            found, when, outcome=outcome, subtasks={name: part["outcome"] for name, part in results.items()}
        )
        if files:
            holds(found, when, files=dict.fromkeys(files, "x"))
        else:
            expect(
                "files" not in found, f"{when} " + _("Then half of the work was taken. Return no `files`.")
            )


def fan_in_any(answer: object) -> None:
    meet, won, waited_for = meeting(3), Event(), Event()
    flags: list[Event] = []

    def hasty(stop: Event) -> State:
        meet()
        return {"outcome": "failed", "by": "hasty"}

    def steady(stop: Event) -> State:
        meet()
        stop.wait(0.1)
        won.set()
        return {"outcome": "done", "by": "steady"}

    def slow(stop: Event) -> State:
        flags.append(stop)
        meet()
        won.wait(PATIENCE)
        if stop.wait(LINGER):
            return {"outcome": "cancelled", "by": "slow"}
        waited_for.set()
        return {"outcome": "done", "by": "slow"}

    race = function(answer)
    when = _(
        "Three rivals ran: `hasty` failed at once, `steady` then succeeded, and `slow` waited for `stop`."
    )
    holds(as_a(dict, race([slow, hasty, steady]), when), when, by="steady")
    expect(
        flags[0].is_set() and not waited_for.is_set(), f"{when} " + _("`slow` was not told to stop in time.")
    )
    found = race([lambda stop: {"outcome": "gave up"}] * 2)
    holds(found if isinstance(found, dict) else {}, _("Every rival failed."), outcome="failed")


@contextmanager
def _repository() -> Iterator[Path]:
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        yield start_repository(Path(folder).resolve(), mock.maker("")["files"])


def worktree(answer: object) -> None:
    with _repository() as repo:
        for name in ("first", "second"):
            folder: Any = function(answer)(repo, name)
            message = _("Return the new folder. Your function returned `{answer}`.", answer=repr(folder))
            expect(isinstance(folder, Path | str) and (folder := Path(folder)).is_dir(), message)
            expect(
                not folder.resolve().is_relative_to(repo), _("Make a new folder beside `repo`, not in it.")
            )
            common = git(folder, "rev-parse", "--git-common-dir", may_fail=True)
            message = _("That folder is not a worktree of `repo`: a commit there would not reach it.")
            expect((folder / common).resolve() == repo / ".git", message)
            branch = git(folder, "branch", "--show-current")
            holds({"branch": branch}, _("A worktree named `{name}` was asked for.", name=name), branch=name)


def conflict(answer: object) -> None:
    with _repository() as repo:
        function(answer)(repo)
        branches = git(repo, "branch", "--format=%(refname:short)").split()
        for branch in ("left", "right"):
            made = branch in branches and git(repo, "diff", "--name-only", "main", branch)
            expect(made, _("No change is committed on a branch named `{branch}`.", branch=branch))
        for branch in ("left", "right"):
            git(repo, "merge", "--no-edit", branch, may_fail=True)
        message = _(
            "git merged both branches with no conflict. Make them change the same line, in different ways."
        )
        expect(git(repo, "ls-files", "--unmerged"), message)
