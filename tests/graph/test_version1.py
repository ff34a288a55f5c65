"""A run that the first release left waiting, with an approval typed. version1/ holds its files."""

import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import pytest

from labkit import graph

STORED = Path(__file__).with_name("version1")


@pytest.fixture
def waiting(repo):
    repo.git("fetch", "--force", "--update-head-ok", STORED / "repository.bundle", "refs/*:refs/*")
    repo.git("reset", "--hard")
    shutil.copy(STORED / "state.md", repo)
    (repo / ".git/labkit").mkdir()
    with closing(sqlite3.connect(repo / ".git/labkit/runs.sqlite")) as journal:
        journal.executescript((STORED / "runs.sql").read_text(encoding="utf-8"))
    return repo


def resume(repo):
    return graph.run(repo, clock=lambda: datetime(2026, 12, 2, tzinfo=UTC))


def test_it_resumes_and_repeats_no_step(waiting):
    [before] = graph.runs(waiting)
    run = resume(waiting)
    assert (before.status, run.status, waiting.read("work.txt")) == ("waiting", "done", "++")
    assert run.steps[:-2] == before.steps and [step.node for step in run.steps[-2:]] == ["approval", "merge"]
    assert [(made.outcome, made.reason) for made in run.decisions] == [
        ("rejected", "Once more."),
        ("approved", ""),
    ]
    assert waiting.branches() == ["main"] and "kept here" not in waiting.read("state.md")


def test_its_merged_tree_is_verified_by_the_subtask_that_won(waiting):
    waiting.commit("poison", "")
    run = resume(waiting)
    assert [(step.node, step.outcome) for step in run.steps[-2:]] == [
        ("check", "failed"),
        ("merge", "conflict"),
    ]
    assert not (waiting / "work.txt").exists()
