"""python -m labkit.course.build [NAME ...]: build and run both editions of the sources that NAME begins."""

import os
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from subprocess import DEVNULL
from tempfile import TemporaryDirectory

import nbformat
from nbclient import NotebookClient

from labkit.course.editions import built, edition, sources
from labkit.files.writing import write_whole
from labkit.i18n import LANGUAGES


def build(source: Path, language: str) -> str:
    notebook = edition(source, language)
    with TemporaryDirectory(ignore_cleanup_errors=True) as home:
        client = NotebookClient(
            notebook, record_timing=False, store_widget_state=False, coalesce_streams=True
        )
        client.execute(cwd=home, env={**os.environ, "LABKIT_HOME": home}, stderr=DEVNULL)
    notebook.metadata.language_info = {"name": "python", "pygments_lexer": "ipython3"}
    for cell in notebook.cells:
        for output in cell.get("outputs", ()):
            # With no kernel a widget shows an error. The still picture beside it does not.
            output.get("data", {}).pop("application/vnd.jupyter.widget-view+json", None)
    write_whole(built(source, language), f"{nbformat.writes(notebook)}\n".encode())
    return f"{language}/{source.stem}"


if __name__ == "__main__":
    chosen = [source for source in sources() if source.name.startswith(tuple(sys.argv[1:]) or "")]
    with ProcessPoolExecutor() as pool:
        for job in [pool.submit(build, source, language) for source in chosen for language in LANGUAGES]:
            print(job.result())
