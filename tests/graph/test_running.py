import _thread
import os
import sys
import time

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
        ({"command": script("import sys; sys.stdout.buffer.write(b'\\xff hello')")}, "cannot be understood"),
        ({"command": script("print([1])")}, "cannot be understood"),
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
    mended = graph.run(repo, broken.with_nodes(Node("job", function=lambda c: None)))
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


def test_lost_checkpoints_are_replayed_from_the_journal(repo, gated):
    before = graph.run(repo, gated)
    (repo / ".git/labkit/checkpoints.sqlite").unlink()
    after = graph.run(repo, gated)
    assert (after.steps, after.request) == (before.steps, before.request)


def test_tracing_stays_off_whatever_the_environment_says(repo, monkeypatch):
    from langchain_core.tracers import langchain
    from langsmith import utils

    def no_tracer(*args, **kwargs):
        made.append(args)
        raise RuntimeError("a tracer was made")

    made = []
    monkeypatch.setattr(langchain.LangChainTracer, "__init__", no_tracer)
    monkeypatch.setenv("LANGSMITH_TRACING", "true")
    monkeypatch.setenv("LANGCHAIN_TRACING", "true")
    utils.get_env_var.cache_clear()
    try:
        assert utils.tracing_is_enabled()
        assert graph.run(repo, single(function=lambda c: None)).status == "done"
    finally:
        utils.get_env_var.cache_clear()
    assert made == [] and os.environ["LANGCHAIN_TRACING"] == "true"


def test_the_longest_workflow_runs(repo):
    nodes = [Node(f"n{n}", function=lambda c: None) for n in range(500)]
    run = graph.run(repo, Workflow(nodes, [*(f"n{n} → n{n + 1}" for n in range(499)), "n499 → end"]))
    assert (run.status, len(run.steps)) == ("done", 500)
