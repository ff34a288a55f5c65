"""Each notebook under nbval, and `labkit verify`."""

import ast
import sys
from collections.abc import Iterator

import nbformat
from nbformat import v4

from benchmarks.timing import Row, command, race
from labkit.course.copies import notebooks
from labkit.paths import COURSE, home

NBVAL = (sys.executable, "-m", "pytest", "-q", "--nbval")


def rows() -> Iterator[Row]:
    for path in notebooks("fa"):
        notebook = nbformat.read(path, 4)
        statements = [
            node
            for cell in notebook.cells
            if cell.cell_type == "code"
            for node in ast.parse(cell.source).body
        ]
        imports = [ast.unparse(node) for node in statements if isinstance(node, ast.Import | ast.ImportFrom)]
        notebook.cells = [v4.new_code_cell("\n".join(imports))]
        nbformat.write(notebook, bare := home() / path.name)
        times = race(command(*NBVAL, path), command(*NBVAL, bare), 3)
        yield Row(
            f"nbval, {path.stem}",
            "its imports alone",
            *times,
            at_most=4 if "project" in notebook.metadata.labkit else 2,
        )
    times = race(command(sys.executable, "-m", "labkit", "verify"), command(*NBVAL, COURSE / "notebooks"), 1)
    yield Row("`labkit verify`", "`pytest --nbval notebooks`", *times, times_as_fast=1.7)
