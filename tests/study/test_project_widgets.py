import csv

from labkit import graph
from labkit.study import progress, repositories
from labkit.views.graph.experiments import DrawTheLoop, Experiment1, Experiment2, Experiment3, Retrospective
from labkit.views.graph.step_through import StepThrough


def test_the_whole_project_by_buttons(home, labkit, tmp_path):
    first, second, third, last = widgets = DrawTheLoop(), Experiment2(), Experiment3(), Retrospective()
    assert not home.exists()
    first.compare.click()
    assert "at least one rule" in first.result.value
    first.box.value = "research -> implement\nimplement -> verify\nif verify failed -> implement"
    first.compare.click()
    assert "if implement lacks information → research" in first.result.value
    Experiment1().start.click()
    second.compare.click()
    assert (
        "wall time" in second.result.value
        and "different faults" not in second.result.value
        and second.image.value
    )

    third.start.click()
    assert "0912*456789" in third.result.value
    third.name.value, third.reason.value = "me", "mask <b>more</b>"
    stale = third.approve
    third.reject.click()
    stale.click()
    assert "not waiting" in third.error.value and "0912*****89" in third.result.value
    third.approve.click()
    assert "mask &lt;b&gt;more" in third.result.value
    assert [(d.actor, d.outcome) for d in graph.runs(repositories.own_folder())[-1].decisions] == [
        ("me", "rejected"),
        ("me", "approved"),
    ]

    last.submit.click()
    assert last.result.value.count("✗") == 1 and "4 of 5" in labkit("review")[1]
    last.box.value += "word " * 30
    last.submit.click()
    assert [widget.error.value for widget in widgets] == [""] * 4
    labkit("export", "-o", tmp_path / "class/me.json")
    labkit("report", tmp_path / "class", "-o", tmp_path / "r.csv")
    [row] = csv.DictReader((tmp_path / "r.csv").read_text(encoding="utf-8-sig").splitlines())
    assert row["Project 08"] == "5 of 5"


def test_the_submit_command_notes_progress(labkit):
    assert labkit("graph", "submit", "-C", repositories.own())[0] == 1
    assert len(progress.entries()[-1].data["missing"]) == 5


def test_a_file_edited_elsewhere_is_kept():
    widget = Retrospective()
    (repositories.own() / "retrospective.md").write_text("from my editor")
    widget.box.value = "from the box"
    assert (repositories.own() / "retrospective.old1.md").read_text() == "from my editor"
    assert Retrospective().box.value == "from the box"


def test_without_git_the_page_says_so_and_the_text_is_kept(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    widget = DrawTheLoop()
    widget.box.value = "research -> implement"
    widget.compare.click()
    assert "git is not installed" in widget.error.value and DrawTheLoop().box.value == "research -> implement"


def test_stepping_highlights_each_node_in_turn():
    run = graph.run(repositories.scratch(graph.BRANCHES[0]))
    widget = StepThrough(run)
    for step in run.steps:
        [shown] = [picture for picture in widget.pictures if picture.layout.display is None]
        assert (
            f"style n{list(run.workflow.nodes).index(step.node)} "
            in shown.outputs[0]["data"]["text/vnd.mermaid"]
        )
        assert step.rule in widget.result.value
        widget.next.click()
    widget.back.click()
    assert "merge → end" in widget.result.value
