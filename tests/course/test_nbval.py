"""`labkit verify` can fail, and leaves a student's work alone."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from labkit.paths import COURSE
from labkit.study import assessment, progress


@pytest.fixture
def course(tmp_path):
    """A copy of the course with two notebooks."""
    for folder in ("labkit", "fixtures", "assessment", "notebooks/source"):
        shutil.copytree(COURSE / folder, tmp_path / folder)
    for file in ("conftest.py", "pytest.ini", "en/00-start-here.ipynb", "fa/06-baseline-and-shortcuts.ipynb"):
        (tmp_path / "notebooks" / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(COURSE / "notebooks" / file, tmp_path / "notebooks" / file)
    return tmp_path


def run(course, *command, cwd=".", **env):
    env = {**os.environ, "PYTHONPATH": str(course), **env}
    return subprocess.run(
        [sys.executable, "-m", *command], cwd=course / cwd, env=env, capture_output=True, encoding="utf-8"
    )


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [
        ("labkit/canon/rules.py", "case.conflict == Conflict.OPEN", "case.conflict != Conflict.NONE"),
        (
            "fixtures/cases.json",
            '"POLICY_DRAFT",\n      "authority_level"',
            '"USER",\n      "authority_level"',
        ),
    ],
)
def test_a_changed_rule_or_fixture_fails(course, file, old, new):
    text = (course / file).read_text(encoding="utf-8")
    assert old in text
    (course / file).write_text(text.replace(old, new), encoding="utf-8")
    done = run(course, "labkit", "verify")
    assert done.returncode == 1 and "Cell outputs differ" in done.stdout


@pytest.mark.parametrize(
    ("command", "cwd"), [(("labkit", "verify"), "."), (("pytest", "--nbval", "."), "notebooks/fa")]
)
def test_it_passes_whatever_the_students_progress_and_locale(course, home, command, cwd):
    assessment.mark(assessment.commit("Q1", 0, "mine", [], progress.now()), [], False, progress.now())
    before = progress.path().read_bytes()
    utf8 = "0" if sys.prefix.isascii() else "1"  # or Python could not name its own folder
    done = run(course, *command, cwd=cwd, LC_ALL="C", PYTHONUTF8=utf8, LABKIT_LANG="fa")
    assert done.returncode == 0 and re.search(r"\d+ passed", done.stdout), done.stdout
    assert list(home.iterdir()) == [progress.path()] and progress.path().read_bytes() == before
