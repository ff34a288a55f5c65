"""The graph engine beside bare LangGraph with its SQLite checkpointer."""

import operator
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median
from tempfile import mkdtemp
from typing import Annotated, Any, TypedDict

from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import END, START, StateGraph
from langgraph.types import Durability

from benchmarks.timing import Row, race
from labkit import graph
from labkit.graph import Node, Reply, Workflow
from labkit.paths import home

WAIT, SLOW = 0.2, 1.0  # seconds that an ordinary branch, and the slow one, wait
BARE = "bare LangGraph, storing each step before the next"


class State(TypedDict):
    count: Annotated[int, operator.add]


def rows() -> Iterator[Row]:
    repo = graph.init(mkdtemp(dir=home()))
    for steps in (10, 100, 1000, 10_000):
        pairs = [
            (_our_step(repo, steps), _bare_step(steps, "sync")) for _ in range(5 if steps < 10_000 else 3)
        ]
        ours, theirs = map(median, zip(*pairs, strict=True))
        yield Row(f"a durable graph step, in a run of {steps:,}", BARE, ours, theirs, at_most=1.5)
    times = race(lambda: _our_step(repo, 1000), lambda: _bare_step(1000, "async"))
    yield Row("a whole run of 1,000 steps", "LangGraph's defaults", *times, at_most=1.5)
    for width in (32, 64):  # 64 is the limit
        yield _fan_out(repo, f"{width} waiting branches, a whole run", "all", [WAIT] * width)
    for width in (2, 20):
        waits = [SLOW, *[WAIT] * (width - 1)]
        yield _fan_out(repo, f'an "any" join of {width} branches with one slow, a whole run', "any", waits)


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


def _bare_step(steps: int, durability: Durability) -> float:
    stamps = []

    def count(state: State) -> State:
        stamps.append(time.perf_counter())
        return {"count": 1}

    builder = StateGraph(State).add_node("a", count).add_edge(START, "a")
    _bare(
        builder.add_conditional_edges("a", lambda state: "a" if state["count"] < steps else END), durability
    )
    return (stamps[steps - 1] - stamps[0]) / (steps - 1)


def _fan_out(repo: Path, work: str, fan_in: str, waits: list[float]) -> Row:
    names = [f"b{number}" for number in range(len(waits))]
    nodes = [Node("split", function=lambda context: None), Node("join", fan_in=fan_in)]
    builder = StateGraph(State).add_node("join", _sleeper(0))
    for name, wait in zip(names, waits, strict=True):
        nodes.append(Node(name, function=operator.methodcaller("wait", wait)))
        builder.add_node(name, _sleeper(wait)).add_edge(START, name).add_edge(name, "join")
    rules = [f"split → {', '.join(names)}", *(f"{name} → join" for name in names), "join → end"]
    times = race(lambda: _ours(repo, Workflow(nodes, rules)), lambda: _bare(builder), repeats=3)
    return Row(work, "LangGraph's defaults", *times, times_as_fast=2)


def _sleeper(seconds: float) -> Callable[..., None]:
    return lambda state: time.sleep(seconds)


def _ours(repo: Path, workflow: Workflow) -> None:
    if (run := graph.run(repo, workflow, again=True)).status != "done":
        raise RuntimeError(run.note)


def _bare(builder: StateGraph[Any], durability: Durability = "async") -> None:
    with SqliteSaver.from_conn_string(str(Path(mkdtemp(dir=home()), "bare.sqlite"))) as saver:
        config: Any = {"configurable": {"thread_id": "1"}, "recursion_limit": 100_000}
        builder.compile(checkpointer=saver).invoke({"count": 0}, config, durability=durability)
