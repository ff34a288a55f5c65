"""The assignment: each experiment's check, on right and wrong graphs, and the credit that work earns."""

import getpass
import json
import re
import subprocess
import sys

import pytest

from labkit import graph, set_language
from labkit.errors import BadInput
from labkit.project08 import writing
from labkit.study import progress, standing
from labkit.study.report import read_class
from labkit.views import HandInForm
from labkit.views.study.class_report import as_html
from labkit.views.study.progress import overview
from tests.graph.library_graphs import ANSWERS, DRAWN, RIGHT, WRONG

EXPLICIT, PARALLEL, HUMAN = graph.BRANCHES


@pytest.fixture
def work(tmp_path, repo):
    return type(repo)(graph.init(tmp_path / "تکلیف من", assignment=True))


@pytest.fixture
def do(work, labkit):
    """`do("run")` runs a graph command in the assignment, checks its status, and gives what it printed."""

    def command(*args, status=0):
        found, out, err = labkit("graph", *args, "-C", work)
        assert found == status, out + err
        return out + err

    return command


def write_graph(work, number, text):
    work.git("switch", graph.BRANCHES[number - 1])
    work.commit("workflow.toml", text)


def first(number):
    return next(iter(RIGHT[number].values()))


def answer_all(work):
    answers = iter(ANSWERS)
    for file in ("answers.md", "retrospective.md"):
        work.write(file, re.sub(r"(?m)^##.*", lambda found: f"{found[0]}\n{next(answers)}", work.read(file)))


def counted(work):
    return [item.id for item in graph.summary(work).deliverables if item.present]


@pytest.mark.parametrize(("number", "name"), [(number, name) for number in RIGHT for name in RIGHT[number]])
def test_different_valid_graphs_pass(work, do, number, name):
    work.git("switch", graph.BRANCHES[number - 1])
    work.write("workflow.toml", RIGHT[number][name])
    before = work.git("show-ref"), work.git("status", "--short"), work.read("state.md")
    assert "✓" in do("check", "--experiment", number)
    assert (work.git("show-ref"), work.git("status", "--short"), work.read("state.md")) == before
    assert graph.runs(work) == [] and work.worktrees() == 0


@pytest.mark.parametrize("name", WRONG)
def test_a_plausible_wrong_graph_fails_for_its_own_reason(work, do, name):
    number, text, reason, shown_by_a_run = WRONG[name]
    work.git("switch", graph.BRANCHES[number - 1])
    work.write("workflow.toml", text)
    out = do("check", "--experiment", number, status=1)
    assert reason in "\n".join(re.findall("(?m)^✗.*", out)), out
    assert "Run again" not in out
    assert ("throwaway copy" in out and "(scripted stand-in): " in out) == shown_by_a_run


def test_hints_come_in_stages_even_for_an_empty_file(do):
    out = do("check", "--experiment", 1, "--hint", 2, status=2)
    assert "Hint 2 of 3" in out and "Hint 3" not in out and "stale" not in out and "no node yet" in out
    assert "git switch p08-parallel" in do("check", "--experiment", 2, status=2)


def test_from_an_empty_folder_to_five_of_five_by_commands_alone(work, do, home):
    assert all("[nodes" not in work.git("show", f"{branch}:workflow.toml") for branch in graph.BRANCHES)
    assert "`drawn.txt`: First write" in do("run", "loop.toml", status=2)
    work.write("drawn.txt", DRAWN)
    assert "implicit edge: `if verify stale → refresh`" in do("run", "loop.toml")
    work.write("drawn.txt", DRAWN + "if verify stale -> refresh\n")
    write_graph(work, 1, first(1))
    do("run")
    do("draw")
    work.write("graph.md", work.read("graph.md") + "\nMy note on the graph.\n")
    assert "graph.old1.md" in do("draw")

    write_graph(work, 2, first(2))
    assert "On `p08-explicit-graph`, run `labkit graph run --again --latency 0.01`" in do(
        "run", "--latency", 0.01
    )
    work.git("switch", EXPLICIT)
    assert "back to its start" in do("run", "--latency", 0.01)
    assert "already finished" in do("run", "--latency", 0.01) and "min(" in work.read("library/fine.py")
    figures = {row[0]: row[1:] for line in do("status").splitlines() if (row := re.split("  +", line))}
    assert figures["figure"] == ["serial", "parallel"] and figures["agent calls"] == ["26", "26"]

    write_graph(work, 3, first(3))
    do("run", status=3)
    assert "your name goes up on our door" in work.read("state.md")
    assert "> Members get this text in the library's name." in work.read("state.md")
    work.answer("rejected")
    do("run", status=3)
    work.answer("rejected", "It threatens our members.")
    do("run", status=3)
    assert "a run waits" in do("status")
    work.write("state.md", work.read("state.md").replace("\ndecision: ", "\ndecision: approved"))
    do("run")
    assert "next visit" in work.read("library/notice.py") and counted(work) == []

    answer_all(work)
    work.git("add", "--all")
    work.git("commit", "--allow-empty", "-m", "Everything")
    work.git("switch", PARALLEL)
    assert "--name" in do("submit", status=2)
    assert do("submit", "--name", "Sara Ahmadi").count("[x]") == 5

    handed = {path.name: path.read_text(encoding="utf-8") for path in (work / "submission").iterdir()}
    assert len(handed) == 6 and not any("does not count" in text for text in handed.values())
    assert "Student: Sara Ahmadi" in handed["README.md"] and ANSWERS[1] in handed["README.md"]
    assert "problems that only the human caught: 1" in handed["README.md"]
    assert "My note on the graph." in handed["graph.md"] and "| refresh | agent (" in handed["graph.md"]
    assert "if verify stale → refresh" in handed["implicit-edges.md"]
    assert "\n  - `if verify stale → refresh`\n  - `if refresh done → verify`\n" in handed["README.md"]
    assert "layers at fault: `refresh`, `implement`, `research`" in handed["README.md"]
    assert all(text in handed["human-in-the-loop.md"] for text in ("on our door", "next visit"))
    assert (
        "| 1 | 6 | passed | rejected | student | It threatens our members. | ✓ | ✓ |"
        in handed["human-in-the-loop.md"]
    )
    [entry] = progress.entries()
    assert len(entry.data["done"]) == 5 and entry.data["drawing"] == {"drawn.txt": DRAWN}
    assert entry.data["workflows"][f"{HUMAN}/workflow.toml"] == first(3)
    assert set(entry.data["writing"]) == {"answers.md", "retrospective.md", "graph.old1.md"}
    assert [made["actor"] for made in entry.data["decisions"]] == ["student", "student", "Sara Ahmadi"]
    assert ANSWERS[0] in json.dumps(json.loads(next(home.glob("Sara-*.json")).read_bytes()))
    assert getpass.getuser() not in re.findall(r"\w+", handed["human-in-the-loop.md"])


def test_stock_commands_and_filler_earn_at_most_the_retrospective(work, do):
    work.write("drawn.txt", DRAWN)
    do("run", "loop.toml")
    for branch in graph.BRANCHES:
        work.git("switch", branch)
        assert "no node yet" in do("run", status=2) and "no node yet" in do("draw", status=2)
    template = work.read("retrospective.md")
    work.write("retrospective.md", template.replace("?\n", "?\n" + "word " * 50))
    assert counted(work) == []
    work.write("retrospective.md", template.replace("?\n", "?\n" + ANSWERS[-1]))
    assert "same answer" in do("status")
    work.write("retrospective.md", template)
    answer_all(work)
    assert do("submit", "--name", "Me", status=1).count("[x]") == 1
    assert progress.entries()[-1].data["workflows"] == {}


def test_approving_the_flaw_is_not_a_catch_and_a_new_run_mends_it(work, do):
    write_graph(work, 3, first(3))
    answer_all(work)
    for decision, reason in (("rejected", "qwerty"), ("approved", "")):
        do("run", status=3)
        work.answer(decision, reason)
    do("run")
    assert "not fit to send" in do("status")
    assert "caught: 0" in str(graph.measures(work))
    set_language("fa")
    do("run", "--again", status=3)
    assert "اسمتان را روی در می‌زنیم" in work.read("state.md")
    work.answer("رد", "لحن پیامک تهدیدآمیز است")
    do("run", status=3)
    work.answer("تأیید")
    do("run")
    assert counted(work) == ["human_in_the_loop", "retrospective"]


@pytest.mark.parametrize(
    ("reason", "mended"),
    [
        ("It is blackmail.", True),
        ("The sum is fine, but never expose who owes money.", True),
        ("این باج‌خواهی است", True),
        ("The tone is fine, but the fine should be in rials.", False),
        ("The member's name should be in the greeting.", False),
        ("لحن خوب است ولی مبلغ باید به ریال باشد", False),
    ],
)
def test_the_mock_mends_the_threat_only_for_a_reason_about_it(work, reason, mended):
    state = {"requirements": "fine = days", "feedback": reason}
    brief = json.dumps({"state": state, "language": "en", "writes": [], "outcomes": ["done"]})
    subprocess.run(
        [sys.executable, "mocks/implement.py", "notice"], cwd=work, input=brief.encode(), check=True
    )
    assert ("next visit" in work.read("library/notice.py")) == mended


def test_a_late_answer_is_said_not_to_count(work, do):
    write_graph(work, 3, first(3).replace('"2d"', "0.001"))
    do("run", status=3)
    work.answer("rejected", "It is a threat.")
    assert "No answer came in time. What the form says did not count." in do("run", status=3)


def test_a_table_of_earlier_runs_says_so(work, do):
    for number in (1, 2):
        write_graph(work, number, first(number))
        assert "earlier runs" not in do("run")
    assert "That table is of earlier runs.\nThe two runs had different latencies" in do(
        "run", "--latency", 0.01
    )


def test_the_first_page_knows_of_an_assignment_that_is_not_yet_submitted(repo, home, labkit):
    work = type(repo)(graph.init(home / "assignment", assignment=True))
    write_graph(work, 3, first(3))
    assert graph.run(work).status == "waiting"
    for shown in (repr(overview([], progress.now().date())), labkit("review")[1]):
        assert "19 · " in shown and f"a run on {HUMAN} waits" in shown.replace("`", "")


def test_a_submission_from_a_new_folder_hides_no_fuller_one(work, do, labkit, tmp_path, home):
    answer_all(work)
    do("submit", "--name", "Me", status=1)
    empty = graph.init(tmp_path / "second", assignment=True)
    assert "An earlier submission had more" in labkit("graph", "submit", "-C", empty)[1]
    [student] = read_class(home, progress.now()).students
    assert (
        standing.project(student.history) == "1 of 5"
        and ANSWERS[0] in student.project("writing")["answers.md"]
    )
    assert HandInForm().name.value == "Me"


def test_copied_answers_are_flagged_one_by_one(work, do, tmp_path, monkeypatch):
    answer_all(work)
    for name in ("One", "Two"):
        monkeypatch.setenv("LABKIT_HOME", str(tmp_path / "class" / name))
        do("submit", "--name", name, status=1)
        work.write("answers.md", work.read("answers.md").replace("Forty", "Fifty"))
    group = read_class(tmp_path / "class", progress.now())
    flagged = {key.partition("#")[2] for key in group.students[0].twins if "#" in key}
    assert flagged == {question.id for question in writing.questions()} - {"effort"}
    assert as_html(group).count(b"Identical to that of: Two") == 2 * len(flagged)


def test_a_saving_that_comes_from_fewer_calls_says_so_wherever_it_is_shown(work, do):
    for number, text in ((1, first(1)), (2, RIGHT[2]["two checks"])):
        write_graph(work, number, text)
        out = do("run")
    do("submit", "--name", "Me", status=1)
    assert "failed+stale, failed+failed, passed+passed" in out
    for text in (out, work.read("submission/README.md"), work.read("submission/parallel.md")):
        assert "The runs made 26 and 22 calls" in text


def test_a_complete_drawing_earns_the_deliverable(work, do):
    complete = (
        DRAWN + "if verify stale -> refresh\nrefresh -> verify\nif implement lacks information -> research"
    )
    work.write("drawn.txt", complete)
    assert "You drew every edge" in do("run", "loop.toml")
    write_graph(work, 1, first(1))
    do("run")
    answer_all(work)
    assert counted(work) == ["graph", "implicit_edges", "retrospective"]


def test_a_drawing_is_compared_with_its_conditions(work, do):
    work.write("drawn.txt", "research -> implement\nimplement -> verify\n")
    work.write("drawn.txt", work.read("drawn.txt") + "if verify passed -> implement\nif verify failed -> end")
    out = do("run", "loop.toml")
    assert (
        "implicit edge: `if verify failed → implement`" in out
        and "implicit edge: `if verify passed → end`" in out
    )
    assert "never taken: `if verify passed → implement`" in out and "every edge" not in out


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("research", "reserch", "Did you mean `research`?"),
        ("research", "پژوهش", "is not one of `research, implement"),
        ("passed -> end", "passed -> verify", "no path from `research` to `end`"),
        ("if verify failed", "if verify fails", "begins with `if verify failed`"),
        ("research ->", "research to", "is not a rule"),
    ],
)
def test_a_drawing_with_a_slip_is_not_kept_as_the_first(work, do, old, new, said):
    work.write("drawn.txt", DRAWN.replace(old, new))
    assert said in do("run", "loop.toml", status=2) and said in do("status")
    work.write("drawn.txt", DRAWN)
    assert "if verify stale → refresh" in do("run", "loop.toml")


def test_writing_that_was_committed_on_another_branch_is_found_and_never_blocks_a_switch(work, do):
    first_question, second_question = re.findall("##.*", work.read("retrospective.md"))
    work.write("retrospective.md", f"{first_question} {ANSWERS[-2]}\n{second_question}\n")
    assert counted(work) == [] and "(you have 0) under: Which tasks" in do("status")
    work.write("retrospective.md", work.read("retrospective.md") + ANSWERS[-1])
    work.git("add", "--force", "retrospective.md")
    work.git("commit", "-m", "Mine")
    work.git("switch", HUMAN)
    do("submit", "--name", "Me", status=1)
    assert counted(work) == ["retrospective"] and ANSWERS[-2] in work.read("submission/retrospective.md")
    graph.switch(work, EXPLICIT)
    assert ANSWERS[-1] in work.read("retrospective.md")


def test_the_assignment_is_not_made_over_other_graphs_and_making_it_again_changes_nothing(work, starter):
    with pytest.raises(BadInput, match="in a new folder"):
        graph.init(starter, assignment=True)
    work.write("answers.md", "mine")
    before = work.git("show-ref", "--heads")
    graph.init(work, assignment=True)
    assert work.git("show-ref", "--heads") == before and work.read("answers.md") == "mine"
