"""Input past each stated limit is refused by a process that has little memory and little processor time."""

import subprocess
import sys

import pytest

from labkit import graph

CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (400_000_000, 400_000_000))
resource.setrlimit(resource.RLIMIT_CPU, (10, 10))
from labkit.cli import main
sys.exit(main())
"""
HUGE = 3_000_000_000  # a sparse file, far more than the process could hold


def workflow(nodes, rule):
    return f'version = 1\nrules = ["{rule}"]\n' + "".join(f"[nodes.n{n}]\n" for n in range(nodes))


@pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")
@pytest.mark.parametrize(
    ("file", "content", "command", "limit"),
    [
        ("cases.csv", HUGE, "classify cases.csv", "200 MB"),
        ("cases.json", HUGE, "classify cases.json", "200 MB"),
        ("cases.json", "[" * 500_000, "classify cases.json", "64 levels"),
        ("mine.json", HUGE, "restore mine.json", "5 MB"),
        ("mine.json", '{"a":' * 100 + "1" + "}" * 100, "restore mine.json", "64 levels"),
        ("state.md", HUGE, "graph run", "5 MB"),
        ("workflow.toml", workflow(501, "n0 -> end"), "graph check", "500"),
        (
            "workflow.toml",
            workflow(66, "n0 -> " + ", ".join(f"n{n}" for n in range(1, 66))),
            "graph check",
            "64",
        ),
        ("workflow.toml", "version = 1\na = " + "[" * 100_000, "graph check", "64 levels"),
    ],
    ids=range(9),
)
def test_a_limit(tmp_path, file, content, command, limit):
    with (graph.init(tmp_path / "repo") / file).open("w", encoding="utf-8") as opened:
        opened.truncate(content) if content == HUGE else opened.write(content)
    done = subprocess.run(
        [sys.executable, "-c", CAPPED, *command.split()],
        cwd=tmp_path / "repo",
        capture_output=True,
        encoding="utf-8",
    )
    (tmp_path / "repo" / file).unlink()
    assert done.returncode == 2 and limit in done.stderr and "Traceback" not in done.stderr
