"""What hand-written graphs work on: the receipt's real tests, and a throwaway repository."""

import re
import subprocess
import sys
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from labkit.graph.git.repository import git
from labkit.paths import COURSE
from labkit.project08.starter import create

_FILE = COURSE / "fixtures" / "project08" / "task" / "receipt" / "test_receipt.py"
TESTS = _FILE.read_text(encoding="utf-8").split('"""')[-1].lstrip()  # its docstring tells what they miss

# Merges and worktrees must behave, and print, the same whatever the user's own git settings are.
_SETTINGS = """
[merge]
    ff = true
    conflictStyle = merge
[branch]
    autoSetupMerge = false
[rerere]
    enabled = false
"""


def write_files(folder: Path, files: Mapping[str, str]) -> None:
    """Write each text under its name, as UTF-8 and with the same line ends on every system."""
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8", newline="\n")


def run_tests(files: Mapping[str, str]) -> str:
    """Run the receipt's tests on these files. Gives the tests that failed, or an empty text if none did."""
    return _run_tests(tuple(sorted(files.items())))


@cache  # the checks ask about the same few drafts many times
def _run_tests(files: tuple[tuple[str, str], ...]) -> str:
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        write_files(Path(folder), {**dict(files), "test_receipt.py": TESTS})
        command = [sys.executable, "-E", "-S", "-B", "-m", "unittest", "test_receipt"]
        done = subprocess.run(
            command, cwd=folder, capture_output=True, text=True, errors="replace", timeout=120
        )
    failed = re.findall(r"^(?:FAIL|ERROR): (\w+)", done.stderr, re.MULTILINE) or ["test_receipt"]
    return f"Failed: {', '.join(failed)}" if done.returncode else ""


def start_repository(folder: Path, files: Mapping[str, str]) -> Path:
    """A repository in `folder`/shop, whose branch `main` has one commit with these files."""
    (repo := folder / "shop").mkdir()
    create(repo)
    with (repo / ".git" / "config").open("a", encoding="utf-8") as config:
        config.write(_SETTINGS)
    write_files(repo, files)
    git(repo, "add", "--all")
    git(repo, "commit", "--allow-empty", "--message", "Start")
    return repo
