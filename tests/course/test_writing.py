import os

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
