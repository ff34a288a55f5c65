import os
import shutil
import subprocess
import sys

import pytest

from labkit.paths import COURSE
from labkit.study import solution

LAB = "lab/PLN-026-LAB1/learner"
RULES = (
    solution("whole-classifier")
    .code.replace("def answer(", "def rules(")
    .replace("def evaluate(", "def rules(")
)
# How evaluator.py began in release 1.0.0.
RELEASED = "from labkit.canon import Case, Verdict, classify\n"


@pytest.fixture
def lab(tmp_path):
    for folder in ("lab", "labkit", "notebooks/source"):
        shutil.copytree(COURSE / folder, tmp_path / "درس من" / folder)
    return tmp_path / "درس من" / LAB


def run(lab, *options, body=None, columns=80):
    """On a bare Python (-S hides all that is installed), in a console that is not UTF-8."""
    if body:
        (lab / "evaluator.py").write_text(f"{RELEASED}{RULES}\ndef evaluate(case: Case):\n    {body}\n")
    env = {**os.environ, "PYTHONIOENCODING": "cp1252", "COLUMNS": str(columns)}
    done = subprocess.run(
        [sys.executable, "-S", "run_checks.py", *options],
        cwd=lab,
        env=env,
        capture_output=True,
        encoding="utf-8",
    )
    assert "Traceback" not in done.stderr and str(lab / "evaluator.py") in done.stdout.splitlines()[0]
    return done.returncode, done.stdout + done.stderr


def test_the_two_copies_of_the_fixtures_are_equal():
    assert (COURSE / LAB / "fixtures/cases.json").read_bytes() == (
        COURSE / "fixtures/cases.json"
    ).read_bytes()


@pytest.mark.parametrize("columns", [80, 120, 250])
def test_it_prints_the_table_of_section_12(lab, columns):
    status, out = run(lab, "--lang", "fa", body="return rules(case)", columns=columns)
    parts = [part.splitlines() for part in out.split("\n\n")[1:-1]]
    shown = [[cell for line in lines for cell in line.split()[1:]] for lines in zip(*parts, strict=True)]
    assert shown == [line.split() for line in (COURSE / "fixtures/section-12.tsv").read_text().splitlines()]
    assert status == 0 and max(len(line) for part in parts for line in part) < columns


def test_the_shipped_evaluator_is_no_pass(lab):
    status, out = run(lab, "--all")
    assert status == 1 and "not written yet" in out and "SIGNED_POLICY_DOC" in out and "match" not in out


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        ("return rules(case).lower()", 0, "8 of 8"),
        ("return 'CANONICAL'", 1, "2 of 8"),
        ("return rules(case), 'DECISIVE_EVIDENCE_MISSING'", 1, "`reason` is"),
        ("return classify(case)", 1, "`classify` would do the work for you"),
        ("return case.colour", 1, "AttributeError"),
        ("rules(case)", 1, "returned nothing"),
        ("raise SystemExit(0)", 1, "SystemExit"),
        ("return (", 1, "SyntaxError"),
    ],
)
def test_a_students_evaluator(lab, body, status, message):
    found, out = run(lab, body=body)
    assert found == status and message in out and ("8 of 8" in out) == (status == 0)


def test_all_catches_what_the_fixtures_miss(lab):
    assert "15120 of 15120" in run(lab, "--all", body="return rules(case)")[1]
    body = "return rules(case.change(promotion='APPROVED') if case.promotion == 'NO_ACTOR' else case)"
    assert run(lab, body=body)[0] == 0
    status, out = run(lab, "--all")
    assert (
        status == 1 and "“APPROVED is enough”" in out and "`promotion=NO_ACTOR`" in out and "ipynb" not in out
    )


def test_changed_evidence_is_a_mismatch(lab):
    cases = lab / "fixtures/cases.json"
    cases.write_text(cases.read_text().replace("The shop pays", "The shop paid"))
    status, out = run(lab, body="return rules(case)")
    assert status == 1 and "`provenance` is `NO`" in out
