"""A new edition of a small made-up course meets a student's copies."""

import json

import pytest
from nbformat import v4

from labkit.course import copies, updates
from labkit.course.cells import digest, source
from labkit.i18n import LANGUAGES

ONE, TWO = 'answer = ...\ncheck("one", answer)', 'def f():\n    ...\ncheck(\n    "two", f)'


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """Make the course these notebooks and lab files, and start it."""
    editions = iter(range(9))

    def publish(notebooks, lab=()):
        course = tmp_path / f"course{next(editions)}"
        for module in (copies, updates):
            monkeypatch.setattr(module, "COURSE", course)
        files = {f"lab/{name}": text for name, text in dict(lab).items()}
        for name, codes in notebooks.items():
            output = v4.new_output("stream", text="the answer")
            cells = [v4.new_code_cell(code, id=f"cell-{n}", outputs=[output]) for n, code in enumerate(codes)]
            notebook = v4.new_notebook(cells=cells, metadata={"labkit": {"edition": digest(codes)}})
            files |= {f"notebooks/{language}/{name}.ipynb": json.dumps(notebook) for language in LANGUAGES}
        for name, text in files.items():
            (course / name).parent.mkdir(parents=True, exist_ok=True)
            (course / name).write_text(text)
        return updates.update()

    return publish


def edit(path, change):
    notebook = json.loads(path.read_bytes())
    change(notebook["cells"])
    path.write_text(json.dumps(notebook))
    return path.read_bytes()


def codes(path):
    return [source(cell) for cell in json.loads(path.read_bytes())["cells"]]


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_a_copy_that_was_only_run_is_replaced_or_removed_silently(publish, home):
    publish({"a": [ONE], "b": ["old"]})
    assert "the answer" not in (home / "notebooks/fa/a.ipynb").read_text()
    edit(home / "notebooks/fa/a.ipynb", lambda cells: cells[0].update(execution_count=1))
    edit(home / "notebooks/fa/b.ipynb", lambda cells: cells.append(v4.new_code_cell("")))
    assert publish({"a": ["new", ONE]}) == []
    assert names(home / "notebooks/fa") == ["a.ipynb"] and codes(home / "notebooks/fa/a.ipynb")[0] == "new"


@pytest.mark.parametrize("language", LANGUAGES)
def test_answers_follow_their_exercises_through_two_editions(publish, home, language):
    folder, answer = home / "notebooks" / language, ONE.replace("...", "helper()")
    publish({"a": ["demo", ONE, TWO, 'check("gone", ...)']})

    def work(cells):
        cells[1]["source"], cells[3]["source"] = answer, 'check("gone", 1)'
        cells.insert(1, v4.new_code_cell("def helper(): return 1"))

    mine = edit(folder / "a.ipynb", work)
    assert publish({"a": ["demo", ONE, TWO, 'check("gone", ...)']}) == []
    [notice] = publish({"b": [f"# reworded\n{TWO}"], "c": ["new", f"# reworded\n{ONE}"]})
    assert names(folder) == ["a.old1.ipynb", "b.ipynb", "c.ipynb"]
    assert (folder / "a.old1.ipynb").read_bytes() == mine
    assert updates.kept_copies() == [updates.Kept(f"notebooks/{language}/a.old1.ipynb", ["one"], ["gone"])]
    assert all(word in notice for word in ("a.old1.ipynb", "`one`", "`gone`"))
    assert codes(folder / "b.ipynb") == [f"# reworded\n{TWO}"]
    assert codes(folder / "c.ipynb") == ["new", "def helper(): return 1", answer]
    assert len(publish({"b": [TWO, ONE]})) == 1
    assert codes(folder / "b.ipynb") == [TWO, "def helper(): return 1", answer]


def test_a_students_own_notebooks_are_left_alone(publish, home):
    publish({"a": [ONE]})
    folder = home / "notebooks/en"
    (folder / "a-Copy1.ipynb").write_bytes(duplicate := (folder / "a.ipynb").read_bytes())
    (folder / "b.ipynb").write_text(own := json.dumps(v4.new_notebook(cells=[v4.new_code_cell("mine")])))
    [notice] = publish({"b": ["the course takes this name"]})
    assert (folder / "a-Copy1.ipynb").read_bytes() == duplicate
    assert (folder / "b.old1.ipynb").read_text() == own and "b.old1.ipynb" in notice


def test_the_lab(publish, home):
    files = ("evaluator.py", "run_checks.py", "cases.json", "README.md")
    publish({}, dict.fromkeys(files, "old"))
    for name in ("evaluator.py", "cases.json", "README.md"):
        (home / "lab" / name).write_text("mine")
    [notice] = publish({}, dict.fromkeys(files, "new") | {"README.md": "old"})
    assert [(home / "lab" / name).read_text() for name in files] == ["mine", "new", "new", "mine"]
    assert "cases.old1.json" in notice and (home / "lab/cases.old1.json").read_text() == "mine"


def test_an_update_that_stops_halfway_loses_nothing(publish, home, monkeypatch):
    publish({"a": [ONE]})
    edit(home / "notebooks/fa/a.ipynb", lambda cells: cells[0].update(source=ONE.replace("...", "1")))

    def full(path, notebook):
        if path.parent.name == "fa":
            raise OSError("the disk is full")

    with monkeypatch.context() as patch, pytest.raises(OSError):
        patch.setattr(updates, "write_copy", full)
        publish({"b": [ONE]})
    publish({"b": [ONE]})
    assert codes(home / "notebooks/fa/b.ipynb") == [ONE.replace("...", "1")]
