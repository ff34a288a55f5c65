"""What lands on the user's branch is exactly a tree that verify passed."""

import os
import subprocess
import sys
from dataclasses import replace
from itertools import count

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from labkit import graph
from labkit.graph import Node


def no_clash(context):
    """Each side is fine alone."""
    clash = (context.folder / "clash").exists() and (context.folder / "work.txt").exists()
    return graph.Reply("failed" if clash else "passed", dict.fromkeys(context.node.writes, "clash" * clash))


@pytest.fixture
def strict(gated):
    return gated.with_nodes(Node("verify", function=no_clash))


def ending(run, steps=2):
    return [(step.node, step.outcome) for step in run.steps[-steps:]]


def test_a_branch_that_has_not_moved_is_not_verified_twice(repo, strict):
    graph.run(repo, strict)
    repo.git("commit", "--amend", "-m", "Only the words change")
    assert ending(repo.approve(strict)) == [("approval", "approved"), ("merge", "merged")]
    assert "Write notes.txt" not in repo.git("log", "--format=%s")


def test_a_branch_that_moved_lands_the_very_commit_that_was_verified_again(repo, strict):
    graph.run(repo, strict)
    repo.commit("mine.txt", "mine")
    run = repo.approve(strict)
    assert ending(run) == [("verify", "passed"), ("merge", "merged")] and repo.branches() == ["main"]
    assert run.steps[-2].commit == repo.git("rev-parse", "main") and run.steps[-2].recheck
    assert ("verify", "merge") not in [(move.source, move.target) for move in graph.transitions(run)]


def test_a_merged_tree_that_fails_does_not_land(repo, strict):
    graph.run(repo, strict)
    repo.commit("clash", "")
    tip, run = repo.git("rev-parse", "main"), repo.approve(strict)
    assert ending(run) == [("verify", "failed"), ("merge", "conflict")] and run.status == "stopped"
    assert repo.git("rev-parse", "main") == tip and "the work fails `verify`" in run.note
    assert repo.git("show", f"{run.token}:work.txt")


def test_that_failure_is_routed_and_the_maker_mends_the_merged_tree(repo, strict):
    def make(context):
        (context.folder / "work.txt").write_text("work")
        if "clash" in context.state["feedback"]:
            (context.folder / "clash").unlink()

    workflow = strict.with_nodes(
        replace(strict.nodes["make"], function=make), Node("verify", writes=["feedback"], function=no_clash)
    ).with_rules("if merge merged → end\nif merge conflict → make", remove="merge → end")
    graph.run(repo, workflow)
    repo.commit("clash", "")
    repo.commit("mine.txt", "mine")
    assert repo.approve(workflow).request.changed == ["D clash", "A work.txt"]
    assert repo.approve(workflow).status == "done"
    assert repo.git("ls-tree", "--name-only", "main").split() == ["mine.txt", "notes.txt", "work.txt"]


def test_every_verifier_of_a_fan_out_judges_the_merged_tree_even_after_a_stop(repo, gated):
    nodes = [
        Node("a", role="verify", function=lambda c: "passed"),
        Node("b", role="verify", function=no_clash),
    ]
    rules = """make → a, b
    a → join
    b → join
    if join merged → approval
    if join failed → end
    if join conflict → end
    if approval approved → merge
    if approval rejected → end
    merge → end"""
    others = [gated.nodes[name] for name in ("make", "approval", "merge")]
    workflow = graph.Workflow([*others, *nodes, Node("join", fan_in="all")], rules, state=gated.state)
    graph.run(repo, workflow)
    repo.commit("clash", "")

    def stop(step):
        if step.recheck:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        repo.approve(workflow, on_step=stop)
    assert ending(graph.run(repo, workflow), 3) == [("a", "passed"), ("b", "failed"), ("merge", "conflict")]


@pytest.mark.parametrize("rewrite", ["amend", "reset", "orphan"])
def test_what_was_dropped_from_history_does_not_come_back(repo, strict, rewrite):
    repo.commit("customers.csv", "private")
    dropped = repo.git("rev-parse", "HEAD")
    graph.run(repo, strict)
    if rewrite == "reset":
        repo.git("reset", "--hard", "HEAD~")
    else:
        repo.git("rm", "customers.csv")
        repo.git("commit", "--amend", "--allow-empty", "-m", "Nothing private")
    if rewrite == "orphan":
        repo.git("reset", "--hard", repo.git("commit-tree", "HEAD^{tree}", "-m", "Anew"))
    assert ending(repo.approve(strict)) == [("verify", "passed"), ("merge", "merged")]
    assert repo.git("ls-tree", "--name-only", "main").split() == ["notes.txt", "work.txt"]
    assert dropped not in repo.git("rev-list", "--branches")


def test_work_on_a_file_that_was_dropped_is_a_conflict(repo, strict):
    repo.commit("work.txt", "private\n")
    graph.run(repo, strict)
    repo.git("reset", "--hard", "HEAD~")
    assert ending(repo.approve(strict), 1) == [("merge", "conflict")] and not (repo / "work.txt").exists()


def test_a_reset_while_the_merge_is_made_is_noticed(repo, strict):
    repo.commit("customers.csv", "private")
    graph.run(repo, strict)
    undo = f'unset GIT_DIR GIT_INDEX_FILE; cd "{repo.root.as_posix()}"; test -f customers.csv || exit 0'
    repo.hook("pre-merge-commit", f"{undo}; git reset -q --hard HEAD~")
    assert repo.approve(strict).status == "done" and not (repo / "customers.csv").exists()


def test_a_branch_that_never_rests_fails_the_node(repo, gated):
    numbers = count()
    workflow = gated.with_nodes(
        Node("verify", function=lambda c: repo.commit(f"{next(numbers)}", "") or "passed")
    )
    graph.run(repo, workflow)
    assert "keeps moving" in repo.approve(workflow).note and not (repo / "work.txt").exists()


def test_what_a_hook_slips_into_the_merge_does_not_land(repo, strict):
    graph.run(repo, strict)
    repo.hook("post-merge", "echo x > slipped; git add slipped; git -c core.hooksPath=none commit -qm more")
    run = repo.approve(strict)
    assert "A hook changed `slipped`" in run.note and not (repo / "slipped").exists()


def test_the_users_merge_settings_do_not_change_what_lands(repo, strict):
    repo.git("config", "pull.twohead", "ours")
    repo.git("config", "branch.main.mergeOptions", "--squash")
    graph.run(repo, strict)
    repo.commit("mine.txt", "mine")
    assert repo.approve(strict).status == "done" and repo.git("show", "main:work.txt")


@pytest.mark.skipif(os.name == "nt", reason="it needs a limit on the size of files")
def test_a_checkout_that_cannot_be_written_is_left_whole(repo, gated, programs):
    """git's writes fail halfway, as on a full disk: the stand-in git limits the size of what it writes."""

    def make(context):
        (context.folder / "a/b").mkdir(parents=True)
        (context.folder / "a/b/new.txt").write_text("new")
        (context.folder / "gone.txt").unlink()
        (context.folder / "notes.txt").write_text("x" * 200_000)

    repo.commit("gone.txt", "still here")
    workflow = gated.with_nodes(Node("make", edits=True, function=make))
    graph.run(repo, workflow)
    real, full = (programs / "git").resolve(), programs / "full"
    (programs / "git").unlink()
    limit = f'case "$*" in *--ff-only*) test -f "{full}" && trap "" XFSZ && ulimit -f 100;; esac'
    (programs / "git").write_text(f'#!/bin/sh\n{limit}\nexec "{real}" "$@"\n')
    (programs / "git").chmod(0o755)
    full.touch()
    run = repo.approve(workflow)
    assert run.status == "failed" and "notes.txt" in run.note
    assert repo.git("status", "--short") == "" and not (repo / "a").exists()
    assert (repo.read("notes.txt"), repo.read("gone.txt")) == ("first\n", "still here")
    full.unlink()
    assert graph.run(repo, workflow).status == "done" and len(repo.read("notes.txt")) == 200_000


def test_a_closed_pipe_neither_stops_the_run_nor_makes_it_exit_0(repo):
    tests = ["{python}", "-c", "raise SystemExit(1)"]
    repo.commit("workflow.toml", f'rules = ["verify -> end"]\n[nodes.verify]\ntests = {tests}')
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "labkit", "graph", "run"]
    done = subprocess.run(command, cwd=repo, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr, graph.runs(repo)[0].status) == (1, b"", "stopped")


MOVES = st.sampled_from(["stay", "stay", "commit", "clash", "unclash", "reset", "amend", "overlap"])


@settings(max_examples=20, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(moves=st.lists(MOVES, min_size=3, max_size=12))
def test_however_the_branch_moves_only_a_verified_tree_lands(repo, gated, moves):
    """The user moves the branch after steps, and in the middle of verification."""
    first = repo.git("rev-list", "--max-parents=0", "main")
    repo.git("reset", "--hard", first)
    repo.commit("before.txt", "before")
    left, numbers, passed, mine = iter(moves), count(), set(), [repo.git("rev-parse", "main")]

    def move(step=None):
        if (step and step.outcome == "merged") or (kind := next(left, "stay")) == "stay":
            return
        assert repo.git("rev-parse", "main") == mine[-1], "only the merge may move the branch"
        if kind in ("reset", "amend") and mine[-1] != first:
            repo.git("reset", "--hard", "HEAD~")
        if kind == "unclash":
            repo.git("rm", "--ignore-unmatch", "clash")
        if kind != "reset":
            name = {"clash": "clash", "overlap": "work.txt"}.get(kind, f"{next(numbers)}.txt")
            repo.commit(name, f"{kind} {next(numbers)}")
        mine.append(repo.git("rev-parse", "main"))

    def verify(context):
        if (reply := no_clash(context)).outcome == "passed":
            passed.add(repo.git("rev-parse", f"{context.commit}^{{tree}}"))
        move()
        return reply

    workflow = gated.with_nodes(Node("verify", function=verify))
    assert graph.run(repo, workflow, again=True, on_step=move).status == "waiting"
    move()
    run = repo.approve(workflow, on_step=move)
    assert run.status in ("done", "stopped") and repo.git("status", "--short") == ""
    if run.status == "stopped":
        assert repo.git("rev-parse", "main") == mine[-1]
    else:
        assert repo.git("rev-parse", "main^{tree}") in passed
        assert repo.git("diff", "--name-status", mine[-1], "main") == "A\twork.txt"
        assert set(repo.git("rev-list", "main", f"^{mine[-1]}").split()).isdisjoint(mine)
