"""The rules that hold for every exercise, tried on two small ones."""

import json

import pytest

from labkit import set_language
from labkit.canon import State, classify
from labkit.course.copies import notebooks
from labkit.study import catalogue, check, checks, progress
from labkit.study.exercises import expect, function, predictions
from labkit.study.headings import heading, without_links
from labkit.views import Page

EXERCISES = list(catalogue.exercises())
TEXT = {"en": "why", "fa": "چرا"}


@pytest.fixture(autouse=True)
def entries(monkeypatch):
    def times(answer, factor):
        expect(function(answer)(3) + 0 == 3 * factor, "not for 3")

    def entry(name, factor, body, **more):
        solution = f"def {name}(n):\n    return {body}"
        common = {"check": "predictions.times", "why": TEXT, "hints": [TEXT], "section": 5}
        return {**common, "given": {"factor": factor}, "defines": name, "solution": solution, **more}

    entries = {
        "double": entry("double", 2, "2 * n"),
        "fourfold": entry("fourfold", 4, "double(double(n))", needs=["double"]),
    }
    monkeypatch.setattr(predictions, "times", times, raising=False)
    monkeypatch.setattr(catalogue, "exercises", lambda: entries)
    checks._is_sound.cache_clear()
    return entries


def cell(source, notebook=None):
    """Run a cell that defines `double`, and return its check's feedback."""
    notebook = {} if notebook is None else notebook
    exec(f"from labkit.study import check\n{source}\nresult = check('double', double)", notebook)
    return notebook["result"]


def test_what_is_not_attempted():
    def documented(n):
        """Twice n."""
        ...

    async def waiting(n):
        """Twice n."""

    def skeleton(n):
        for _ in range(n):
            ...
        return n

    def typed(n):
        both: tuple[int, ...] = (n, n)
        return sum(both)

    blanks = (..., documented, waiting, skeleton, [...], {"a": ...}, (documented, skeleton))
    assert {check("double", answer).status for answer in blanks} == {"not attempted"}
    assert progress.entries() == []
    assert check("double", typed).status == "right"
    assert check("double", ...).status == "solved before" and len(progress.entries()) == 1


@pytest.mark.parametrize("body", ["...", "return n", "return 1 / 0"])
def test_a_skipped_or_failed_step_goes_on_with_the_worked_solution(body):
    result = cell(f"def double(n):\n    {body}", notebook := {})
    assert result.status != "right" and "worked solution as `double`" in result.notes[0]
    exec("result = check('fourfold', lambda n: double(double(n)))", notebook)
    assert notebook["result"].status == "right"


def test_the_worked_solution_that_stands_in_earns_nothing():
    assert cell("double = lambda n: n", notebook := {}).status == "wrong"
    assert cell("", notebook).status == "not attempted"


def test_a_right_step_stays_the_students_own():
    assert cell("def double(n):\n    'Mine.'\n    return n + n", notebook := {}).notes == ()
    assert notebook["double"].__doc__ == "Mine."


@pytest.mark.parametrize(
    "fault", [{"given": {"factr": 2}}, {"given": {"factor": 3}}, {"check": "predictions.no"}]
)
def test_a_broken_exercise_is_not_blamed_on_the_student(entries, fault):
    entries["double"] |= fault
    result = check("double", lambda n: n + n)
    assert (result.status, progress.entries()) == ("not checked", []) and "not yours" in result.message


def test_whose_error_it_is():
    assert "`ZeroDivisionError: division by zero` at `" in check("double", lambda n: n / 0).message
    assert "Calling your code raised `TypeError" in cell("double = lambda: 6").message
    before = progress.entries()
    assert cell("double = str").status == "not checked" and progress.entries() == before


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("from labkit.canon import classify as double", "classify"),
        ("from labkit.canon import classify as c\ndouble = lambda n: [c for _ in 'a'] and 2 * n", "c"),
        ("import labkit\nhelper = lambda: labkit\ndouble = lambda n: helper() and 2 * n", "labkit"),
        ("def double(n):\n    import labkit.canon\n    return 2 * n", "labkit.canon"),
        ("from labkit.canon import RULES\ndouble = lambda n: RULES and 2 * n", "RULES"),
    ],
)
def test_calling_labkit_does_not_pass(source, name):
    assert f"`{name}` would do the work" in cell(source).message


def test_what_may_be_used(entries):
    assert check("double", lambda n: State.HOLD and 2 * n).status == "right"
    entries["double"]["without"] = []
    assert check("double", lambda n: classify and 2 * n).status == "right"


@pytest.mark.parametrize("language", ["en", "fa"])
def test_a_wrong_answer_links_to_the_heading(language):
    set_language(language)
    message, title = check("double", lambda n: n).message, heading(5).titles[language]
    assert '<a href="03-authority.ipynb#' in Page(message).html
    assert title in without_links(message) and "ipynb" not in without_links(message)


@pytest.mark.parametrize("language", ["en", "fa"])
def test_every_link_leads_to_the_cell_of_its_heading(language):
    cells = {path.stem: json.loads(path.read_bytes())["cells"] for path in notebooks(language)}
    for found in map(heading, [*range(1, 16), *EXERCISES]):
        cell = cells[found.notebook][found.cell]
        assert cell["id"] == f"cell-{found.cell}" and found.titles[language] in "".join(cell["source"])


def test_a_link_in_a_students_value_stays_text():
    assert "<a" not in Page("`[a](03-authority.ipynb#cell-id=cell-0)` [c](https://example.invalid)").html
