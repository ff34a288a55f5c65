"""A student's copies are theirs: nothing that labkit does loses them."""

import os
import re

import pytest

from labkit.course import copies, updates
from labkit.course.diagrams import diagrams
from labkit.course.jupyter import last_language
from labkit.course.tables import fitted


@pytest.fixture
def mine(home):
    updates.update()
    return home / "notebooks/fa/00-start-here.ipynb"


@pytest.mark.parametrize(
    "name", ["0", "00", "start-here", "fa/00-start-here", "notebooks\\fa\\00-Start-Here.ipynb"]
)
def test_reset_keeps_every_old_copy(mine, labkit, name):
    clean = mine.read_bytes()
    for work in ("{damaged", "damaged again"):
        mine.write_text(work)
        assert "is damaged" in updates.update()[0]
        assert labkit("reset", name)[0] == 0 and mine.read_bytes() == clean
    assert [path.read_text() for path in sorted(mine.parent.glob("*.old*"))] == ["{damaged", "damaged again"]


def test_reset_of_an_unknown_notebook(labkit):
    status, _, err = labkit("reset", "00-strat-here")
    assert status == 2 and "Did you mean `00-start-here`" in err


def test_a_home_that_cannot_be_written(home, labkit):
    home.write_text("a file where the folder should be")
    status, _, err = labkit("start", "--no-browser")
    assert status == 2 and str(home) in err


def test_the_static_pages_need_nothing_else(labkit, tmp_path):
    assert labkit("html", tmp_path / "site")[0] == 0
    pages = list((tmp_path / "site").rglob("*.html"))
    assert len(pages) == 2 * len(copies.notebooks("en")) + 1
    for page in pages:
        html = page.read_text(encoding="utf-8")
        assert "<script" not in html and not re.search(r'src="(?!data:)', html)
        assert "Run this cell to" not in html and "language-mermaid" not in html
        assert "○ " not in html, "no exercise asks a reader to run its cell"
        for link in re.findall(r'href="(?!https://)([^"]+)"', html):
            assert (page.parent / link).exists(), (page, link)
    drawn = sum(page.read_text(encoding="utf-8").count('src="data:image/svg+xml') for page in pages)
    assert drawn >= len(list(diagrams())) > 0, "run python start.py build"
    assert "EXTERNAL_UNTRUSTED" in (tmp_path / "site/fa/00-start-here.html").read_text(encoding="utf-8")


def test_only_a_table_too_wide_for_a_phone_names_its_columns_in_each_cell():
    table = '<table><thead><tr><th>id</th><th>a "b"</th></tr></thead><tr><td>1</td><td>{}</td></tr></table>'
    wrapping, unbroken = table.format("word " * 40), table.format("X" * 40)
    assert fitted(wrapping) == f"<figure>{wrapping}</figure>"
    assert f'<td data-column="a &quot;b&quot;"><span>{"X" * 40}</span></td>' in fitted(unbroken)
    assert "data-column" not in fitted(re.sub("<thead>.*</thead>", "", unbroken))


@pytest.mark.skipif(os.name == "nt", reason="Windows has no permission bits")
@pytest.mark.parametrize("command", [["copy"], ["reset", "03"], ["export"]])
def test_the_home_is_private(home, labkit, command):
    assert labkit(*command)[0] == 0 and home.stat().st_mode & 0o077 == 0


def test_the_last_language_is_remembered(labkit):
    labkit("copy", "--lang", "en")
    assert "/en/" in labkit("reset", "03")[1].replace("\\", "/")


def test_a_switch_by_link_is_remembered_until_the_next_choice(labkit, home):
    labkit("copy", "--lang", "fa")
    os.utime(home / ".language", (1, 1))
    (workspace := home / ".jupyter/workspaces/default-37a8.jupyterlab-workspace").parent.mkdir(parents=True)
    workspace.write_text('{"data":{"main":{"current":"notebook:notebooks/en/00-start-here.ipynb"}}}')
    os.utime(workspace, (2, 2))
    assert last_language() == "en"
    labkit("copy", "--lang", "fa")
    assert last_language() == "fa"
