"""The worked example as a competent user would write it on LangGraph. Run it in a starter repository.

It calls the same programs, in the checkout itself: it makes no worktree and no commit.
"""

import json
import subprocess
import sys
import tomllib
from functools import partial
from pathlib import Path
from typing import Any, TypedDict

from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import END, START, StateGraph


class State(TypedDict, total=False):
    task: str
    requirements: str
    feedback: str
    summary: str
    sample: str
    outcome: str


def call(node: dict[str, Any], state: State) -> dict[str, str]:
    brief = {"state": state, "language": "en", "writes": node["writes"], "outcomes": node.get("outcomes", [])}
    command = [word.format(python=sys.executable, repo=".") for word in node["command"]]
    printed = subprocess.check_output([command[0], "-B", *command[1:]], input=json.dumps(brief), text=True)
    reply = json.loads(printed)
    return {**reply["writes"], "outcome": reply["outcome"]}


def main() -> None:
    workflow = tomllib.loads(Path("workflow.toml").read_text(encoding="utf-8"))
    builder = StateGraph(State)
    for name in ("research", "implement", "verify"):
        builder.add_node(name, partial(call, workflow["nodes"][name]))
    builder.add_edge(START, "research").add_edge("research", "implement")
    builder.add_conditional_edges("implement", lambda s: "verify" if s["outcome"] == "done" else "research")
    builder.add_conditional_edges("verify", lambda s: END if s["outcome"] == "passed" else "implement")
    with SqliteSaver.from_conn_string("checkpoints.sqlite") as saver:
        config: Any = {"configurable": {"thread_id": "1"}}
        builder.compile(checkpointer=saver).invoke(workflow["state"], config, durability="sync")


if __name__ == "__main__":
    main()
