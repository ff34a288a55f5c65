"""Does a node's own work, within its time limit: a function, a command, tests, or an agent program."""

import json
import re
import traceback
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import replace
from time import monotonic
from typing import TypeVar

from labkit.errors import LabkitError
from labkit.graph.engine import agents
from labkit.graph.engine.context import POLL, Cancelled, Context
from labkit.graph.engine.execution import Execution
from labkit.graph.engine.programs import Programs
from labkit.graph.engine.replies import Output, Reply, checked, from_command, saying
from labkit.graph.engine.threads import in_background
from labkit.graph.git import leaks, supplies
from labkit.graph.git.placeholders import in_worktree
from labkit.graph.spec.words import Outcome
from labkit.i18n import _, language

PROTOCOL = 1

T = TypeVar("T")


class TimedOut(LabkitError):
    """A node did not finish within its time limit."""


class SetupFailed(LabkitError):
    """The workflow's `setup` command failed on the files that a verifier was to judge."""


def perform(context: Context, execution: Execution) -> Reply:
    """A node's reply, once it has been checked against what the node declares."""

    def work() -> Reply:
        try:
            reply = checked(_act(context, execution), context.node)
        except SetupFailed as error:
            if Outcome.FAILED not in context.node.outcomes:
                raise
            return saying(context.node, Outcome.FAILED, str(error))
        context.wait(execution.run.latency * (reply.calls or 0) * context.node.stand_in)
        return reply

    with execution.functions.turn(context):
        return in_time(work, context, execution.programs)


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
    if command and (output := _run(command, context, programs)).status and context.verifies:
        raise SetupFailed(output.failure().cause, "`setup`")


def run_tests(context: Context, execution: Execution) -> Output:
    """Run a node's tests, and make sure that they judged the worktree."""
    return _on_the_work(context, execution, lambda: _run(context.node.tests, context, execution.programs))


def _act(context: Context, execution: Execution) -> object:
    node, programs = context.node, execution.programs
    if node.tests:
        return _judge(context, run_tests(context, execution))
    if node.agent:
        return agents.ask(context, programs)
    if node.function:
        return _on_the_work(context, execution, lambda: execution.functions.call(context))
    output = _on_the_work(context, execution, lambda: _run(node.command, context, programs, _brief(context)))
    if output.status and (advice := supplies.advice(execution.repo.root, context.folder, output.report)):
        output = replace(output, err=f"{output.err}\n{advice}")
    return from_command(node, output)


def _run(command: Sequence[str], context: Context, programs: Programs, given: str = "") -> Output:
    command = in_worktree(command, context.worktree, verifying=context.verifies)
    return programs.run(leaks.leaving_bytecode(command) if context.verifies else command, context, given)


def _on_the_work(context: Context, execution: Execution, work: Callable[[], T]) -> T:
    """What `work` returns. A verifier's is refused if it reached the checkout."""
    if not context.verifies:
        return work()
    leaks.refuse_linked_packages(context.worktree)
    leaks.refuse_blind_wrappers(context.worktree, context.node.tests or context.node.command)
    # The import may have been the user's own, in another terminal. Tests cost nothing to run again.
    for _try in range(2 if context.node.tests else 1):
        with execution.watch.watching() as imported:
            result = work()
        if not imported:
            return result
    message = _(
        "`{file}` was imported from your checkout, so the work may not have been judged. Run Python without "
        "`-I`, `-E` and `-S`, and add to `PYTHONPATH` instead of replacing it. If it was you who imported it "
        "just now, nothing needs to change."
    )
    raise LabkitError(message.format(file=imported[0]))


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
