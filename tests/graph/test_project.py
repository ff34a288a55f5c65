"""The worked example, a folder of the first release, and Project 08 in a student's own repository."""

import re
import shutil
import subprocess
import sys

import pytest

from labkit import graph, set_language
from labkit.paths import COURSE
from labkit.study import progress
from tests.graph.library_graphs import ANSWERS, human, toml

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
    assert "implicit edge: `if implement lacks information → research`" in labkit("status")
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
    project.write("retrospective.md", project.read("retrospective.md") + "A thought of my own.")
    printed = labkit("submit", "--name", "Me", status=1)
    assert printed.count("[ ]") == 5 and printed.count("--assignment") == 1 and progress.entries() == []
    handed = [path.read_text(encoding="utf-8") for path in (project / "submission").iterdir()]
    assert sum("does not count" in text for text in handed) == 5 and project.worktrees() == 0
    assert "# explicit-graph" in project.read("submission/graph.md")
    assert "The mask hides too little. | ✓ | ✓ |" in project.read("submission/human-in-the-loop.md")
    assert "the count is 0" in project.read("submission/parallel.md")
    assert "A thought of my own." in project.read("submission/retrospective.md")

    cells = [list(row.values()) for row in graph.measures(project, times=False)]
    assert cells[0][1] == "implicit edges found: `if implement lacks information → research`"
    assert cells[1][2:] == ["subtasks that failed: `amount`", "layers at fault: `implement`, `research`"]
    assert cells[2][3] == "problems that only the human caught: 1"
    assert not any(graph.summary(project).experiments.values())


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
        ("[Mock]" in run.state["feedback"])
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


def test_the_explicit_graph_has_every_edge_that_the_loop_takes(starter, labkit):
    loop = graph.run(starter, graph.load(starter / "loop.toml"))
    assert [(str(edge), edge.times) for edge in graph.implicit_edges(DRAWN, loop)] == [
        ("if implement lacks information → research", 1)
    ]
    assert graph.implicit_edges(graph.load(starter), loop) == []
    assert not graph.summary(starter).experiments[EXPLICIT]
    starter.write("drawn.txt", "verify to merge")
    status, _, err = labkit("graph", "run", "loop.toml", "-C", starter)
    assert status == 2 and "`drawn.txt`: `verify to merge` is not a rule" in err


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
    assert "[Mock] مبلغ واردشده" in starter.read("state.md")


def test_check_exits_1_on_a_finding_and_2_on_bad_input(starter, labkit):
    starter.write("workflow.toml", starter.read("workflow.toml").replace("passed → merge", "passed → marge"))
    status, out, _ = labkit("graph", "check", "-C", starter / "receipt")
    assert (
        status == 1 and out.startswith("rule `if verify passed → marge`: ") and "Did you mean `merge`?" in out
    )
    assert labkit("graph", "run", "-C", starter)[0] == 2
    starter.write("workflow.toml", "rules = [")
    assert labkit("graph", "check", "-C", starter)[0] == 2


def test_a_folder_of_the_first_release_keeps_its_runs_and_texts(home, repo, labkit):
    shutil.unpack_archive(COURSE / "tests/course/home-of-1.0.0.tar.xz", home)
    old, entries = type(repo)(home / "project-08"), progress.entries()
    old.write("drawn.txt", "research -> implement\nimplement -> verify\nif verify failed -> implement")
    graph.run(old, graph.load(old / "loop.toml"))
    old.write("retrospective.md", "Written then, under no heading.")
    old.write("submission/README.md", "Gathered then.")
    old.git("add", "--all")
    old.git("commit", "-m", "Everything")
    run = graph.runs(old)[0]
    old.git("switch", PARALLEL)
    assert "implicit edge: `if implement lacks information" in labkit("graph", "status", "-C", old)[1]
    assert labkit("graph", "submit", "-C", old)[0] == 1
    assert graph.runs(old)[0].steps == run.steps and progress.entries() == entries
    assert "Written then" in old.read("submission/retrospective.md")
    assert "if verify failed -> implement" in old.read("submission/implicit-edges.md")
    old.git("switch", HUMAN)
    assert "Written then" in old.read("retrospective.md") and graph.pending(old) == run.request


def test_a_repository_with_no_project_branch_is_left_out_of_it(repo, labkit):
    for command in (["submit", "--name", "Me"], ["check", "--experiment", "1"]):
        status, out, err = labkit("graph", *command, "-C", repo)
        assert (status, out) == (2, "") and "none of the branches" in err
    assert repo.git("status", "--short", "--ignored") == "" and progress.entries() == []


OWN_AGENTS = """
def make(context):
    with (context.folder / f"{context.node.name}.txt").open("a") as file:
        file.write("more")

def verify(context):
    from labkit.graph import Reply
    with open(context.worktree.repo.root / "agents.py.calls", "a") as calls:
        calls.write("paid ")
    return Reply("passed" if context.round > 1 else "failed", {"cause": "make"})
"""


def test_five_of_five_in_the_students_own_repository(repo, labkit):
    def do(*args, status=0):
        found, out, err = labkit("graph", *args, "-C", repo)
        assert found == status, out + err
        return out

    def write(branch, rules, **nodes):
        repo.git("switch", branch)
        repo.commit(
            "workflow.toml",
            toml(rules + "merge -> end", {"make": maker, "verify": verify, "merge": {}} | nodes),
        )

    repo.commit("agents.py", OWN_AGENTS)
    for branch in graph.BRANCHES:
        repo.git("branch", branch)
    maker = {"kind": "agent", "edits": True, "function": "agents.py:make"}
    verify = {"function": "agents.py:verify", "writes": ["cause"]}
    loop = "if verify failed -> make\nif verify passed -> merge\n"
    assert "write `workflow.toml`" in do("submit", "--name", "Me", status=1)
    repo.write("drawn.txt", "make -> verify\nif verify passed -> merge")
    write(EXPLICIT, "make -> verify\n" + loop)
    assert "has not run yet" in do("check", "--experiment", 1, status=1)
    assert not (repo / "agents.py.calls").exists()
    assert "implicit edge: `if verify failed → make`" in do("run")
    assert "✓" in do("check", "--experiment", 1) and repo.read("agents.py.calls") == "paid paid "

    repo.git("switch", PARALLEL)
    repo.commit("notes.txt", "other code")
    split = "make -> a, b\na -> join\nb -> join\nif join merged -> verify\nif join failed -> end\n"
    write(PARALLEL, f"{split}if join conflict -> end\n{loop}", a=maker, b=maker, join={"fan_in": "all"})
    [restore] = re.findall(r"did not start alike.*`git (restore.*?)`", do("run"))
    repo.git("switch", EXPLICIT)
    repo.git(*restore.replace('"', "").split())
    repo.git("commit", "-m", "Start alike")
    do("run", "--again")
    assert re.search("agent calls +2 +6", do("status"))

    layers = "if verify partial and cause is make -> make\nif verify partial and cause is not make -> end\n"
    asking = "if verify passed -> ask\nif ask approved -> merge\nif ask rejected -> make\n"
    verify["outcomes"] = ["passed", "partial", "failed"]
    write(HUMAN, f"make -> verify\nif verify failed -> make\n{layers}{asking}", ask=human(reads=["cause"]))
    for decision, reason in (("rejected", "Too short."), ("approved", "")):
        do("run", status=3)
        repo.answer(decision, reason)
    do("run")
    answers = iter(ANSWERS)
    for file in ("answers.md", "retrospective.md"):
        repo.write(file, re.sub(r"(?m)^##.*", lambda found: f"{found[0]} {next(answers)}", repo.read(file)))
    assert do("submit").count("[x]") == 5 and "Student: Me" in repo.read("submission/README.md")
