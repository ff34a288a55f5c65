import shutil

import pytest

from labkit import graph
from labkit.errors import BadInput


def test_nothing_of_the_students_is_lost(repo, tmp_path):
    repo.git("branch", "labkit")
    repo.git("branch", "labkit-mine")
    repo.git("worktree", "add", "--detach", tmp_path / "theirs")
    repo.git("worktree", "add", "--detach", tmp_path / "unplugged")
    shutil.rmtree(tmp_path / "unplugged")
    repo.write("notes.txt", "edited")
    repo.write("staged.txt", "staged")
    repo.git("add", "staged.txt")
    repo.write("loose.txt", "loose")
    repo.hook("commit-msg", 'echo "Seen-by: hook" >> "$1"')

    graph.init(repo)
    assert repo.git("branch", "--show-current") == "main"
    graph.switch(repo, "p08-parallel")
    before = repo.git("status", "--short")
    assert graph.run(repo).status == "done"

    assert repo.git("status", "--short") == before and "A  staged.txt" in before
    assert [repo.read(f"{name}.txt") for name in ("notes", "staged", "loose")] == [
        "edited",
        "staged",
        "loose",
    ]
    assert (
        set(repo.branches()) == {"main", "labkit", "labkit-mine", *graph.BRANCHES} and repo.worktrees() == 2
    )
    last = repo.git("log", "-1", "--format=%an: %B", "--", "receipt/phone.py")
    assert last == "Student: phone, round 1\nSeen-by: hook"


def test_a_hook_that_refuses_is_respected_and_quoted(repo, gated):
    refusing = repo.hook("pre-commit", "echo not on Fridays; exit 1")
    run = graph.run(repo, gated)
    assert run.status == "failed" and "node `make`: `git commit` failed:\nnot on Fridays" in run.note
    refusing.unlink()
    assert graph.run(repo, gated).status == "waiting"


def test_work_that_a_hook_refuses_is_kept_on_a_branch(repo, gated):
    repo.hook("pre-commit", "exit 1")
    note = graph.run(repo, gated).note
    [kept] = set(repo.branches()) - {"main"}
    assert kept in note and repo.git("show", f"{kept}:work.txt") == "feedback:"


@pytest.mark.parametrize("status", [0, 1])
def test_a_hook_that_mends_files_has_its_way_and_costs_no_work(repo, gated, status):
    repo.hook(
        "pre-commit",
        f'read line < work.txt; test "$line" = neat && exit 0; echo neat > work.txt; exit {status}',
    )
    run = graph.run(repo, gated)
    assert [step.node for step in run.steps] == ["make", "verify"]
    assert repo.git("show", f"{run.commit}:work.txt") == "neat"


@pytest.mark.parametrize("name", ["pre-commit", "commit-msg", "pre-merge-commit"])
def test_hooks_behind_a_relative_and_ignored_path_apply(repo, gated, name):
    repo.commit(".gitignore", ".husky/_\n")
    repo.git("config", "core.hooksPath", ".husky/_")
    repo.hook(name, "echo no thanks; exit 1", ".husky/_")
    run = graph.run(repo / ".husky", gated)
    run = repo.approve(gated) if run.request else run
    assert run.status == "failed" and "no thanks" in run.note and not (repo / "work.txt").exists()


def test_project_08_is_not_mentioned_where_nobody_does_it(repo, gated, starter, labkit):
    repo.write("drawn.txt", "a file of my own")
    graph.run(repo, gated)
    status, out, _ = labkit("graph", "status", "-C", repo)
    assert status == 0 and "waiting" in out and "[ ]" not in out
    assert "[ ]" in labkit("graph", "status", "-C", starter)[1]


@pytest.mark.parametrize("ignored", [False, True])
def test_the_merge_never_overwrites_an_uncommitted_file(repo, gated, ignored):
    repo.git("config", "merge.autoStash", "true")
    graph.run(repo, gated)
    repo.write("work.txt", "mine")
    repo.write(".gitignore", "work.txt" * ignored)
    run = repo.approve(gated)
    assert run.status == "failed" and "work.txt" in run.note and repo.read("work.txt") == "mine"
    (repo / "work.txt").unlink()
    assert graph.run(repo, gated).status == "done"


@pytest.mark.parametrize(("file", "outcome"), [("other.txt", "merged"), ("work.txt", "conflict")])
def test_the_branch_may_move_while_the_run_waits(repo, gated, file, outcome):
    graph.run(repo, gated)
    repo.commit(file, "mine")
    run = repo.approve(gated)
    assert (
        run.steps[-1].outcome == outcome and repo.read(file) == "mine" and repo.git("status", "--short") == ""
    )
    assert (run.token in repo.branches()) == (outcome == "conflict")


def test_the_merge_goes_into_no_other_branch(repo, gated):
    graph.run(repo, gated)
    graph.decide(repo, "approved", actor="student")
    run = graph.run(repo, gated, on_step=lambda step: repo.git("switch", "-c", "elsewhere"))
    assert "has left `main`" in run.note and not (repo / "work.txt").exists()


def test_a_waiting_run_survives_garbage_collection(repo, gated):
    request = graph.run(repo, gated).request
    repo.git("branch", "-D", request.branch)
    repo.git("gc", "--prune=now")
    assert repo.approve(gated).status == "done"


def test_the_starter_ignores_the_users_git_settings(tmp_path, monkeypatch):
    hooks = tmp_path / "hooks"
    hooks.mkdir()
    (hooks / "pre-commit").write_bytes(b"#!/bin/sh\nexit 1\n")
    (hooks / "pre-commit").chmod(0o755)
    (tmp_path / "ignore").write_text("*.py\n")
    with (tmp_path / "gitconfig").open("a") as config:
        config.write(
            "[commit]\ngpgsign = true\n[merge]\nff = only\nverifySignatures = true\n[core]\nautocrlf = true\n"
        )
        config.write(f"hooksPath = {hooks.as_posix()}\nexcludesFile = {tmp_path.as_posix()}/ignore\n")
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "elsewhere"))
    assert graph.run(graph.init(tmp_path / "new")).status == "done"


def test_init_again_changes_nothing(starter):
    starter.write("retrospective.md", "mine")
    before = starter.git("show-ref", "--heads")
    graph.init(starter)
    assert starter.git("show-ref", "--heads") == before and starter.read("retrospective.md") == "mine"


def test_init_fills_branches_that_the_student_made(repo):
    repo.git("branch", "p08-human-in-the-loop")
    repo.git("switch", "-c", "p08-parallel")
    repo.commit("mine.txt", "mine")
    graph.init(repo)
    assert graph.load(repo).name == "parallel" and repo.read("mine.txt") == "mine"
    assert "mine.txt" not in repo.git("ls-tree", "p08-human-in-the-loop")
    assert "approval" in repo.git("show", "p08-human-in-the-loop:workflow.toml")


def test_init_refuses_to_cover_a_students_file(repo):
    repo.commit("loop.toml", "mine")
    with pytest.raises(BadInput, match=r"`loop\.toml`: The starter task needs this name"):
        graph.init(repo)
    assert repo.branches() == ["main"] and repo.worktrees() == 0


def test_git_missing_no_repository_and_no_branch_are_explained(repo, gated, tmp_path, labkit, monkeypatch):
    repo.git("switch", "--detach")
    with pytest.raises(BadInput, match="needs a branch"):
        graph.run(repo, gated)
    status, _, err = labkit("graph", "run", "-C", tmp_path)
    assert status == 2 and "labkit graph init DIR" in err
    monkeypatch.setenv("PATH", str(tmp_path / "nothing"))
    status, _, err = labkit("graph", "init", tmp_path / "new")
    assert status == 2 and "git is not installed" in err
