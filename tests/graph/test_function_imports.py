"""A function node runs in labkit's own process. What it imports of the repository is the work."""

import importlib
import sys
import unittest
from pathlib import Path
from threading import Barrier

import pytest

from labkit import graph
from labkit.graph import Node, Workflow

LOOP = "make → verify\nif verify passed → merge\nif verify failed → make\nmerge → end"


@pytest.fixture(autouse=True)
def shop(repo, monkeypatch):
    repo.commit("src/shop/__init__.py", "")
    repo.commit("src/shop/policy.py", "DAYS = 14")
    monkeypatch.syspath_prepend(repo / "src")
    monkeypatch.setattr(sys, "dont_write_bytecode", False)
    yield repo
    for name in [name for name in sys.modules if name.partition(".")[0] in ("shop", "helper", "test_shop")]:
        del sys.modules[name]


def edits(*texts, file="src/shop/policy.py"):
    """A maker that writes the next text in each round."""
    return lambda context: (context.folder / file).write_text(texts[context.round - 1]) and None


def days(context):
    from shop import policy

    return "passed" if policy.DAYS == 14 else "failed"


def flow(make, verify, rounds=1):
    nodes = [Node("make", edits=True, function=make), Node("verify", function=verify), Node("merge")]
    return Workflow(nodes, LOOP, max_rounds=rounds)


def verdicts(run):
    return [step.outcome for step in run.steps if step.node == "verify"]


def test_an_import_inside_the_function_gives_each_rounds_work(shop):
    run = graph.run(shop, flow(edits("DAYS = 99", "DAYS = 98", "DAYS = 7*2"), days, rounds=3))
    assert verdicts(run) == ["failed", "failed", "passed"] and shop.read("src/shop/policy.py") == "DAYS = 7*2"
    assert "shop" not in sys.modules and shop.git("status", "--short", "--ignored") == "!! state.md"


def test_an_import_at_the_top_of_a_functions_file_gives_the_work(shop):
    jobs = "from shop.policy import DAYS\nlook = lambda c: None\n"
    shop.write("jobs.py", jobs + "verify = lambda c: 'passed' if DAYS == 14 else 'failed'")
    plain = flow(edits("DAYS = 99", "DAYS = 7*2"), "jobs.py:verify")
    nodes = [Node("look", function="jobs.py:look"), *plain.nodes.values()]
    assert verdicts(graph.run(shop, Workflow(nodes, f"look → make\n{LOOP}"))) == ["failed", "passed"]


def test_tests_that_a_function_loads_from_its_folder_are_not_last_rounds(shop):
    def verify(context):
        result = unittest.TestResult()
        unittest.TestLoader().discover(str(context.folder)).run(result)
        return "passed" if result.wasSuccessful() and result.testsRun else "failed"

    test = "import unittest\nclass T(unittest.TestCase):\n def test(self): assert {}"
    before, make = list(sys.path), edits(test.format(0), test.format(1), file="test_shop.py")
    assert verdicts(graph.run(shop, flow(make, verify, rounds=2))) == ["failed", "passed"]
    assert sys.path == before


def test_a_module_that_the_work_added_can_be_imported(shop):
    verify = lambda context: importlib.import_module("helper").VERDICT  # noqa: E731
    assert graph.run(shop, flow(edits("VERDICT = 'passed'", file="src/helper.py"), verify)).status == "done"


def test_a_maker_writes_through_its_import_into_the_worktree(shop):
    def make(context):
        from shop import policy

        Path(policy.__file__).write_text("DAYS = 99")

    run = graph.run(shop, flow(make, days))
    assert verdicts(run) == ["failed"] and shop.git("status", "--short") == ""
    assert shop.git("diff", "--name-only", "main", run.commit) == "src/shop/policy.py"


@pytest.mark.parametrize("file", ["src/shop/policy.py", "src/shop/days.json"])
def test_code_that_was_imported_before_the_run_gives_no_verdict_on_a_change_to_it(shop, file):
    from shop.policy import DAYS

    run = graph.run(shop, flow(edits("99", file=file), lambda context: "passed" if DAYS == 14 else "failed"))
    assert run.status == "failed" and f"another version of `{file}`" in run.note and verdicts(run) == []
    assert graph.run(shop, flow(edits("a", file="notes.txt"), days), again=True).status == "done"


def test_a_maker_may_import_an_uncommitted_module_and_a_verifier_may_not(shop):
    def uses_helper(context):
        importlib.import_module("helper")

    shop.write("src/helper.py", "")
    run = graph.run(shop, flow(uses_helper, uses_helper))
    assert [step.node for step in run.steps] == ["make"]
    assert "`src/helper.py` is in your checkout but in no commit" in run.note


def test_a_subtask_is_not_judged_by_what_another_imported(shop):
    both = Barrier(2, timeout=30)

    def first(context):
        verdict = days(context)
        both.wait()
        both.wait()
        return verdict

    def second(context):
        both.wait()
        verdict = days(context)
        both.wait()
        return verdict

    nodes = [
        Node("split", function=lambda context: None),
        Node("good", edits=True, function=edits("DAYS = 7*2")),
        Node("bad", edits=True, function=edits("DAYS = 99")),
        Node("first", role="verify", function=first),
        Node("second", role="verify", function=second),
        Node("join", fan_in="all"),
    ]
    rules = "split → good, bad\ngood → first\nbad → second\nfirst → join\nsecond → join\njoin → end"
    run = graph.run(shop, Workflow(nodes, rules))
    assert run.status == "failed" and "another version of `src/shop/policy.py`" in run.note
    assert "second" not in [step.node for step in run.steps]
