from threading import Barrier, Event

import pytest

from labkit import graph
from labkit.graph import Node, Workflow


def fan(fan_in, *subtasks, rules=None):
    names = [node.name for node in subtasks]
    nodes = [
        Node("split", function=lambda c: None),
        *subtasks,
        Node("join", fan_in=fan_in, writes=["report"]),
    ]
    rules = rules or [f"split → {', '.join(names)}", *(f"{name} → join" for name in names)]
    return Workflow(nodes, [*rules, "join → end"])


def writer(name, file, before=lambda context: None, **keys):
    def write(context):
        (context.folder / file).write_text(name)
        before(context)
        return dict.fromkeys(context.node.writes, name)

    return Node(name, edits=True, function=write, **keys)


def files(repo, run):
    return repo.git("ls-tree", "--name-only", run.commit).split()


def test_subtasks_work_at_once_each_in_its_own_worktree(repo):
    together, seen = Barrier(8, timeout=30), []

    def look(context):
        together.wait()
        seen.append(sorted(path.name for path in context.folder.glob("*.part")))

    run = graph.run(repo, fan("all", *(writer(f"s{n}", f"{n}.part", look) for n in range(8))))
    assert sorted(seen) == [[f"{n}.part"] for n in range(8)]
    assert files(repo, run) == [*(f"{n}.part" for n in range(8)), "notes.txt"]
    assert run.steps[0].wrote["subtasks"] == {f"s{n}": "running" for n in range(8)}
    assert set(run.state["subtasks"].values()) == {"done"} and repo.worktrees() == 0


def test_the_widest_fan_out_is_not_queued(repo):
    together = Barrier(64, timeout=30)
    nodes = [Node(f"s{n}", function=lambda c: (together.wait() and None) or None) for n in range(64)]
    assert graph.run(repo, fan("all", *nodes)).status == "done"


def test_the_trace_has_one_order_whichever_subtask_is_quicker(repo):
    b_done = Event()
    workflow = fan("all", writer("a", "a", lambda c: b_done.wait(30)), writer("b", "b"))
    run = graph.run(repo, workflow, on_step=lambda step: step.node == "b" and b_done.set())
    assert [step.node for step in run.steps] == ["split", "a", "b", "join"]
    assert run.steps[1].ended > run.steps[2].ended


def test_subtasks_of_uneven_length_meet_once(repo):
    second = Node(
        "a2", reads=["x"], writes=["y"], function=lambda c: {"y": c.state["x"] + (c.folder / "a").read_text()}
    )
    rules = ["split → a, b", "a → a2", "a2 → join", "b → join"]
    run = graph.run(repo, fan("all", writer("a", "a", writes=["x"]), second, writer("b", "b"), rules=rules))
    assert [(step.node, step.subtask) for step in run.steps[1:]] == [
        ("a", "a"),
        ("a2", "a"),
        ("b", "b"),
        ("join", ""),
    ]
    assert run.state["y"] == "aa" and files(repo, run) == ["a", "b", "notes.txt"]


def test_a_loop_inside_a_subtask_has_the_cap_too(repo):
    looping = Node("a", outcomes=["done", "retry"], function=lambda c: "retry")
    rules = ["split → a, b", "if a retry → a", "if a done → join", "b → join"]
    run = graph.run(repo, fan("all", looping, writer("b", "b"), rules=rules))
    assert [step.node for step in run.steps].count("a") == 10
    assert run.steps[-1].outcome == "failed" and files(repo, run) == ["notes.txt"]


def test_a_conflict_is_an_outcome(repo):
    run = graph.run(repo, fan("all", writer("a", "notes.txt"), writer("b", "notes.txt")))
    assert (run.status, run.steps[-1].outcome) == ("stopped", "conflict")
    assert "`notes.txt`" in run.state["report"] and repo.read("notes.txt") == "first\n"


def test_work_goes_on_after_a_conflict(repo):
    workflow = fan("all", writer("a", "notes.txt"), writer("b", "notes.txt")).with_nodes(
        writer("serial", "c")
    )
    rules = "if join conflict → serial\nif join merged → end\nif join failed → end\nserial → end"
    run = graph.run(repo, workflow.with_rules(rules, remove="join → end"))
    assert run.status == "done" and repo.git("show", f"{run.commit}:notes.txt") == "first"


def test_any_stops_the_losers_and_takes_only_the_winners_work(repo):
    began, stopped = Event(), Event()

    def dawdle(context):
        began.set()
        if context.cancelled.wait(30):
            stopped.set()

    slow, quick = (
        writer("a", "a", dawdle, writes=["x"]),
        writer("b", "b", lambda c: began.wait(30), writes=["x"]),
    )
    run = graph.run(repo, fan("any", slow, quick))
    assert run.state["subtasks"] == {"a": "cancelled", "b": "done"} and stopped.wait(30)
    assert run.state["x"] == "b" and files(repo, run) == ["b", "notes.txt"] and repo.worktrees() == 0


def test_any_takes_the_first_to_end_well_however_many_nodes_it_has(repo):
    quick = [Node(name, function=lambda c: None) for name in ("a", "a2", "a3")]
    rules = ["split → a, b", "a → a2", "a2 → a3", "a3 → join", "b → join"]
    run = graph.run(repo, fan("any", *quick, Node("b", function=lambda c: c.wait(30)), rules=rules))
    assert run.state["subtasks"] == {"a": "done", "b": "cancelled"}


def test_a_subtask_does_not_wait_for_the_others_between_its_nodes(repo):
    second_began = Event()
    nodes = [Node("a", function=lambda c: None), Node("a2", function=lambda c: second_began.set())]
    waits = Node("b", function=lambda c: "done" if second_began.wait(30) else "late")
    rules = ["split → a, b", "a → a2", "a2 → join", "b → join"]
    assert graph.run(repo, fan("all", *nodes, waits, rules=rules)).status == "done"


def test_raising_the_cap_continues_a_subtask(repo):
    calls = []
    looping = Node("a", outcomes=["done", "retry"], function=lambda c: "done" if c.round == 12 else "retry")
    rules = ["split → a, b", "if a retry → a", "if a done → join", "b → join"]
    workflow = fan("all", looping, writer("b", "b", calls.append), rules=rules)
    assert graph.run(repo, workflow).status == "stopped"
    workflow.max_rounds = 12
    run = graph.run(repo, workflow)
    assert (run.status, len(calls), len(run.steps)) == ("done", 1, 15) and graph.runs(repo)[
        0
    ].steps == run.steps


def test_any_leaves_no_worktree_of_a_loser_that_was_still_starting(repo):
    losers = [writer(f"s{n}", "x", lambda c: c.wait(30)) for n in range(12)]
    assert graph.run(repo, fan("any", *losers, Node("z", function=lambda c: c.wait(0.02)))).status == "done"
    assert repo.worktrees() == 0


@pytest.mark.parametrize(("other", "outcome"), [("passed", "merged"), ("failed", "failed")])
def test_under_any_a_crash_does_not_win(repo, other, outcome):
    crashed = Event()
    late = Node("b", role="verify", function=lambda c: crashed.wait(30) and other)
    workflow = fan("any", Node("a", function=lambda c: 1 / 0), late)
    run = graph.run(repo, workflow, on_step=lambda step: step.node == "a" and crashed.set())
    assert run.state["subtasks"] == {"a": "error", "b": other} and run.steps[-1].outcome == outcome


def test_under_all_only_the_broken_subtask_is_retried(repo):
    calls = []
    workflow = fan("all", writer("a", "a", lambda c: 1 / 0), writer("b", "b", calls.append))
    assert graph.run(repo, workflow).note.startswith("node `a`")
    run = graph.run(repo, workflow.with_nodes(writer("a", "a")))
    assert len(calls) == 1 and files(repo, run) == ["a", "b", "notes.txt"]
