"""Does a node's own work, within its time limit: a function, a command, tests, or an agent program."""

import json
import re
import runpy
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from threading import Thread
from typing import Any

from labkit.errors import LabkitError
from labkit.graph.engine import agents
from labkit.graph.engine.context import Cancelled, Context, Reply, checked, rubbish, saying
from labkit.graph.engine.programs import Output, Programs
from labkit.i18n import _, language

PROTOCOL = 1


def perform(context: Context, programs: Programs, latency: float) -> Reply:
    """The work runs on a thread of its own, which is left behind if it hangs."""
    result: Future[Reply] = Future()

    def work() -> None:
        try:
            reply = checked(_act(context, programs), context.node)
            # Even a wait of 0 notices a cancel: a node that returned because of one has not done its work.
            context.wait(latency * (reply.calls or 0) * context.node.stand_in)
            result.set_result(reply)
        except (LabkitError, Cancelled) as error:
            result.set_exception(error)
        except BaseException as error:
            result.set_exception(_crash(error))
        context.cancelled.set()

    Thread(target=work, daemon=True).start()
    in_time = context.cancelled.wait(context.node.timeout)
    finished = result.done()
    context.cancelled.set()
    programs.end(context)
    if finished:
        return result.result()
    if in_time:
        raise Cancelled
    raise LabkitError(_("It did not finish in {seconds:g} seconds.", seconds=context.node.timeout))


def _act(context: Context, programs: Programs) -> object:
    node = context.node
    if node.function:
        return (node.function if callable(node.function) else _load(programs.root, node.function))(context)
    if node.tests:
        return _judge(context, programs.run(node.tests, context))
    if node.agent == "claude":
        return _read(agents.ask_claude(programs, context), agents.read_claude)
    if node.agent == "codex":
        return _read(agents.ask_codex(programs, context), agents.read_codex)
    return _read(programs.run(node.command, context, _brief(context)), _read_reply)


def _load(root: Path, reference: str) -> Callable[[Context], object]:
    file, _colon, name = reference.rpartition(":")
    found: Any = runpy.run_path(str(root / file)).get(name) if (root / file).is_file() else None
    if not callable(found):
        raise LabkitError(_("`{function}` was not found. Write it as `file.py:name`.", function=reference))
    return found  # type: ignore[no-any-return]


def _brief(context: Context) -> str:
    """It does not say which round this is: a node can only act on the state."""
    node = context.node
    keys = {key: getattr(node, key) for key in ("responsibility", "writes", "outcomes")}
    return json.dumps(
        {"version": PROTOCOL, "node": node.name, "language": language(), "state": context.state} | keys
    )


def _read_reply(printed: str) -> Reply:
    return Reply(**json.loads(printed)) if printed.strip() else Reply()


def _read(output: Output, reader: Callable[[str], Reply]) -> Reply:
    try:
        reply = reader(output.out)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise (output.failure() if output.status else rubbish(output.out)) from None
    if output.status:
        raise output.failure()
    return reply


def _judge(context: Context, output: Output) -> Reply:
    report = (output.out + output.err).replace(str(context.folder), ".").strip()[-4000:]
    none_found = re.search(r"^Ran 0 tests", report, re.MULTILINE)  # unittest then exits 0, before Python 3.12
    return saying(context.node, "failed" if output.status or none_found else "passed", report)


def _crash(error: BaseException) -> LabkitError:
    frame = traceback.extract_tb(error.__traceback__)[-1]
    crash = LabkitError(
        _("It crashed in `{function}`: `{cause}`", function=frame.name, cause=repr(error)[:500])
    )
    crash.__cause__ = error
    return crash
