import _thread
import os
import sys
import time
from itertools import count

import psutil
import pytest

from labkit import graph
from labkit.errors import BadInput
from labkit.graph import Node, Reply, Workflow


def single(**keys):
    return Workflow([Node("job", **keys)], "job → end", state={"task": "t", "secret": "s"})


def script(code):
    return ["{python}", "-S", "-c", code]


def gone(pid):
    for _ in range(200):
        try:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.05)
    return False


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"function": lambda c: 1 / 0}, "It crashed in `<lambda>`: `ZeroDivisionError"),
        ({"function": lambda c: sys.exit(0)}, "SystemExit"),
        ({"function": lambda c: c.wait(60), "timeout": 0.05}, "did not finish in 0.05 seconds"),
        ({"function": lambda c: c.state["secret"]}, "It read `secret`"),
        ({"function": lambda c: c.state.get("secret")}, "It read `secret`"),
        ({"function": lambda c: {"task": "mine"}}, "It wrote `task`"),
        ({"function": lambda c: {"x": object()}, "writes": ["x"]}, "only what JSON can"),
        ({"function": lambda c: "fine"}, "`fine` is not one of `done`"),
        ({"function": lambda c: 7}, "cannot be understood"),
        ({"function": lambda c: Reply(tokens=-1)}, "cannot be understood"),
        ({"function": lambda c: (c.folder / "new.txt").touch()}, "`edits = true`"),
        ({"function": "nowhere.py:job"}, "`nowhere.py:job` was not found"),
        ({"command": script("print('It is all wrong.')"), "role": "verify"}, "cannot be understood"),
        ({"command": script("""print('{"outcome": failed}')""")}, "cannot be understood"),
        ({"command": script("""print('{"outcome": "done", "wrote": {}}')""")}, "cannot be understood"),
        ({"command": script("print('{}'); raise SystemExit('boom')")}, "status 1.\nboom"),
        ({"command": script("import time; print('x' * 21_000_000); time.sleep(60)")}, "limit of 20 MB"),
        ({"command": ["no-such-program"]}, "`no-such-program` was not found"),
    ],
)
def test_a_broken_node_fails_by_name_and_can_be_retried(repo, keys, message):
    calls = []
    first = Node("first", function=calls.append)
    broken = Workflow([first, Node("job", **keys)], "first → job\njob → end", state={"secret": "s"})
    failed = graph.run(repo, broken)
    assert failed.status == "failed" and failed.note.startswith("node `job`") and message in failed.note
    assert repo.worktrees() == 0 and "node `job`" in repo.read("state.md")
    mended = graph.run(
        repo, broken.with_nodes(Node("job", role=keys.get("role", ""), function=lambda c: c.node.outcomes[0]))
    )
    assert (mended.status, len(calls), len(graph.runs(repo))) == ("done", 1, 1)


def test_a_hanging_program_is_killed_with_its_children(repo, tmp_path):
    child = "import subprocess as s, sys; p = s.Popen([sys.executable, '-c', 'import time; time.sleep(60)'])"
    code = f"{child}; open({str(tmp_path / 'pid')!r}, 'w').write(str(p.pid)); p.wait()"
    assert "did not finish" in graph.run(repo, single(command=script(code), timeout=1.5)).note
    assert gone(int((tmp_path / "pid").read_text()))


def test_a_command_gets_only_its_inputs_and_its_arguments_stay_text(repo):
    code = "import json, sys; seen = [json.load(sys.stdin), sys.argv[1]];"
    code += "print(json.dumps({'writes': {'seen': seen}, 'tokens': 5}))"
    run = graph.run(repo, single(command=[*script(code), "$(x); *"], reads=["task"], writes=["seen"]))
    brief, argument = run.state["seen"]
    assert (brief["state"], argument, run.steps[0].tokens) == ({"task": "t"}, "$(x); *", 5)
    assert "round" not in brief


def test_a_function_can_come_from_a_file_and_cannot_change_the_state_in_place(repo):
    repo.write("jobs.py", "def job(context):\n    context.state['Items'].append(2)\n    return {'N': 2}\n")
    node = Node("job", function="jobs.py:job", reads=["Items"], writes=["N"])
    assert graph.run(repo, Workflow([node], "job → end", state={"Items": [1]})).state == {
        "items": [1],
        "n": 2,
    }


@pytest.mark.parametrize(("body", "outcome"), [("pass", "passed"), ("1 / 0", "failed"), (None, "failed")])
def test_a_tests_node_goes_by_the_exit_status_but_no_tests_is_no_pass(repo, body, outcome):
    if body:
        repo.commit("test_it.py", f"import unittest\nclass T(unittest.TestCase):\n def test(self): {body}\n")
    run = graph.run(repo, single(tests=["{python}", "-m", "unittest"], writes=["report"]))
    assert run.steps[0].outcome == outcome and "Ran " in run.state["report"]


def test_a_verifier_sees_exactly_the_commit(repo):
    repo.commit(".gitignore", "ignored\n")

    def make(context):
        (context.folder / "ignored").touch()

    def verify(context):
        clean = not any((context.folder / name).exists() for name in ("ignored", "cache"))
        (context.folder / "cache").touch()
        return "passed" if clean else "failed"

    nodes = [
        Node("make", edits=True, function=make),
        *(Node(n, role="verify", function=verify) for n in "ab"),
    ]
    run = graph.run(repo, Workflow(nodes, "make → a\na → b\nb → end"))
    assert [step.outcome for step in run.steps] == ["done", "passed", "passed"]


def test_the_cap_on_rounds_stops_a_loop_and_keeps_its_work(repo, gated):
    run = graph.run(repo, gated.with_nodes(Node("verify", function=lambda c: "failed")))
    assert (run.status, run.steps[-1].round) == ("stopped", 10) and "cap of 10 rounds" in run.note
    assert repo.git("show", f"{run.token}:work.txt").count("feedback") == 10
    assert not (repo / "work.txt").exists()


def test_a_finished_run_is_repeated_only_on_request_or_after_a_change(repo):
    calls = []
    workflow = single(function=calls.append)
    assert graph.run(repo, workflow).steps == graph.run(repo, workflow).steps == graph.runs(repo)[0].steps
    assert len(calls) == 1
    graph.run(repo, workflow, again=True)
    graph.run(repo, single(function=calls.append, reads=["task"]))
    assert len(calls) == len(graph.runs(repo)) == 3


def test_rules_cannot_change_under_an_unfinished_run(repo, gated):
    graph.run(repo, gated)
    other = gated.with_rules("if approval rejected → end", remove="if approval rejected → make")
    with pytest.raises(BadInput, match="--again"):
        graph.run(repo, other)
    graph.run(repo, other, again=True)
    assert [run.status for run in graph.runs(repo)] == ["stopped", "waiting"]


def test_an_unsound_workflow_does_not_start(repo, gated):
    with pytest.raises(BadInput, match="skips_approval"):
        graph.run(repo, gated.with_rules("if verify passed → merge", remove="if verify passed → approval"))
    with pytest.raises(BadInput, match="node `verify`: Nothing does its work"):
        graph.run(repo, gated.with_nodes(Node("verify")))
    assert graph.runs(repo) == []


def test_stop_cancels_the_nodes_and_the_run_resumes(repo):
    ended = []

    def job(context):
        if not ended:
            assert context.folder.exists()
            _thread.interrupt_main()
            ended.append(context.cancelled.wait(30))

    with pytest.raises(KeyboardInterrupt):
        graph.run(repo, single(function=job))
    assert repo.worktrees() == 0 and graph.runs(repo)[0].steps == []
    assert graph.run(repo, single(function=job)).status == "done" and ended == [True]


@pytest.mark.parametrize("printed", ["reformatted 1 file", "[1]", '{"files": 1}', "\\xff"])
def test_an_ordinary_program_is_a_node_and_what_it_prints_is_its_message(repo, printed):
    code = f"import sys; sys.stdout.buffer.write(b'{printed}'); open('neat.txt', 'w')"
    run = graph.run(repo, single(command=script(code), edits=True, writes=["said"]))
    assert (run.status, run.state["said"]) == ("done", printed.replace("\\xff", "\ufffd"))
    assert "neat.txt" in repo.git("ls-tree", run.commit)


def test_a_reply_is_found_among_other_lines(repo):
    code = """print('loading {'); print('{"outcome": "later", "writes": {"n": 1}}'); print('bye {}')"""
    run = graph.run(repo, single(command=script(code), outcomes=["done", "later"], writes=["n"]))
    assert (run.steps[0].outcome, run.state["n"]) == ("later", 1)


def test_an_ordinary_programs_failure_is_routed(repo):
    lint = Node(
        "lint", command=script("raise SystemExit('line 3')"), outcomes=["done", "failed"], writes=["said"]
    )
    mend = Node("mend", reads=["said"], writes=["seen"], function=lambda c: {"seen": c.state["said"]})
    run = graph.run(repo, Workflow([lint, mend], "if lint done → end\nif lint failed → mend\nmend → end"))
    assert run.state["seen"] == "line 3"


def test_raising_the_cap_continues_the_run(repo, gated):
    verify = Node("verify", function=lambda c: "passed" if c.round == 4 else "failed")
    workflow = gated.with_nodes(verify)
    for workflow.max_rounds, status, rounds in [(2, "stopped", 2), (3, "stopped", 3), (9, "waiting", 4)]:
        run = graph.run(repo, workflow)
        assert (run.status, len(run.steps), len(graph.runs(repo))) == (status, 2 * rounds, 1)
    assert repo.approve(workflow).status == "done" and repo.read("work.txt").count("feedback") == 4
    assert repo.branches() == ["main"]


def test_a_program_that_hangs_is_killed_though_the_clock_is_set(repo, tmp_path, monkeypatch):
    moments = count()
    monkeypatch.setattr(psutil.Process, "create_time", lambda process: next(moments))
    code = f"import os, time; print(os.getpid(), file=open({str(tmp_path / 'pid')!r}, 'w'), flush=True)"
    assert (
        "did not finish" in graph.run(repo, single(command=script(f"{code}; time.sleep(60)"), timeout=2)).note
    )
    assert gone(int((tmp_path / "pid").read_text()))


@pytest.mark.skipif(os.name == "nt", reason="it sends POSIX signals")
@pytest.mark.parametrize(("signal", "stored"), [(2, []), (9, []), (15, []), (6, ["failed"])])
def test_tests_that_something_else_ends_are_no_result_but_a_crash_is_one(repo, signal, stored):
    run = graph.run(repo, single(tests=script(f"import os; os.kill(os.getpid(), {signal})")))
    assert [step.outcome for step in run.steps] == stored and ("interrupted" in run.note) != bool(stored)


def test_the_longest_workflow_runs(repo):
    nodes = [Node(f"n{n}", function=lambda c: None) for n in range(500)]
    run = graph.run(repo, Workflow(nodes, [*(f"n{n} → n{n + 1}" for n in range(499)), "n499 → end"]))
    assert (run.status, len(run.steps)) == ("done", 500)
