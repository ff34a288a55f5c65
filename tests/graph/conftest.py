import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import gettempdir

import pytest

from labkit import graph

GIT = shutil.which("git")


@pytest.fixture(autouse=True)
def programs(tmp_path, monkeypatch):
    """The only folder on PATH. It holds git, so no real agent program can be found. git has no identity."""
    folder = tmp_path / "bin"
    folder.mkdir()
    monkeypatch.setenv("PATH", str(folder))
    if GIT and os.name == "nt":
        monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{Path(GIT).parent}")
    elif GIT:
        (folder / "git").symlink_to(GIT)
    assert not shutil.which("claude") and not shutil.which("codex")
    for name in [name for name in os.environ if name.startswith("GIT_") or name == "EMAIL"]:
        monkeypatch.delenv(name)
    (tmp_path / "gitconfig").write_text("[user]\nuseConfigOnly = true\n[branch]\nautoSetupMerge = always\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    (temporary := tmp_path / "temporary").mkdir()  # where the worktrees go
    monkeypatch.setenv("TMPDIR", str(temporary))
    monkeypatch.setattr("tempfile.tempdir", str(temporary))
    return folder


class Repo(os.PathLike):
    def __init__(self, root):
        self.root = root

    @classmethod
    def made(cls, root):
        root.mkdir()
        own = cls(root)
        own.git("init", "-b", "main")
        own.git("config", "user.name", "Student")
        own.git("config", "user.email", "student@example.org")
        own.commit("notes.txt", "first\n")
        return own

    def __fspath__(self):
        return str(self.root)

    __str__ = __fspath__

    def __truediv__(self, name):
        return self.root / name

    def git(self, *args):
        done = subprocess.run(["git", *args], cwd=self.root, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def read(self, name):
        return (self.root / name).read_text(encoding="utf-8")

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text, encoding="utf-8")

    def commit(self, name, text):
        self.write(name, text)
        self.git("add", name)
        self.git("commit", "-m", f"Write {name}")

    def answer(self, decision, reason=""):
        """Type into state.md's form."""
        top, form = self.read("state.md").split("\ndecision:", 1)
        rest = form.split("\n", 3)[3]
        self.write("state.md", f"{top}\ndecision: {decision}\nactor: student\nreason: {reason}\n{rest}")

    def approve(self, workflow, **options):
        graph.decide(self, "approved", actor="student")
        return graph.run(self, workflow, **options)

    def hook(self, name, body, folder=".git/hooks"):
        path = self.root / folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(f"#!/bin/sh\n{body}\n".encode())
        path.chmod(0o755)
        return path

    def start(self, *args, **options):
        """`labkit graph ...` in a process of its own."""
        command = [sys.executable, "-m", "labkit", "graph", *args]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        return subprocess.Popen(command, cwd=self.root, encoding="utf-8", **pipes, **options)

    def worktrees(self):
        return (
            len(self.git("worktree", "list").splitlines())
            - 1
            + len(list(Path(gettempdir()).glob("labkit-*")))
        )

    def branches(self):
        return self.git("branch", "--format=%(refname:short)").split()


@pytest.fixture
def repo(tmp_path):
    """A student's own repository."""
    return Repo.made(tmp_path / "مخزن من")


@pytest.fixture
def starter(tmp_path):
    return Repo(graph.init(tmp_path / "پروژه 08"))


@pytest.fixture
def gated():
    """make → verify → approval → merge. Each turn of `make` adds a line to work.txt."""

    def make(context):
        with (context.folder / "work.txt").open("a", encoding="utf-8") as file:
            file.write(f"feedback: {context.state['feedback']}\n")

    return graph.Workflow(
        [
            graph.Node("make", "agent", reads=["feedback"], edits=True, function=make),
            graph.Node("verify", function=lambda context: "passed"),
            graph.Node("approval", "human", writes=["feedback"], timeout=3600),
            graph.Node("merge"),
        ],
        """make → verify
        if verify passed → approval
        if verify failed → make
        if approval approved → merge
        if approval rejected → make
        merge → end""",
        state={"feedback": ""},
    )
