"""What differs from one student's machine to the next."""

import sqlite3
import sys
from contextlib import closing
from types import SimpleNamespace

import matplotlib
import psutil
import pytest

from labkit import set_language
from labkit.canon.cases import BASELINE
from labkit.files.sqlite import Database
from labkit.paths import COURSE
from labkit.views.canon.plots import plot_gates


def journal_mode(path):
    with closing(Database(path, b"TEST", 1, ["CREATE TABLE t (x)"])) as database:
        database.commit_quickly()
    with closing(sqlite3.connect(path)) as plain:
        return plain.execute("PRAGMA journal_mode").fetchone()[0]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has drives, not mounts")
def test_a_database_that_moves_to_a_network_home_gives_up_its_write_ahead_log(tmp_path, monkeypatch):
    (home := tmp_path.resolve() / "home").mkdir()
    (tmp_path / "link").symlink_to(home)
    mounts = [SimpleNamespace(mountpoint="/", fstype="ext4")]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: mounts)
    assert journal_mode(home / "runs.sqlite") == "wal"
    mounts.append(SimpleNamespace(mountpoint=str(home), fstype="nfs4"))
    assert journal_mode(tmp_path / "link/runs.sqlite") == "delete"
    assert journal_mode(tmp_path / "home-2.sqlite") == "wal"


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows has drives")
def test_a_fixed_drive_has_the_write_ahead_log(tmp_path):
    assert journal_mode(tmp_path / "runs.sqlite") == "wal"


def test_a_plot_ignores_the_students_own_settings_and_leaves_them_alone():
    set_language("fa")
    plain = plot_gates({"A": BASELINE}).png
    with matplotlib.rc_context({"font.family": "serif", "text.color": "white", "savefig.dpi": 20}):
        assert plot_gates({"A": BASELINE}).png == plain
        assert matplotlib.rcParams["font.family"] == ["serif"]


def test_every_plot_has_the_default_style():
    for path in COURSE.glob("labkit/views/**/*.py"):
        source = path.read_text(encoding="utf-8")
        assert source.count("= axes(") == source.count("@default_style()"), path
