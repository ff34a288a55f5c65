"""A home that version 1.0.0 (commit 94dd5fc) made, opened by today's course.

It has five of the notebooks, run and saved: the English ones unedited, and the Persian ones with answers or a
note. It also has an edited evaluator, two marked answers, a draft, a hand-in and a run that waits.
"""

import csv
import json
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

from labkit.course import copies, updates
from labkit.course.answers import exercise_in
from labkit.course.cells import source
from labkit.i18n import LANGUAGES
from labkit.study import progress
from labkit.views import Question

ANSWERS = {"warm-up": "# پاسخ من", "resolved-draft": '"PROVISIONAL"', "rule-that-day": "# نیمه‌کاره"}


@pytest.fixture(autouse=True)
def old_home(home):
    shutil.unpack_archive(Path(__file__).with_name("home-of-1.0.0.tar.xz"), home)


def test_the_notebooks(home, labkit):
    edited = {path.read_bytes() for path in home.glob("notebooks/fa/*")}
    status, out, _ = labkit("copy")
    kept = updates.kept_copies()
    assert status == 0 and edited <= {path.read_bytes() for path in home.glob("notebooks/fa/*")}
    assert {(home / copy.file).read_bytes() for copy in kept} <= edited
    current = [copies.copy_of(path) for language in LANGUAGES for path in copies.notebooks(language)]
    assert {*home.glob("notebooks/*/*")} == {*current, *(home / copy.file for copy in kept)}
    cells = {}
    for path in current:
        nbformat.validate(notebook := json.loads(path.read_bytes()))
        cells |= {exercise_in(cell): source(cell) for cell in notebook["cells"] if path.parent.name == "fa"}
    assert {name for copy in kept for name in copy.left} == ANSWERS.keys() - cells.keys()
    assert all(ANSWERS[name] in cells[name] for name in ANSWERS.keys() & cells.keys())
    assert all(name in out for copy in kept for name in (copy.file, *copy.carried, *copy.left))
    assert len(labkit("copy")[1].splitlines()) == 1


def test_the_lab_checks_their_own_evaluator_from_any_python(home, labkit):
    labkit("copy")
    [lab] = home.glob("lab/*/learner")
    command = [sys._base_executable, "-S", "run_checks.py"]
    done = subprocess.run(command, cwd=lab, capture_output=True, encoding="utf-8")
    assert done.returncode == 1 and "2 of 8" in done.stdout and list(lab.glob("*.old*")) == []


def test_the_progress(labkit):
    assert "Due for review: 1" in labkit("review")[1]
    assert "پاسخ اول من" in Question("Q1").top.value
    assert (Question("Q3").box.value, Question("Q3").variant) == ("پیش‌نویس ناتمام", 0)


def test_the_hand_in(home, labkit, tmp_path, monkeypatch):
    (folder := tmp_path / "class").mkdir()
    old, entries = shutil.copy(home / "mine.labkit.json", folder), progress.entries()
    report = tmp_path / "report.csv"
    for exported_again in (False, True):
        if exported_again:
            assert labkit("export", "--name", "دانشجوی آزمایشی", "-o", folder / "new.json")[0] == 0
        assert labkit("report", folder, "-o", report)[0] == 0
        [row] = csv.DictReader(report.read_text(encoding="utf-8-sig").splitlines())
        columns = ("Q1 answer", "Q1 (self-marked)", "Q1 aids", "Review", "Project 08")
        assert [row[name] for name in columns] == ["پاسخ اول من", "got it", "Used: an AI", "Q2", "0 of 5"]
    monkeypatch.setenv("LABKIT_HOME", str(tmp_path / "new machine"))
    assert labkit("restore", old)[0] == 0 and progress.entries() == entries


def test_the_run_still_waits(home, labkit):
    labkit("copy")
    assert labkit("graph", "run", "-C", home / "project-08")[0] == 3
    assert "0912*456789" in (home / "project-08/state.md").read_text(encoding="utf-8")
