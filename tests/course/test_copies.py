"""A student's copies are theirs: nothing that labkit does loses them."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from labkit.course import copies
from labkit.paths import COURSE
from labkit.project08.starter import create


@pytest.fixture
def mine(home):
    copies.copy_missing()
    return home / "notebooks/fa/03-authority.ipynb"


def test_a_newer_edition_is_offered_and_never_forced(mine):
    edited = mine.read_text(encoding="utf-8").replace("answer = ...", "answer = 1")
    mine.write_text(edited, encoding="utf-8")
    assert copies.notices("fa") == []
    mine.write_text(older := edited.replace('"edition": "', '"edition": "old'), encoding="utf-8")
    copies.copy_missing()
    [notice] = copies.notices("fa")
    assert "labkit reset fa/03-authority" in notice and mine.read_text(encoding="utf-8") == older


@pytest.mark.parametrize(
    "name", ["3", "03", "authority", "fa/03-authority", "notebooks\\fa\\03-Authority.ipynb"]
)
def test_reset_keeps_every_old_copy(mine, labkit, name):
    clean = mine.read_bytes()
    for work in ("{damaged", "damaged again"):
        mine.write_text(work)
        assert "is damaged" in copies.notices("fa")[0]
        assert labkit("reset", name)[0] == 0 and mine.read_bytes() == clean
    assert [path.read_text() for path in sorted(mine.parent.glob("*.old*"))] == ["{damaged", "damaged again"]


def test_reset_of_an_unknown_notebook(labkit):
    status, _, err = labkit("reset", "03-autority")
    assert status == 2 and "Did you mean `03-authority`" in err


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
        for link in re.findall(r'href="(?!https://)([^"]+)"', html):
            assert (page.parent / link).exists(), (page, link)
    assert "EXTERNAL_UNTRUSTED" in (tmp_path / "site/fa/06-baseline-and-shortcuts.html").read_text(
        encoding="utf-8"
    )


@pytest.mark.skipif(os.name == "nt", reason="Windows has no permission bits")
@pytest.mark.parametrize("command", [["copy"], ["reset", "03"], ["export"]])
def test_the_home_is_private(home, labkit, command):
    assert labkit(*command)[0] == 0 and home.stat().st_mode & 0o077 == 0


def test_the_last_language_is_remembered(labkit):
    labkit("copy", "--lang", "en")
    assert "/en/" in labkit("reset", "03")[1].replace("\\", "/")


def test_git_pull_after_a_days_work(tmp_path, home):
    def run(folder, *command):
        return subprocess.run(
            command, cwd=tmp_path / folder, check=True, capture_output=True, encoding="utf-8"
        ).stdout

    def publish():
        run("upstream", "git", "add", "--all")
        run("upstream", "git", "commit", "-m", "an edition")

    for folder in ("labkit", "notebooks", "assessment", "lab"):
        shutil.copytree(COURSE / folder, tmp_path / "upstream" / folder)
    shutil.copy(COURSE / ".gitignore", tmp_path / "upstream")
    create(tmp_path / "upstream")
    publish()
    run(".", "git", "clone", "upstream", "clone")
    run("clone", sys.executable, "-m", "labkit", "copy")
    name = "notebooks/fa/03-authority.ipynb"
    (home / name).write_bytes(work := (home / name).read_bytes().replace(b"answer = ...", b"answer = 1"))
    (tmp_path / "upstream" / name).write_bytes(
        (COURSE / name).read_bytes().replace(b'"edition": "', b'"edition": "new')
    )
    publish()
    run("clone", "git", "pull", "--ff-only")
    assert "`fa/03-authority` has a newer edition" in run("clone", sys.executable, "-m", "labkit", "copy")
    assert (home / name).read_bytes() == work and run("clone", "git", "status", "--porcelain") == ""
