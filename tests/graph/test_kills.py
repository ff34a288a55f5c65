"""Real processes, killed with no chance to clean up."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from labkit import graph

WORKFLOW = """
rules = '''
plan -> a, b
a -> join
b -> join
if join merged -> verify
if join failed -> end
if join conflict -> end
if verify passed -> approval
if verify failed -> end
if approval approved -> merge
if approval rejected -> end
merge -> end
'''
[nodes]
plan = { edits = true, command = ["{python}", "-S", "{repo}/node.py", "plan"] }
a = { edits = true, command = ["{python}", "-S", "{repo}/node.py", "a"] }
b = { edits = true, command = ["{python}", "-S", "{repo}/node.py", "b"] }
join = { fan_in = "all" }
verify = { tests = ["{python}", "-S", "{repo}/node.py", "verify"] }
approval = { kind = "human" }
merge = {}
"""
NODE = """
import os, sys, time
name, repo = sys.argv[1], sys.path[0]
open(f"{repo}/calls", "a").write(name + " ")
if name != "verify":
    open(f"{name}.out", "a").write("once")
if os.path.exists(f"{repo}/hang-{name}"):
    os.rename(f"{repo}/hang-{name}", f"{repo}/hung")
    print(os.getpid(), file=open(f"{repo}/pid", "w"), flush=True)
    time.sleep(60)
"""
DRIVER = """
import sys, psutil
from labkit import graph
from labkit.graph.engine.journal import Journal

moment, node = sys.argv[1:]
add_steps = Journal.add_steps

def add_or_die(journal, token, steps):
    if moment == "before" and node in [step.node for step in steps]:
        psutil.Process().kill()
    add_steps(journal, token, steps)
    if moment == "after" and node in [step.node for step in steps]:
        psutil.Process().kill()

Journal.add_steps = add_or_die
graph.run(".")
graph.decide(".", "approved", actor="student")
graph.run(".")
"""
NODES = ["plan", "a", "b", "join", "verify", "approval", "merge"]


@pytest.fixture
def project(repo):
    repo.write("workflow.toml", WORKFLOW)
    repo.write("node.py", NODE)
    return repo


def until(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def hanging(project, node, **options):
    project.write(f"hang-{node}", "")
    runner = project.start("run", **options)
    return runner, psutil.Process(
        int(until(lambda: (project / "pid").exists() and project.read("pid").strip()))
    )


def ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def assert_resumes(project):
    finished = [step.node for step in graph.runs(project)[0].steps]
    run = graph.run(project)
    if run.status == "waiting":
        graph.decide(project, "approved", actor="student")
        run = graph.run(project)
    assert (run.status, [step.node for step in run.steps]) == ("done", NODES), run.note
    assert [project.read(f"{name}.out") for name in ("plan", "a", "b")] == ["once"] * 3
    calls = project.read("calls").split()
    assert [name for name in finished if calls.count(name) > 1] == []
    assert project.git("log", "--format=%s").count("Merge the workflow") == 1
    assert project.worktrees() == 0 and project.branches() == ["main"] and len(graph.runs(project)) == 1


@pytest.mark.parametrize("moment", ["before", "after"])
@pytest.mark.parametrize("node", NODES)
def test_a_kill_on_either_side_of_each_steps_record(project, node, moment):
    killed = subprocess.run([sys.executable, "-c", DRIVER, moment, node], cwd=project)
    assert killed.returncode == (15 if os.name == "nt" else -9)
    assert (node in [step.node for step in graph.runs(project)[0].steps]) == (moment == "after")
    assert_resumes(project)


@pytest.mark.parametrize(("node", "recorded"), [("plan", 0), ("b", 2), ("verify", 4)])
def test_a_kill_in_the_middle_of_a_node_leaves_no_orphan(project, node, recorded):
    runner, orphan = hanging(project, node)
    until(lambda: len(graph.runs(project)[0].steps) == recorded)
    runner.kill()
    runner.communicate()
    assert project.worktrees() and not ended(orphan)
    assert_resumes(project)
    assert until(lambda: ended(orphan))


@pytest.mark.skipif(os.name == "nt", reason="it sends POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
def test_a_signal_from_the_terminal_ends_the_program_and_stores_nothing(project, name):
    """The tests would answer the signal with exit 0, if it reached them."""
    trap = f"import signal; signal.signal(signal.{name}, lambda *_: os._exit(0))\nif os.path.exists"
    project.write("node.py", NODE.replace("if os.path.exists", trap))
    runner, tests = hanging(project, "verify", start_new_session=True)
    assert os.getpgid(tests.pid) != runner.pid
    os.killpg(runner.pid, getattr(signal, name))
    runner.communicate()
    assert runner.returncode == 1 and until(lambda: ended(tests)) and project.worktrees() == 0
    assert graph.runs(project)[0].steps[-1].node == "join"
    assert_resumes(project)


def test_of_two_runs_at_once_one_is_refused(project, labkit):
    runner, node = hanging(project, "plan")
    try:
        status, _, err = labkit("graph", "run", "-C", project)
        assert status == 1 and "Another run is at work" in err
        assert not ended(node) and project.read("calls") == "plan "
        assert "running" in labkit("graph", "status", "-C", project)[1]
    finally:
        node.kill()
        runner.communicate()
