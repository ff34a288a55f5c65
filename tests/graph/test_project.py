"""The starter task, its three experiments, and handing in."""

import subprocess
import sys

import pytest

from labkit import graph, set_language
from labkit.errors import BadInput

EXPLICIT, PARALLEL, HUMAN = graph.BRANCHES
DRAWN = (
    "research -> implement\nimplement -> verify\nif verify failed -> implement\nif verify passed -> merge\n"
)


def receipt(repo):
    subprocess.run(
        [sys.executable, "-B", "-m", "unittest"], cwd=repo / "receipt", check=True, capture_output=True
    )
    code = "import amount, phone; print(amount.to_rial('۱۲۵'), phone.mask('09123456789'))"
    return subprocess.check_output(
        [sys.executable, "-B", "-c", code], cwd=repo / "receipt", text=True
    ).split()


def test_from_an_empty_folder_by_commands_alone(tmp_path, repo):
    def labkit(*args, status=0):
        process = project.start(*args)
        printed = process.communicate()[0]
        assert process.returncode == status, printed
        return printed

    project = type(repo)(tmp_path / "پوشهٔ خالی")
    project.root.mkdir()
    labkit("init", ".")
    assert labkit("submit", status=1).count("[ ]") == 5
    project.write("drawn.txt", DRAWN)
    labkit("run", "loop.toml")
    assert "implicit edge: if implement lacks information → research" in labkit("status")
    labkit("check")
    labkit("draw")
    assert "scripted stand-in" in labkit("run")
    project.git("switch", PARALLEL)
    labkit("run")
    assert receipt(project) == ["1250", "0912*456789"]
    project.git("switch", HUMAN)
    labkit("draw")
    labkit("run", status=3)
    assert "0912*456789" in project.read("state.md")
    project.answer("rejected", "The mask hides too little.")
    labkit("run", status=3)
    project.answer("Approved.")
    labkit("run")
    assert receipt(project) == ["1250", "0912*****89"]
    assert "[ ] Your retrospective" in labkit("submit", status=1)
    project.write("retrospective.md", project.read("retrospective.md") + "word " * 30)
    assert labkit("submit").count("[x]") == 5
    assert len(list((project / "submission").iterdir())) == 6 and project.worktrees() == 0
    assert project.read("submission/graph.md").startswith("# explicit-graph")
    assert "| 3 | passed | rejected | student | The mask hides too little. | ✓ |" in project.read(
        "submission/human-in-the-loop.md"
    )
    assert "the count is 0" in project.read("submission/parallel.md")

    cells = [list(row.values()) for row in graph.measures(project, times=False)]
    assert cells[0][1] == "implicit edges found: `if implement lacks information → research`"
    assert cells[1][2:] == ["subtasks that failed: `amount`", "layers at fault: `implement`, `research`"]
    assert cells[2][3] == "problems that only the human caught: 1"
    assert all(graph.summary(project).experiments.values())


@pytest.mark.parametrize(
    ("language", "reason"), [("en", "The phone is readable"), ("fa", "شماره خوانده می‌شود")]
)
def test_each_fault_is_caught_by_its_own_layer(starter, language, reason):
    set_language(language)
    graph.switch(starter, HUMAN)
    run = graph.run(starter)
    checks = [step for step in run.steps if step.node == "verify"]
    assert [(step.outcome, *step.targets) for step in checks] == [
        ("failed", "implement"),
        ("partial", "research"),
        ("passed", "approval"),
    ]
    assert "test_persian_digits" in checks[0].wrote["feedback"] and checks[1].wrote["layer"] == "research"
    assert (
        ("بدل اسکریپتی" in run.state["feedback"])
        == ("پیامد هر پاسخ" in starter.read("state.md"))
        == (language == "fa")
    )

    graph.decide(starter, "rejected", actor="test")
    assert graph.run(starter).request.commit == run.request.commit, "a later round alone mends nothing"
    graph.decide(starter, "rejected", reason, actor="test")
    assert graph.run(starter).request.shown["sample"].endswith("125,000 rial, 0912*****89")


def test_what_a_notebook_shows_is_the_same_in_every_repository(tmp_path):
    def shown(folder):
        repo, texts = graph.init(folder), []
        for branch in graph.BRANCHES:
            graph.switch(repo, branch)
            texts += [
                run := graph.run(repo),
                run.steps,
                run.rows(),
                run.state,
                run.request and run.request.text(),
            ]
        comparison = graph.compare(*graph.runs(repo)[:2])
        return repr(
            [
                *texts,
                comparison,
                comparison.rows(times=False),
                graph.measures(repo, times=False),
                graph.summary(repo),
            ]
        )

    assert shown(tmp_path / "one") == shown(tmp_path / "another")


def test_the_explicit_graph_has_every_edge_that_the_loop_takes(starter):
    loop = graph.run(starter, graph.load(starter / "loop.toml"))
    assert [(str(edge), edge.times) for edge in graph.implicit_edges(DRAWN, loop)] == [
        ("if implement lacks information → research", 1)
    ]
    assert graph.implicit_edges(graph.load(starter), loop) == []
    assert not graph.summary(starter).experiments[EXPLICIT]
    starter.write("drawn.txt", "verify to merge")
    with pytest.raises(BadInput, match=r"`drawn\.txt`: `verify to merge` is not a rule"):
        graph.summary(starter)


def test_the_comparison_counts_parallel_time_once_and_labels_what_is_simulated(starter):
    serial = graph.run(starter, latency=0.05)
    graph.switch(starter, PARALLEL)
    parallel = graph.run(starter, latency=0.05)
    comparison = graph.compare(serial, parallel)
    before, after = comparison.before, comparison.after
    assert (before.calls, after.calls, before.tokens, after.tokens) == (13, 13, 0, 0)
    assert before.verdicts == after.verdicts == ("failed", "failed", "passed")
    assert after.context_size > before.context_size and before.seconds >= 13 * 0.05
    assert after.seconds < sum((step.ended - step.started).total_seconds() for step in parallel.steps)
    assert "the count is 0" in comparison.note and "simulated" in comparison.note


@pytest.mark.skipif(
    not f"{sys.prefix}{graph.__file__}".isascii(), reason="such a locale cannot name this folder"
)
def test_a_persian_run_needs_no_utf8_locale(starter, monkeypatch):
    starter.git("switch", "-c", "شاخه")
    for name, value in {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}.items():
        monkeypatch.setenv(name, value)
    process = starter.start("run", "--lang", "fa")
    assert "explicit-graph (شاخه): done" in process.communicate()[0]
    assert "بدل اسکریپتی" in starter.read("state.md")


def test_check_exits_1_on_a_finding_and_2_on_bad_input(starter, labkit):
    starter.write("workflow.toml", starter.read("workflow.toml").replace("passed → merge", "passed → marge"))
    status, out, _ = labkit("graph", "check", "-C", starter / "receipt")
    assert (
        status == 1 and out.startswith("rule `if verify passed → marge`: ") and "Did you mean `merge`?" in out
    )
    assert labkit("graph", "run", "-C", starter)[0] == 2
    starter.write("workflow.toml", "rules = [")
    assert labkit("graph", "check", "-C", starter)[0] == 2
