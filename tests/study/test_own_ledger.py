"""From a notebook's cells to the student's own file, across notebooks and sittings."""

import shutil
import subprocess
import sys

import pytest

from labkit.paths import COURSE
from labkit.study import pieces
from labkit.study.catalogue import exercise
from labkit.study.own_ledger import EVALUATOR, write_ledger

SCOPE = "def is_lasting(row):\n    return {}  # mine\n"
LASTING = 'row["scope"] in SHARED and durable(row)'
HELPERS = """
from operator import eq
SHARED = ["ORGANIZATION", "WORKSPACE", "HANDOFF"]
unused = 1
def durable(row):
    return eq(row["lifetime"], "DURABLE")
"""


class Notebook(dict):
    """A kernel's names, with the cells that it has run."""

    def __init__(self, number):
        self["_ih"] = []
        self.run("from labkit.study import check\nfrom labkit.study.own_ledger import bring_ledger")
        self.run(f"brought = bring_ledger(before={number!r})")

    def run(self, cell):
        self["_ih"].append(cell)
        exec(cell, self)

    def answer(self, name, source, called=None):
        self.run(f"{source}\nresult = check({name!r}, {called or exercise(name).defines})")
        return self["result"]


def python(home, *arguments):
    """Run in the lab's folder. `-S` hides labkit, unless `run_checks.py` finds it."""
    done = subprocess.run(
        [sys.executable, *arguments], cwd=(home / EVALUATOR).parent, capture_output=True, encoding="utf-8"
    )
    return done.returncode, done.stdout + done.stderr


@pytest.fixture
def lab(home):
    shutil.copytree(COURSE / "lab", home / "lab")
    return home / EVALUATOR


def solve_all(but=()):
    for task in pieces.all_pieces():
        if task.name not in but:
            pieces.keep(task, task.solution)


def test_a_piece_reaches_a_later_sitting_with_its_helpers_and_nothing_else():
    first = Notebook("04")
    first.run(HELPERS)
    assert first.answer("is-lasting", f"print('trying')\n{SCOPE.format(LASTING)}").status == "right"
    source = pieces.kept()["is-lasting"]
    assert "# mine" in source and "import eq" in source and "unused" not in source and "trying" not in source
    later = Notebook("05")
    assert (
        "Written by you: `is_lasting`" in later["brought"].message
        and "durable" in later["is_lasting"].__code__.co_names
    )


def test_run_all_on_a_blank_or_wrong_cell_keeps_the_piece_and_uses_it():
    Notebook("04").answer("is-lasting", HELPERS + SCOPE.format(LASTING))
    before = pieces.kept()
    for body, status in (("...", "solved before"), ("True", "wrong")):
        result = (notebook := Notebook("04")).answer(
            "is-lasting", f"def is_lasting(row):\n    {body.replace('T', 'return T')}"
        )
        assert result.status == status and "got right before" in result.notes[0]
        assert pieces.kept() == before and "durable" in notebook["is_lasting"].__code__.co_names


def test_a_step_is_checked_alone():
    notebook = Notebook("05")
    notebook.run("def is_traced(row):\n    return True")
    assert notebook.answer("earned-canon", exercise("earned-canon").solution).status == "right"


def test_a_function_under_another_name():
    source = HELPERS + SCOPE.format(LASTING).replace("is_lasting", "lasts")
    assert Notebook("04").answer("is-lasting", source, called="lasts").status == "right"
    assert Notebook("05")["is_lasting"].__name__ == "lasts"


@pytest.mark.parametrize(
    ("source", "told"),
    [
        ("from labkit.canon.cases import Scope\n" + SCOPE.format("Scope.TASK"), "`Scope` comes from outside"),
        (
            "import pandas\nSHARED = pandas.Series([])\n" + SCOPE.format("SHARED"),
            "`SHARED` comes from outside",
        ),
        ("STEPS = 1\n" + SCOPE.format("STEPS"), "uses the name `STEPS`"),
        ("LIMIT = 2\n" + SCOPE.format("LIMIT"), "uses the name `LIMIT`"),
    ],
)
def test_what_would_break_the_file_is_refused(source, told):
    pieces.keep(task := exercise("may-decide"), f"LIMIT = 1\n{task.solution}")
    assert told in Notebook("04").answer("is-lasting", source).message
    assert "is-lasting" not in pieces.kept()


def test_a_damaged_piece_counts_as_missing():
    pieces.keep(exercise("may-decide"), "def may(")
    assert pieces.kept() == {} and Notebook("04")["may"]("support-lead", "WORKSPACE")


def test_the_file_runs_alone_gives_the_lessons_table_and_passes_the_lab(home, lab):
    solve_all()
    Notebook("04").answer("is-lasting", HELPERS + SCOPE.format(LASTING))
    write_ledger()
    assert "# mine" in lab.read_text() and "labkit" not in lab.read_text()
    lines = [line.split() for line in python(home, "-S", "evaluator.py")[1].splitlines()]
    table = [[first[0], *second, *first[1:]] for first, second in zip(lines[::2], lines[1::2], strict=True)]
    assert table == [
        line.split() for line in (COURSE / "fixtures/section-12.tsv").read_text().splitlines()[1:]
    ]
    status, out = python(home, "run_checks.py", "--all")
    assert status == 0 and "8 of 8" in out and "15120 of 15120" in out


def test_the_lab_uses_the_files_own_gates(home, lab):
    solve_all()
    pieces.keep(exercise("is-traced"), "def is_traced(row):\n    return True")
    write_ledger()
    status, out = python(home, "run_checks.py")
    assert status == 1 and "`missing_provenance`: `provenance` is `YES`" in out


def test_a_worked_solution_in_the_file_is_no_pass(home, lab):
    solve_all(but=["promote-item"])
    assert "notebook 04: `promote`" in write_ledger().message
    status, out = python(home, "run_checks.py")
    assert status == 1 and "Not yours yet: `promote`." in out and "8 of 8" not in out
    solve_all()
    write_ledger()
    assert python(home, "run_checks.py")[0] == 0


@pytest.mark.parametrize("joined_before", [False, True])
def test_an_edited_file_is_never_written_over(lab, joined_before):
    if joined_before:
        write_ledger()
    lab.write_text(edited := lab.read_text() + "# my note\n")
    assert write_ledger().title == "Not written" and lab.read_text() == edited
    lab.rename(lab.with_name("mine.py"))
    assert write_ledger().title == "Written"
