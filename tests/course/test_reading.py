import os
import tracemalloc
import zipfile

import pytest
from openpyxl import Workbook

from labkit.errors import BadInput
from labkit.files.reading import MB, read_bytes
from labkit.files.spreadsheet import read_rows


def test_a_small_file_takes_little_memory_whatever_the_limit(tmp_path):
    (path := tmp_path / "file").write_bytes(b"small")
    tracemalloc.start()
    data, (_, peak) = read_bytes(path, 200 * MB), tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert data == b"small" and peak < MB


@pytest.mark.skipif(os.name == "nt", reason="a pipe has no path there")
def test_a_pipe_is_read_up_to_the_limit():
    def piped(data):
        out, into = os.pipe()
        with os.fdopen(out, "rb"), os.fdopen(into, "wb") as writer:
            writer.write(data)
            writer.close()
            return read_bytes(f"/dev/fd/{out}", 5)

    assert piped(b"12345") == b"12345"
    with pytest.raises(BadInput, match="larger than the limit"):
        piped(b"123456")


def test_a_damaged_workbook_is_named(tmp_path):
    Workbook().save(path := tmp_path / "cases.xlsx")
    with zipfile.ZipFile(path) as archive:
        part = archive.getinfo("xl/workbook.xml")
    data = bytearray(path.read_bytes())
    data[part.header_offset + 30 + len(part.filename)] = 0xFF  # its first compressed byte
    path.write_bytes(data)
    with pytest.raises(BadInput, match=r"cases\.xlsx.*not a workbook that can be opened"):
        read_rows(path, MB, len)
