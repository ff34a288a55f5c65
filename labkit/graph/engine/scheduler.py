"""A workflow as a LangGraph graph with its SQLite checkpointer. Only this module imports LangGraph."""

import json
import operator
import os
import sqlite3
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from typing import Annotated, Any, TypedDict

import langsmith
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import END, START, StateGraph
from langgraph.types import Command, interrupt

from labkit.errors import BadInput
from labkit.graph.engine.execution import Execution
from labkit.graph.engine.turn import Position, Waiting, take_turn
from labkit.graph.spec.workflow import MAX_BRANCHES, MAX_NODES, MAX_ROUNDS
from labkit.i18n import _

FILE = "checkpoints.sqlite"


class Flow(TypedDict):
    """Positions, as JSON: the main line's, and each subtask's."""

    main: str
    subtasks: Annotated[dict[str, str], operator.or_]


def advance(execution: Execution) -> str | None:
    """Run until the end, or until a human is needed: then the hint for them is returned."""
    # With its work on another thread, this one is free to take Ctrl+C or a notebook's Stop and pass it on.
    with ThreadPoolExecutor(1) as thread:
        work = thread.submit(_invoke, execution)
        try:
            while not wait([work], timeout=0.2).done:  # on Windows, an endless wait cannot be interrupted
                pass
        except BaseException:
            execution.cancel(for_good=True)
            raise
    return work.result()


def _invoke(execution: Execution) -> str | None:
    run = execution.run
    config: RunnableConfig = {
        "configurable": {"thread_id": run.token},
        "recursion_limit": MAX_NODES * MAX_ROUNDS,  # the workflow's own cap on rounds comes first
        "max_concurrency": MAX_BRANCHES + 1,  # the default queues subtasks behind a few threads
    }
    with _checkpointer(execution) as saver, _no_tracing():
        graph = _build(execution).compile(checkpointer=saver)
        first: Flow = {"main": _dump(Position(run.workflow.state, run.base)), "subtasks": {}}
        # The journal stores each step, so a checkpoint is needed only where the run stops.
        result = graph.invoke(None if saver.get_tuple(config) else first, config, durability="exit")
        for pause in result.get("__interrupt__", ()):
            return str(pause.value)
        saver.delete_thread(run.token)
    return None


def _build(execution: Execution) -> StateGraph[Flow]:
    graph = StateGraph(Flow)
    for name, node in execution.run.workflow.nodes.items():
        # Deferred, or subtasks of uneven length would each set the fan-in off.
        graph.add_node(
            _key(name), partial(_visit, execution, name), defer=bool(node.fan_in), input_schema=Flow
        )
    return graph.add_edge(START, _key(execution.run.workflow.start))


def _visit(execution: Execution, name: str, state: Flow) -> Command[Any]:
    topology = execution.topology
    subtask = topology.subtask_of.get(name)
    at = Position(**json.loads(state["subtasks"][subtask] if subtask else state["main"]))
    try:
        step = take_turn(execution, name, at)
    except Waiting as hint:
        interrupt(str(hint))  # never resumed with a value: the node is run again, and reads state.md itself
        raise
    after = replace(at, fields=at.fields | step.wrote, commit=step.commit, round=at.round + step.rollback)
    targets = [_key(target) for target in step.targets if target in topology.workflow.nodes]
    if subtask:
        update = {"subtasks": {subtask: _dump(replace(after, hop=at.hop + 1))}}
        return Command(update=update, goto=targets or _key(topology.fan_in_of[subtask]))
    started = {
        head: _dump(replace(after, tick=at.tick + 1)) for head in step.targets if head in topology.members
    }
    main = _dump(replace(after, tick=at.tick + 1 + bool(started)))
    return Command(
        update={"main": main, "subtasks": started} if started else {"main": main}, goto=targets or END
    )


@contextmanager
def _checkpointer(execution: Execution) -> Iterator[SqliteSaver]:
    path = execution.repo.store / FILE
    try:
        with closing(sqlite3.connect(path, check_same_thread=False)) as connection:
            yield SqliteSaver(connection)
    except sqlite3.DatabaseError as error:
        raise BadInput(_("`{file}` cannot be used: {cause}.", file=path, cause=error)) from error


@contextmanager
def _no_tracing() -> Iterator[None]:
    """With tracing on, LangGraph uploads the state. With these two old switches set, it refuses to run."""
    old = {
        name: os.environ.pop(name)
        for name in ("LANGCHAIN_TRACING", "LANGCHAIN_HANDLER")
        if name in os.environ
    }
    try:
        with langsmith.tracing_context(enabled=False):
            yield
    finally:
        os.environ.update(old)


def _key(name: str) -> str:
    return f"node {name}"  # LangGraph keeps some names, such as __start__, for itself


def _dump(position: Position) -> str:
    return json.dumps(vars(position))
