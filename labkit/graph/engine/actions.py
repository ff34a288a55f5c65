"""Does a node's own work, within its time limit: a function, a command, tests, or an agent program."""

import json
import re
import runpy
import traceback
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from pathlib import Path
from time import monotonic
from typing import Any, TypeVar

from labkit.errors import LabkitError
from labkit.graph.engine import agents
from labkit.graph.engine.context import Cancelled, Context
from labkit.graph.engine.programs import Programs
from labkit.graph.engine.replies import Output, Reply, checked, from_command, saying
from labkit.graph.engine.threads import in_background
from labkit.graph.git import supplies
from labkit.graph.git.isolation import ImportWatch
from labkit.graph.spec.words import Outcome, Role
from labkit.i18n import _, language

PROTOCOL = 1
POLL = 0.2  # seconds: on Windows, Ctrl+C cannot interrupt a wait

T = TypeVar("T")


class TimedOut(LabkitError):
    """A node did not finish within its time limit."""


class SetupFailed(LabkitError):
    """The workflow's `setup` command failed on the files that a verifier was to judge."""


def perform(context: Context, programs: Programs, root: Path, latency: float) -> Reply:
    """A node's reply, once it has been checked against what the node declares."""

    def work() -> Reply:
        try:
            reply = checked(_act(context, programs, root), context.node)
        except SetupFailed as error:
            if Outcome.FAILED not in context.node.outcomes:
                raise
            return saying(context.node, Outcome.FAILED, str(error))
        context.wait(latency * (reply.calls or 0) * context.node.stand_in)
        return reply

    return in_time(work, context, programs)


def in_time(work: Callable[[], T], context: Context, programs: Programs) -> T:
    """What `work` returns within the node's time limit. Its thread is left behind if it hangs."""
    result: Future[T] = Future()

    def attempt() -> None:
        try:
            value = work()
            context.wait(0)  # a node that returned because it was cancelled has not done its work
            result.set_result(value)
        except (LabkitError, Cancelled) as error:
            result.set_exception(error)
        except BaseException as error:
            result.set_exception(_crash(error))
        context.cancelled.set()

    deadline = monotonic() + context.node.timeout
    try:
        in_background(attempt)
        while not context.cancelled.wait(min(POLL, deadline - monotonic())):
            if monotonic() >= deadline:
                raise TimedOut(_("It did not finish in {seconds:g} seconds.", seconds=context.node.timeout))
        if not result.done():
            raise Cancelled
        return result.result()
    finally:
        context.cancelled.set()
        programs.end(context)


def set_up(command: Sequence[str], context: Context, programs: Programs) -> None:
    """Run the workflow's `setup` in a node's worktree. Its failure must not stop a maker from mending it."""
    if command and (output := programs.run(command, context)).status and context.node.role == Role.VERIFY:
        raise SetupFailed(output.failure().cause, "`setup`")


def run_tests(context: Context, programs: Programs) -> Output:
    """Run a node's tests, and make sure that they judged the worktree."""
    program, *args = context.node.tests
    watch = ImportWatch(context.worktree.repo, context.folder, [program.strip("{}"), *args])
    output = programs.run([program, *watch.options, *args], context, variables=watch.variables)
    watch.check()
    return output


def function_in(root: Path, reference: str) -> Callable[[Context], object]:
    """The function that `file.py:name` names in the checkout."""
    file, _colon, name = reference.rpartition(":")
    found: Any = runpy.run_path(str(root / file)).get(name) if (root / file).is_file() else None
    if not callable(found):
        raise no_function(reference)
    return found  # type: ignore[no-any-return]


def no_function(reference: str) -> LabkitError:
    return LabkitError(_("`{function}` was not found. Write it as `file.py:name`.", function=reference))


def _act(context: Context, programs: Programs, root: Path) -> object:
    node = context.node
    if node.function:
        return (node.function if callable(node.function) else function_in(root, node.function))(context)
    if node.tests:
        return _judge(context, run_tests(context, programs))
    if node.agent:
        return agents.ask(context, programs)
    return from_command(node, programs.run(node.command, context, _brief(context)))


def _brief(context: Context) -> str:
    """What a command reads. It does not say which round this is: a node can only act on the state."""
    node = context.node
    keys = {key: getattr(node, key) for key in ("responsibility", "writes", "outcomes")}
    return json.dumps(
        {"version": PROTOCOL, "node": node.name, "language": language(), "state": context.state} | keys
    )


def _judge(context: Context, output: Output) -> Reply:
    report = output.report.replace(str(context.folder), ".")
    none_found = re.search(r"^Ran 0 tests", report, re.MULTILINE)  # unittest then exits 0, before Python 3.12
    if not output.status and not none_found:
        return saying(context.node, Outcome.PASSED, report)
    advice = supplies.advice(context.worktree.repo.root, context.folder, report)
    return saying(context.node, Outcome.FAILED, f"{report}\n{advice}".strip())


def _crash(error: BaseException) -> LabkitError:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    crash = LabkitError(
        _("It crashed in `{function}`: `{cause}`", function=frame.name, cause=repr(error)[:500])
    )
    crash.__cause__ = error
    return crash
