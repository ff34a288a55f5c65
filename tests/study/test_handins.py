import csv
import json
import shutil

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from labkit.content import package_version
from labkit.study import assessment, check, progress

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
        check("resolved-draft", "CANONICAL")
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
        "RESOLVED means canon",
    )
    assert (rows["Student 3"]["Review"], rows["'" + NASTY]["Q1 answer"]) == ("", "'" + NASTY)


def test_the_page(labkit, folder, monkeypatch):
    monkeypatch.chdir(folder)
    assert labkit("report", ".")[0] == 0
    page = (folder / "class-report.html").read_text(encoding="utf-8")
    assert "<script" not in page and "http" not in page.replace("http-equiv", "") and "&lt;script&gt;" in page
    assert "<td>RESOLVED means canon</td><td>9</td><td>3</td>" in page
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


def test_restore_adds_and_never_removes(labkit, folder, tmp_path, monkeypatch):
    exported = progress.entries()
    assert json.loads((folder / "2.json").read_bytes())["package"] == package_version()
    monkeypatch.setenv("LABKIT_HOME", str(tmp_path / "new machine"))
    assessment.save_draft("Q6", "typed here", progress.now())
    here = progress.entries()
    assert [labkit("restore", folder / "2.json")[1][-2] for _ in range(2)] == ["4", "0"]
    assert progress.entries() == exported + here


def test_export_does_not_erase_other_work(labkit, folder):
    before = (folder / "0.json").read_bytes()
    assert labkit("export", "-o", folder / "0.json")[0] == 2 and (folder / "0.json").read_bytes() == before
    assert labkit("export", "-o", folder / "2.json")[0] == 0


def test_a_name_is_not_a_path(labkit, home):
    assert labkit("export", "--name", "../a:b")[0] == 0
    assert [path.name for path in home.iterdir()] == ["a-b_hand-in.labkit.json"]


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
