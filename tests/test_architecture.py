"""Imports run one way, and the heavy libraries load only when they are used."""

import ast
import os
import subprocess
import sys
from collections import Counter

import pytest

from labkit.paths import COURSE

BASE = {"content", "errors", "files", "i18n", "lazy", "paths", "text", "walk"}
MAY_IMPORT = {
    **{name: set() for name in BASE},
    "canon": set(),
    "graph": set(),
    "chain": set(),
    "model": {"canon"},
    "sdk": {"canon"},
    "project08": {"canon", "graph"},
    "study": {"canon", "graph", "chain", "model", "sdk", "project08"},
    "lab": {"canon", "study"},
    "course": {"study"},
    "views": {"canon", "graph", "chain", "model", "project08", "study"},
    "cli": {"canon", "graph", "project08", "study", "views", "course"},
    "__init__": set(),
    "__main__": {"cli"},
}


def imports():
    for path in (COURSE / "labkit").rglob("*.py"):
        part = path.relative_to(COURSE / "labkit").parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from ((part, path.name, alias.name.split(".")) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from ((part, path.name, [*node.module.split("."), alias.name]) for alias in node.names)


def test_imports_run_one_way():
    """`labkit.graph` also offers Project 08's functions by name, and loads them only when asked."""
    ours = [(part, file, name[1]) for part, file, name in imports() if name[0] == "labkit"]
    inner = {(part, other) for part, file, other in ours if (part, file) != ("graph", "__init__.py")}
    assert {(part, other) for part, other in inner if other not in {part, *BASE, *MAY_IMPORT[part]}} == set()


def test_one_name_means_one_class():
    trees = [ast.parse(path.read_bytes()) for path in (COURSE / "labkit").rglob("*.py")]
    classes = Counter(node.name for tree in trees for node in tree.body if isinstance(node, ast.ClassDef))
    assert [name for name, count in classes.items() if count > 1] == []


def test_canon_is_standard_library_and_one_module_has_the_sdk():
    outside = {
        (part, file, name[0])
        for part, file, name in imports()
        if name[0] not in {*sys.stdlib_module_names, "labkit"}
    }
    assert {row[1:] for row in outside if row[0] == "canon"} == {
        ("table.py", "pandas"),
        ("table.py", "numpy"),
    }
    assert {part for part, _, library in outside if library == "agents"} <= {"sdk", "study"}


def test_heavy_libraries_load_only_when_used():
    script = "import sys, labkit.cli, labkit.views, labkit.study, labkit.graph; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"pandas", "matplotlib", "langgraph", "agents", "ipywidgets", "fsrs"}.isdisjoint(loaded)


@pytest.mark.parametrize(("host", "stopped"), [("127.0.0.1", False), ("elsewhere.invalid", True)])
def test_the_offline_guard_of_the_browser_tests_notices(tmp_path, host, stopped):
    """It raises the audit event alone. Nothing is looked up or connected to."""
    env = {
        **os.environ,
        "PYTHONPATH": str(COURSE / "tests/offline"),
        "ATTEMPTS_FILE": str(tmp_path / "attempts"),
    }
    script = f"import sys; sys.audit('socket.getaddrinfo', {host!r}, 443, 0, 0, 0)"
    done = subprocess.run([sys.executable, "-c", script], env=env, capture_output=True)
    assert (bool(done.returncode), (tmp_path / "attempts").exists()) == (stopped, stopped)
