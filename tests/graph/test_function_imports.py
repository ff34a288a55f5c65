"""A function node runs in labkit's own process. What it imports of the repository is the work."""

import importlib
import os
import sys
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Barrier, Event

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
    for source in shop.root.glob("src/shop/*.py"):
        os.utime(source, (0, 1e9))  # written long before this Python began
    from shop.policy import DAYS

    run = graph.run(shop, flow(edits("99", file=file), lambda context: "passed" if DAYS == 14 else "failed"))
    assert run.status == "failed" and f"had imported `{file}`" in run.note and verdicts(run) == []
    assert graph.run(shop, flow(edits("a", file="notes.txt"), days), again=True).status == "done"


def test_a_maker_may_import_an_uncommitted_module_and_a_verifier_may_not(shop):
    def uses_helper(context):
        importlib.import_module("helper")

    shop.write("src/helper.py", "")
    run = graph.run(shop, flow(uses_helper, uses_helper))
    assert [step.node for step in run.steps] == ["make"]
    assert "`src/helper.py` is in your checkout but in no commit" in run.note


def test_a_module_that_has_changed_since_it_was_imported_gives_no_verdict(shop):
    importlib.import_module("shop.policy")
    shop.commit("src/shop/policy.py", "DAYS = 99")
    run = graph.run(shop, flow(edits("a", file="notes.txt"), days))
    assert run.status == "failed" and "had imported `src/shop/" in run.note


def test_code_that_was_imported_before_the_run_and_knows_where_it_lies_gives_no_verdict(shop):
    shop.commit("src/helper.py", "import pathlib\nNOTES = pathlib.Path(__file__).parents[1] / 'notes.txt'")
    os.utime(shop / "src/helper.py", (0, 1e9))
    notes = importlib.import_module("helper").NOTES
    run = graph.run(
        shop, flow(edits("failed", file="notes.txt"), lambda context: notes.exists() and "passed")
    )
    assert run.status == "failed" and "helper.py" in run.note


def test_tests_outside_the_repository_do_not_keep_last_rounds_code(shop, tmp_path, monkeypatch):
    (tmp_path / "helper.py").write_text("from shop.policy import DAYS")
    monkeypatch.syspath_prepend(tmp_path)

    def verify(context):
        return "passed" if importlib.import_module("helper").DAYS == 14 else "failed"

    assert verdicts(graph.run(shop, flow(edits("DAYS = 99", "DAYS = 7*2"), verify, 2))) == [
        "failed",
        "passed",
    ]


def test_a_thread_of_the_function_imports_the_work_too(shop):
    def verify(context):
        with ThreadPoolExecutor() as threads:
            return threads.submit(days, context).result()

    assert verdicts(graph.run(shop, flow(edits("DAYS = 99", "DAYS = 7*2"), verify, 2))) == [
        "failed",
        "passed",
    ]


def test_a_verifiers_relative_path_leads_to_the_work(shop, monkeypatch):
    def verify(context):
        return "failed" if "99" in Path("shop/policy.py").read_text() else "passed"

    monkeypatch.chdir(shop / "src")
    assert verdicts(graph.run(shop, flow(edits("DAYS = 99", "DAYS = 7*2"), verify, 2))) == [
        "failed",
        "passed",
    ]
    assert Path.cwd() == shop / "src"


def test_a_verifier_that_hangs_gives_the_working_folder_back(shop, monkeypatch):
    monkeypatch.chdir(shop)
    release = Event()
    hangs = Node("verify", function=lambda context: release.wait(), timeout=1)
    run = graph.run(shop, flow(edits("DAYS = 99"), days).with_nodes(hangs))
    assert "did not finish" in run.note and Path.cwd() == shop.root
    release.set()


@pytest.mark.parametrize("text", ["DAYS = (", "DAYS = 1 / 0", "WEEKS = 2"])
def test_work_that_cannot_be_imported_goes_back_to_its_maker(shop, text):
    shop.write("jobs.py", "from shop.policy import DAYS\nverify = lambda context: 'passed'")
    run = graph.run(shop, flow(edits(text, "DAYS = 7*2"), "jobs.py:verify", 2))
    assert verdicts(run) == ["failed", "passed"] and "policy.py" in run.steps[1].said


def test_a_check_that_only_advises_sees_the_work(shop):
    look = Node("look", function=lambda context: {"note": days(context)}, writes=["note"])
    nodes = [Node("make", edits=True, function=edits("DAYS = 99")), look]
    assert graph.run(shop, Workflow(nodes, "make → look\nlook → end")).state["note"] == "failed"


def test_each_subtask_is_judged_by_its_own_work(shop):
    def slowly(context):
        verdict = days(context)
        context.wait(0.3)
        return verdict

    nodes = [
        Node("split", function=lambda context: None),
        Node("good", edits=True, function=edits("DAYS = 7*2")),
        Node("bad", edits=True, function=edits("DAYS = 99")),
        Node("first", role="verify", function=slowly),
        Node("second", role="verify", function=slowly),
        Node("join", fan_in="all"),
    ]
    rules = "split → good, bad\ngood → first\nbad → second\nfirst → join\nsecond → join\njoin → end"
    assert graph.run(shop, Workflow(nodes, rules)).state["subtasks"] == {"good": "passed", "bad": "failed"}


def test_waiting_for_another_verifier_is_no_part_of_a_time_limit(shop, monkeypatch):
    now, names = [0], ("a", "b")
    monkeypatch.setattr("labkit.graph.engine.actions.monotonic", lambda: now[0])

    def verify(context):
        context.wait(0.3)
        now[0] += 3
        context.wait(0.3)
        return "passed"

    nodes = [Node("split", function=lambda context: None), Node("join", fan_in="all")]
    nodes += [Node(name, edits=True, function=edits(name, file=name)) for name in names]
    nodes += [Node(f"v{name}", role="verify", function=verify, timeout=5) for name in names]
    rules = "split → a, b\na → va\nb → vb\nva → join\nvb → join\njoin → end"
    assert graph.run(shop, Workflow(nodes, rules)).status == "done"


def test_a_functions_file_that_asks_where_it_lies_is_in_the_worktree(shop):
    reads = "(__import__('pathlib').Path(__file__).parent / 'notes.txt').read_text()"
    shop.write("jobs.py", f"verify = lambda context: {reads}")
    run = graph.run(shop, flow(edits("failed", "passed", file="notes.txt"), "jobs.py:verify", 2))
    assert verdicts(run) == ["failed", "passed"] and "jobs.py" not in shop.git("ls-files")


def test_a_verifier_is_not_judged_by_what_another_subtasks_maker_imported(shop):
    both = Barrier(2, timeout=30)

    def imports(context):
        days(context)
        both.wait()
        both.wait()

    def verify(context):
        both.wait()
        verdict = days(context)
        both.wait()
        return verdict

    nodes = [
        Node("split", function=lambda context: None),
        Node("other", edits=True, function=imports),
        Node("bad", edits=True, function=edits("DAYS = 99")),
        Node("verify", function=verify),
        Node("join", fan_in="all"),
    ]
    rules = "split → other, bad\nbad → verify\nother → join\nverify → join\njoin → end"
    run = graph.run(shop, Workflow(nodes, rules))
    assert "had imported `src/shop/policy.py`" in run.note and verdicts(run) == []
