import os
import shutil
import subprocess
import sys

import pytest

from labkit.paths import COURSE

LAB = "lab/PLN-026-LAB1/learner"


@pytest.fixture
def lab(tmp_path):
    for folder in ("lab", "labkit"):
        shutil.copytree(COURSE / folder, tmp_path / "درس من" / folder)
    return tmp_path / "درس من" / LAB


def run(lab, *options, body=None):
    """On a bare Python (-S hides all that is installed), in a console that is not UTF-8."""
    if body:
        (lab / "evaluator.py").write_text(
            f"from labkit.canon import classify\ndef evaluate(case):\n    {body}\n"
        )
    env = {**os.environ, "PYTHONIOENCODING": "cp1252"}
    done = subprocess.run(
        [sys.executable, "-S", "run_checks.py", *options],
        cwd=lab,
        env=env,
        capture_output=True,
        encoding="utf-8",
    )
    assert "Traceback" not in done.stderr
    return done.returncode, done.stdout + done.stderr


def test_the_two_copies_of_the_fixtures_are_equal():
    assert (COURSE / LAB / "fixtures/cases.json").read_bytes() == (
        COURSE / "fixtures/cases.json"
    ).read_bytes()


def test_it_prints_the_table_of_section_12(lab):
    status, out = run(lab, "--all", "--lang", "fa")
    table = (COURSE / "fixtures/section-12.tsv").read_text().splitlines()
    assert [line.split() for line in out.splitlines()[:9]] == [line.split() for line in table]
    assert status == 0 and "15120 حالت درست است" in out


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        ("return classify(case).state.lower()", 0, "8 of 8"),
        ("return 'CANONICAL'", 1, "2 of 8"),
        ("return classify(case).state, 'DECISIVE_EVIDENCE_MISSING'", 1, "`reason` is"),
        ("return case.colour", 1, "AttributeError"),
        ("pass", 1, "returned nothing"),
        ("raise SystemExit(0)", 1, "SystemExit"),
        ("return (", 1, "SyntaxError"),
    ],
)
def test_a_students_evaluator(lab, body, status, message):
    found, out = run(lab, body=body)
    assert found == status and message in out


def test_all_catches_what_the_fixtures_miss(lab):
    body = "return classify(case.change(promotion='APPROVED') if case.promotion == 'NO_ACTOR' else case)"
    assert run(lab, body=body)[0] == 0
    status, out = run(lab, "--all")
    assert (
        status == 1
        and "“APPROVED is enough”. Reread section 8" in out
        and "with `promotion=NO_ACTOR` you" in out
    )


def test_changed_evidence_is_a_mismatch(lab):
    cases = lab / "fixtures/cases.json"
    cases.write_text(cases.read_text().replace("The shop pays", "The shop paid"))
    status, out = run(lab)
    assert status == 1 and "`provenance` is `NO`" in out
