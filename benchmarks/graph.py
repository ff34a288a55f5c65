"""The graph engine beside bare LangGraph with its SQLite checkpointer."""

import operator
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from tempfile import mkdtemp
from typing import Annotated, Any, TypedDict

from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import END, START, StateGraph

from benchmarks.timing import Row, command, race
from labkit import graph
from labkit.graph import Node, Reply, Workflow
from labkit.paths import home

WAIT = 0.2  # seconds that each branch waits


class State(TypedDict):
    count: Annotated[int, operator.add]


def rows() -> Iterator[Row]:
    yield _worked_example()
    repo = graph.init(mkdtemp(dir=home()))
    for steps in (10, 100, 1000, 10_000):
        pairs = [(_our_step(repo, steps), _bare_step(steps)) for _ in range(9 if steps < 10_000 else 3)]
        ours, theirs = map(median, zip(*pairs, strict=True))
        against = "LangGraph, storing each step before the next"
        yield Row(f"a durable step, in a run of {steps:,}", against, ours, theirs, times_as_fast=2)
    yield _fan_out(repo, 32)


def _worked_example(repeats: int = 7) -> Row:
    """Each run has a new starter repository, made before the clock starts."""
    fresh = iter([graph.init(mkdtemp(dir=home())) for _ in range(2 * repeats)])
    script = Path(__file__).with_name("_receipt_on_langgraph.py")
    times = race(
        lambda: command(sys.executable, "-m", "labkit", "graph", "run", cwd=next(fresh))(),
        lambda: command(sys.executable, script, cwd=next(fresh))(),
        repeats,
    )
    against = "that graph on LangGraph with its SQLite checkpointer, calling the same programs"
    return Row("`labkit graph run` of the worked example, as a process", against, *times, times_as_fast=2)


def _our_step(repo: Path, steps: int) -> float:
    """From the first node's start to the last one's, on both sides: setting a run up is not a step."""
    stamps = []

    def count(context: graph.Context) -> Reply:
        stamps.append(time.perf_counter())
        counted = context.state["count"] + 1
        return Reply("more" if counted < steps else "done", {"count": counted})

    node = Node("a", reads=["count"], writes=["count"], outcomes=["more", "done"], function=count)
    _ours(repo, Workflow([node], "if a more → a\nif a done → end", state={"count": 0}, max_rounds=steps))
    return (stamps[steps - 1] - stamps[0]) / (steps - 1)


def _bare_step(steps: int) -> float:
    stamps = []

    def count(state: State) -> State:
        stamps.append(time.perf_counter())
        return {"count": 1}

    builder = StateGraph(State).add_node("a", count).add_edge(START, "a")
    _bare(builder.add_conditional_edges("a", lambda state: "a" if state["count"] < steps else END))
    return (stamps[steps - 1] - stamps[0]) / (steps - 1)


def _fan_out(repo: Path, width: int) -> Row:
    names = [f"b{number}" for number in range(width)]
    nodes = [Node("split", function=lambda context: None), Node("join", fan_in="all")]
    builder = StateGraph(State).add_node("split", _sleeper(0)).add_node("join", _sleeper(0))
    builder.add_edge(START, "split")
    for name in names:
        nodes.append(Node(name, function=_sleeper(WAIT)))
        builder.add_node(name, _sleeper(WAIT)).add_edge("split", name).add_edge(name, "join")
    rules = [f"split → {', '.join(names)}", *(f"{name} → join" for name in names), "join → end"]
    times = race(lambda: _ours(repo, Workflow(nodes, rules)), lambda: _bare(builder, width + 1), repeats=9)
    against = "LangGraph with the same concurrency"
    return Row(f"{width} waiting branches, a whole run", against, *times, times_as_fast=1)


def _sleeper(seconds: float) -> Callable[..., None]:
    return lambda state: time.sleep(seconds)


def _ours(repo: Path, workflow: Workflow) -> None:
    if (run := graph.run(repo, workflow, again=True)).status != "done":
        raise RuntimeError(run.note)


def _bare(builder: StateGraph[Any], concurrency: int | None = None) -> None:
    with SqliteSaver.from_conn_string(str(Path(mkdtemp(dir=home()), "bare.sqlite"))) as saver:
        config: Any = {
            "configurable": {"thread_id": "1"},
            "recursion_limit": 100_000,
            "max_concurrency": concurrency,
        }
        builder.compile(checkpointer=saver).invoke({"count": 0}, config, durability="sync")
