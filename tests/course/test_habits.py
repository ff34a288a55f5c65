"""Students solve exercises, copy cells, and run them twice and out of order."""

import random
import re
import subprocess
import sys

import nbformat
import pytest
from nbclient import NotebookClient

from labkit.course.copies import notebooks
from labkit.study import progress
from labkit.study.catalogue import exercise
from labkit.study.own_ledger import EVALUATOR

LEDGER = [path for path in notebooks("en") if "02" <= path.stem[:2] <= "08"]


def outputs(cells, tmp_path):
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in cells])
    NotebookClient(notebook, kernel_name="python3", allow_errors=True).execute(cwd=tmp_path)
    return [
        [out.get("data", {}).get("text/plain") or out.get("ename") or "" for out in cell.outputs]
        for cell in notebook.cells
    ]


def solve(path, tmp_path):
    """Run a notebook with every worked solution filled in, then again out of order. Count its exercises."""
    cells, exercises = [], []
    for cell in nbformat.read(path, 4).cells:
        if cell.cell_type == "code" and (found := re.search(r'^check\(\s*"([\w-]+)"', cell.source, re.M)):
            task = exercise(found[1])
            given = cell.source[: found.start()]
            exercises.append(f"{given}\n{task.solution}\ncheck({task.name!r}, {task.defines or 'answer'})")
            cells += [exercises[-1]] * 2
        elif cell.cell_type == "code":
            cells.append(cell.source)
    again = random.Random(0).sample(cells, len(cells))
    shown = outputs([*cells, *again], tmp_path)
    assert all(
        out[0].startswith("✓ Right")
        for cell, out in zip([*cells, *again], shown, strict=True)
        if cell in exercises
    )
    errors = [out[-1] for out in shown if out and re.fullmatch(r"\w*(Error|BadInput|Refused)", out[-1])]
    # Out of order, a cell may meet a refusal that explains itself. It never meets a crash.
    assert set(errors) <= {"BadInput", "Refused"} and not any(
        set(out) & set(errors) for out in shown[: len(cells)]
    )
    return len(exercises)


@pytest.mark.parametrize("path", [p for p in notebooks("en") if p not in LEDGER], ids=lambda path: path.stem)
def test_solved_copied_and_run_again(path, tmp_path):
    solved = solve(path, tmp_path)
    assert [entry.kind for entry in progress.entries()] == ["exercise"] * solved


def test_the_solved_ledger_notebooks_end_in_a_file_that_passes_the_lab(labkit, home, tmp_path):
    labkit("copy")
    solved = sum(solve(path, tmp_path) for path in LEDGER)
    assert [entry.kind for entry in progress.entries()] == ["exercise"] * solved
    command = [sys.executable, "run_checks.py", "--all"]
    done = subprocess.run(command, cwd=(home / EVALUATOR).parent, capture_output=True, encoding="utf-8")
    assert done.returncode == 0 and "15120 of 15120" in done.stdout, done.stderr
