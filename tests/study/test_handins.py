import csv
import json
import os
import shutil
from datetime import datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from labkit.content import package_version
from labkit.study import assessment, check, progress
from labkit.study.misconceptions import MISCONCEPTIONS
from labkit.study.owner import owner

BELIEF = next(iter(MISCONCEPTIONS))
NASTY = "=HYPERLINK(1)<script>alert(1)</script>"


@pytest.fixture
def folder(tmp_path, monkeypatch, labkit):
    """Three students' hand-ins."""
    for number, (name, text) in enumerate(
        [("دانشجوی یک", "پاسخ من\nخط دوم"), (NASTY, NASTY), ("Student 3", "x")]
    ):
        monkeypatch.setenv("LABKIT_HOME", str(tmp_path / f"home{number}"))
        assessment.save_draft("Q2", "unfinished", progress.now())
        assessment.mark(
            assessment.commit("Q1", 1, text, ["ai"], progress.now()),
            ["boundary"],
            number == 2,
            progress.now(),
        )
        progress.record("exercise", "gone", progress.now(), once=True, right=False, misconceptions=[BELIEF])
        assert labkit("export", "--name", name, "-o", tmp_path / "class" / f"{number}.json")[0] == 0
    return tmp_path / "class"


def table(labkit, folder):
    status, _, notes = labkit("report", folder, "-o", folder / "r.csv")
    assert status == 0 and (folder / "r.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    with (folder / "r.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["Student"]: row for row in csv.DictReader(file)}, notes


def test_the_csv(labkit, folder):
    rows, notes = table(labkit, folder)
    assert notes == "" and list(rows) == ["'" + NASTY, "Student 3", "دانشجوی یک"]
    row = rows["دانشجوی یک"]
    assert (row["Q1 (self-marked)"], row["Review"], row["Q1 answer"]) == (
        "needs review",
        "Q1",
        "پاسخ من\nخط دوم",
    )
    assert (row["The lesson's boundary (self-marked)"], row["Misconceptions"]) == (
        "✓",
        MISCONCEPTIONS[BELIEF].name,
    )
    assert (rows["Student 3"]["Review"], rows["'" + NASTY]["Q1 answer"]) == ("", "'" + NASTY)


def test_the_page(labkit, folder, monkeypatch):
    monkeypatch.chdir(folder)
    assert labkit("report", ".")[0] == 0
    page = (folder / "class-report.html").read_text(encoding="utf-8")
    assert "<script" not in page and "http" not in page.replace("http-equiv", "") and "&lt;script&gt;" in page
    assert f"<td>{MISCONCEPTIONS[BELIEF].section}</td><td>3</td>" in page
    assert all(text in page for text in ("پاسخ من", "Used: an AI", "A colleague reports", "own judgement"))


def test_damaged_and_repeated_files_are_named_and_the_rest_go_on(labkit, folder):
    (folder / "cut.json").write_bytes((folder / "0.json").read_bytes()[:-20])
    (folder / "notes.docx").write_bytes(b"PK\x03\x04\xff")
    (folder / "big.json").write_bytes(b" " * 5_000_001)
    shutil.copy(folder / "0.json", folder / "again.txt")
    check("warm-up", "CANONICAL")
    labkit("export", "--name", "student 3", "-o", folder / "later" / "2.json")
    rows, notes = table(labkit, folder)
    assert len(rows) == 3 and rows["student 3"]["Exercises"] == "1"
    assert all(
        text in notes
        for text in ("`cut.json`", "`notes.docx`", "5 MB", "`again.txt` repeats", "`2.json` repeats")
    )


def test_namesakes_both_stay(labkit, folder):
    data = json.loads((folder / "0.json").read_bytes())
    (folder / "0.json").write_bytes(json.dumps(data | {"name": "Student 3"}, indent=2).encode("utf-16"))
    _, out, notes = labkit("report", folder, "-o", folder / "r.html")
    assert "Students: 3" in out and "one name but different work" in notes


JUNK = st.sampled_from([None, True, -1, 10**30, "", "\ud800", "0001-01-01T00:00+05:00", "mark", [], [[]], {}])


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.data())
def test_no_damage_to_one_hand_in_stops_the_report(labkit, folder, data):
    node = whole = json.loads((folder / "0.json").read_bytes())
    while True:
        key = data.draw(st.sampled_from(list(node) if isinstance(node, dict) else range(len(node))))
        if not (isinstance(node[key], dict | list) and node[key]):
            break
        node = node[key]
    node[key] = data.draw(JUNK)
    (folder / "1.json").write_text(json.dumps(whole))
    assert labkit("report", folder, "-o", folder / "r.html")[0] == 0
    assert "Student 3" in table(labkit, folder)[0]


def test_restore_names_the_owner_and_never_removes(labkit, folder, tmp_path, monkeypatch):
    exported, student = progress.entries(), owner()
    assert json.loads((folder / "2.json").read_bytes())["package"] == package_version()
    monkeypatch.setenv("LABKIT_HOME", str(tmp_path / "new machine"))
    assessment.save_draft("Q6", "typed here", progress.now())
    here = progress.entries()
    status, _, err = labkit("restore", folder / "2.json")
    assert status == 2 and "Student 3" in err and progress.entries() == here
    assert labkit("restore", folder / "2.json", "--merge")[1].endswith(
        "Student 3.\nEntries added to your progress: 4\n"
    )
    assert labkit("restore", folder / "2.json")[1].endswith(": 0\n")
    assert labkit("restore", folder / "0.json")[0] == 2
    assert progress.entries() == exported + here and owner() == student


def test_restore_does_not_take_a_namesake_for_the_student(labkit, folder):
    data = json.loads((folder / "0.json").read_bytes())
    (folder / "0.json").write_text(json.dumps(data | {"name": "Student 3"}))
    assert labkit("restore", folder / "0.json")[0] == 2


def test_one_student_on_two_machines_is_one_row(labkit, folder, tmp_path, monkeypatch):
    third = os.environ["LABKIT_HOME"]
    monkeypatch.setenv("LABKIT_HOME", str(tmp_path / "new machine"))
    progress.record("exercise", "gone", progress.now(), once=True, right=False, misconceptions=[BELIEF])
    assert labkit("restore", folder / "2.json")[0] == 0
    assessment.commit("Q4", 0, "on the new one", [], progress.now())
    labkit("export", "-o", folder / "new.json")
    monkeypatch.setenv("LABKIT_HOME", third)
    assessment.commit("Q5", 0, "on the old one", [], progress.now())
    labkit("export", "-o", folder / "2.json")
    rows, notes = table(labkit, folder)
    assert "Students: 3" in labkit("report", folder, "-o", folder / "r.html")[1] and "shown together" in notes
    assert [rows["Student 3"][f"Q{n} answer"] for n in (4, 5)] == ["on the new one", "on the old one"]


def test_a_mark_stands_beside_its_own_answer_aids_and_local_date(labkit, folder):
    assessment.commit("Q1", 2, "I don't know", ["notes"], datetime.fromisoformat("2020-01-02T01:00+03:30"))
    out = labkit("export", "-o", folder / "2.json")[1]
    assert "not committed: `Q2`" in out and "not marked: `Q1`" in out
    row = table(labkit, folder)[0]["Student 3"]
    columns = ("Q1 (self-marked)", "Q1 answer", "Q1 aids", "Q1 date", "The lesson's boundary (self-marked)")
    assert [row[name] for name in columns] == [
        "not marked",
        "I don't know",
        "Used: my notes",
        "2020-01-02",
        "",
    ]
    assert row["Q2 (self-marked)"] == "draft, not committed"
    labkit("report", folder, "-o", folder / "r.html")
    page = (folder / "r.html").read_text(encoding="utf-8")
    assert "Used: an AI · got it" in page and "2020-01-02</bdi> · Used: my notes · not marked" in page


def test_project_08_and_identical_work(labkit, folder, tmp_path, monkeypatch):
    for number, answer in enumerate(["Scope و Lifetime یکی نیستند", "scope  و lifetime یكی نیستند"]):
        monkeypatch.setenv("LABKIT_HOME", str(tmp_path / f"home{2 * number}"))
        assessment.commit("Q3", 0, answer, [], progress.now())
        progress.record(
            "project",
            "P08",
            progress.now(),
            done=["graph"],
            missing=["parallel"],
            workflows={"workflow.toml": "the same workflow"},
            drawing={"graph.md": f"drawing {number}"},
            writing={"retrospective.md": f"{NASTY} {number}"},
            decisions=[{"decision": "rejected", "reason": "it leaks"}],
        )
        labkit("export", "-o", folder / f"{2 * number}.json")
    rows = table(labkit, folder)[0]
    row = rows["Student 3"]
    assert row["Identical"] == "\n".join(
        f"{what}: Identical to that of: دانشجوی یک" for what in ("Q3", "workflow.toml")
    )
    assert (row["Project 08"], row["Drawing"], rows["'" + NASTY]["Identical"]) == (
        "1 of 2",
        "graph.md:\ndrawing 1",
        "",
    )
    assert row["Human decisions, with their reasons"] == "rejected · it leaks"
    labkit("report", folder, "-o", folder / "r.html")
    for half in (folder / "r.html").read_text(encoding="utf-8").split("Student by student"):
        assert all(text in half for text in ("drawing 1", "it leaks", 'dir="rtl">Scope و'))
        assert half.count("<mark>") == 4 and "<script" not in half


def test_a_huge_paste_does_not_block_the_hand_in(labkit, folder):
    for number in range(60):
        assessment.save_draft("Q3", f"{number}" + "س" * 50_000, progress.now())
    status, out, _ = labkit("export", "-o", folder / "2.json")
    assert status == 0 and "`Q3` is cut" in out and table(labkit, folder)[0]["Student 3"]["Q1 answer"] == "x"
    assert len(progress.entries("Q3")) == 60


def test_work_on_what_has_left_the_course_opens_whole(labkit, folder):
    for question, variant in (("Q1", 99), ("Q99", 0)):
        data = {"text": f"old {question}", "variant": variant, "aids": [], "package": "0"}
        assessment.mark(
            progress.record("answer", question, progress.now(), **data), [], False, progress.now()
        )
    assert labkit("export", "-o", folder / "2.json")[0] == labkit("review")[0] == 0
    row = table(labkit, folder)[0]["Student 3"]
    assert (row["Q1 answer"], row["Q99 answer"]) == ("old Q1", "old Q99")
    labkit("report", folder, "-o", folder / "r.html")
    assert (folder / "r.html").read_text(encoding="utf-8").count("no longer in the course") == 4


def test_an_edited_report_is_kept(labkit, folder):
    table(labkit, folder)
    (folder / "0.json").unlink()
    table(labkit, folder)
    assert list(folder.glob("r.old*")) == []
    (folder / "r.csv").write_bytes(graded := (folder / "r.csv").read_bytes() + b",18")
    table(labkit, folder)
    assert (folder / "r.old1.csv").read_bytes() == graded


@pytest.mark.skipif(os.name == "nt", reason="making a link needs a privilege there")
def test_links_are_followed_or_named(labkit, folder, tmp_path):
    (elsewhere := tmp_path / "group").mkdir()
    (folder / "2.json").rename(elsewhere / "2.json")
    for name, target in {"group": elsewhere, "circle": folder, "broken": tmp_path / "nothing"}.items():
        (folder / name).symlink_to(target)
    rows, notes = table(labkit, folder)
    assert len(rows) == 3 and notes.count("Left out") == 1 and "`broken`" in notes


def test_export_leaves_another_students_file(labkit, tmp_path, monkeypatch):
    for name, status in (("First", 0), ("Second", 2)):
        monkeypatch.setenv("LABKIT_HOME", str(tmp_path / name))
        assert labkit("export", "--name", name, "-o", tmp_path / "mine.json")[0] == status


def test_export_does_not_erase_other_work(labkit, folder):
    before = (folder / "0.json").read_bytes()
    assert labkit("export", "-o", folder / "0.json")[0] == 2 and (folder / "0.json").read_bytes() == before
    assert labkit("export", "-o", folder / "2.json")[0] == 0


def test_a_name_is_not_a_path(labkit, home):
    assert labkit("export", "--name", "../a:b")[0] == 0
    assert [path.name for path in home.glob("[!.]*")] == ["a-b_hand-in.labkit.json"]


def test_bad_arguments(labkit, tmp_path):
    for arguments in (
        ["report", tmp_path],
        ["report", tmp_path / "none"],
        ["report", tmp_path, "-o", "r.pdf"],
        ["restore", tmp_path],
    ):
        assert labkit(*arguments)[0] == 2


@pytest.mark.parametrize("name", [".labkit.json", "mine.html", "no extension"])
def test_any_file_name_will_do(labkit, folder, name):
    (folder / "2.json").rename(folder / name)
    (folder / ".DS_Store").write_bytes(b"\0")
    rows, notes = table(labkit, folder)
    assert "Student 3" in rows and notes == ""
