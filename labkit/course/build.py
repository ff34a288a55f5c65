"""python -m labkit.course.build [NAME ...]: bring notebooks/en and notebooks/fa up to date.

With no NAME it runs every notebook, and records a new version of the package if one is due. With some, it
runs the notebooks that they begin and those whose code has changed. Contents and footers always follow.
"""

import os
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from subprocess import DEVNULL
from tempfile import TemporaryDirectory

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode

from labkit.course.cells import drop_widgets
from labkit.course.diagrams import draw_all
from labkit.course.editions import built, edition, sources
from labkit.errors import LabkitError, not_one_of
from labkit.files.writing import write_whole
from labkit.i18n import LANGUAGES, _
from labkit.paths import COURSE
from labkit.study.package import add_version


def main(names: list[str]) -> None:
    stems = [source.stem for source in sources()]
    for name in names:
        if not any(stem.startswith(name) for stem in stems):
            sys.exit(not_one_of(name, stems))
    if not names and (version := add_version()):
        print(f"assessment/package.toml: version {version}")
    for language in LANGUAGES:
        for path in (COURSE / "notebooks" / language).glob("*.ipynb"):
            if path.stem not in stems:
                _remove(path)
                print(f"{language}/{path.stem}: removed")
    with ProcessPoolExecutor() as pool:
        jobs = {
            f"{language}/{source.stem}": pool.submit(
                build, source, language, source.name.startswith(tuple(names) or "")
            )
            for source in sources()
            for language in LANGUAGES
        }
        for name, job in jobs.items():
            if job.result():
                print(name)
    draw_all()


def build(source: Path, language: str, run: bool) -> bool:
    """Write one notebook, and say whether it changed. Unless `run`, unchanged code keeps its outputs."""
    notebook, path = edition(source, language), built(source, language)
    before = path.read_text(encoding="utf-8") if path.exists() else ""
    if run or not _take_outputs(notebook, before):
        try:
            _run(notebook)
        except CellExecutionError as error:
            raise LabkitError(str(error), f"`{language}/{source.stem}`") from None
    notebook.metadata.language_info = {"name": "python", "pygments_lexer": "ipython3"}
    if (text := f"{nbformat.writes(notebook)}\n") != before:
        write_whole(path, text.encode())
    return text != before


def _remove(path: Path) -> None:
    """Delete a notebook whose source is gone. One that was written by hand stops the build."""
    if "labkit" not in nbformat.read(path, 4).metadata:
        raise LabkitError(_("It was not built from `notebooks/source`. Move it elsewhere."), f"`{path}`")
    path.unlink()


def _run(notebook: NotebookNode) -> None:
    with TemporaryDirectory(ignore_cleanup_errors=True) as home:
        client = NotebookClient(
            notebook, record_timing=False, store_widget_state=False, coalesce_streams=True
        )
        recorded = {"LABKIT_MODEL_URL": "", "LABKIT_MODEL": ""}  # never a live model's replies
        client.execute(cwd=home, env={**os.environ, **recorded, "LABKIT_HOME": home}, stderr=DEVNULL)
    drop_widgets(notebook.cells)


def _take_outputs(notebook: NotebookNode, saved: str) -> bool:
    """Give `notebook` the outputs of the saved one, if that has the same code."""
    try:
        old = _code(nbformat.reads(saved, 4))
    except ValueError:  # it is missing, or a merge has left conflict marks in it
        return False
    if [cell.source for cell in old] != [cell.source for cell in _code(notebook)]:
        return False
    for cell, ran in zip(_code(notebook), old, strict=True):
        cell.outputs, cell.execution_count = ran.outputs, ran.execution_count
    return True


def _code(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except LabkitError as error:
        sys.exit(str(error))
