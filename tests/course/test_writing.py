import os
from pathlib import Path

import pytest

from labkit.files import writing


@pytest.mark.parametrize(("refusals", "left"), [(3, "new"), (99, "old")])
def test_a_file_that_another_program_holds(refusals, left, tmp_path, monkeypatch):
    (path := tmp_path / "file").write_text("old")
    replace, attempts = os.replace, iter(range(refusals, -1, -1))

    def held(source, target):
        if next(attempts):
            raise PermissionError(13, "Access is denied")
        replace(source, target)

    monkeypatch.setattr(os, "replace", held)
    monkeypatch.setattr(writing.time, "sleep", lambda seconds: None)
    if left == "new":
        writing.write_whole(path, b"new")
    else:
        with pytest.raises(PermissionError, match="file"):
            writing.write_whole(path, b"new")
    assert [file.read_text() for file in tmp_path.iterdir()] == [left]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no permission bits, and no terminal devices")
def test_a_private_file_stays_private_and_a_device_stays_a_device(tmp_path):
    (grades := tmp_path / "grades.csv").touch(mode=0o600)
    writing.write_whole(grades, b"new")
    assert (grades.read_bytes(), grades.stat().st_mode & 0o777) == (b"new", 0o600)
    screen, terminal = os.openpty()
    writing.write_whole(Path(os.ttyname(terminal)), b"shown")
    assert os.read(screen, 9) == b"shown"
    os.close(screen)
    os.close(terminal)
