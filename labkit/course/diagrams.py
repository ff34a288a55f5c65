"""Mermaid diagrams as SVG files, for the static pages, which run no script. The build draws them."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from labkit.course.cells import digest, source
from labkit.course.copies import notebooks
from labkit.files.writing import write_whole
from labkit.i18n import LANGUAGES
from labkit.paths import COURSE

FENCE = re.compile(r"^```mermaid\n(.*?)\n```$", re.MULTILINE | re.DOTALL)
MIME = "text/vnd.mermaid"
_FOLDER = COURSE / "notebooks" / "diagrams"


def drawing_of(diagram: str) -> Path:
    return _FOLDER / f"{digest([_downward(diagram)])}.svg"


def _downward(diagram: str) -> str:
    """The same diagram, laid out from top to bottom, so that it fits across a phone."""
    return re.sub(r"^(graph|flowchart) LR", r"\1 TD", diagram, flags=re.MULTILINE)


def draw_all() -> None:
    """Draw each diagram of the built notebooks that has no file yet, and remove the files of the others."""
    wanted = {drawing_of(diagram): diagram for diagram in diagrams()}
    for path in set(_FOLDER.glob("*.svg")) - wanted.keys():
        path.unlink()
    for path, diagram in wanted.items():
        if not path.exists():
            import mermaidx  # a JavaScript engine, which students do not install

            write_whole(path, mermaidx.render(_downward(diagram)).svg().encode())


def diagrams() -> Iterator[str]:
    """The source of each diagram in the built notebooks' prose and outputs."""
    for path in (path for language in LANGUAGES for path in notebooks(language)):
        for cell in json.loads(path.read_bytes())["cells"]:
            yield from FENCE.findall(source(cell)) if cell["cell_type"] == "markdown" else ()
            outputs = (output.get("data", {}) for output in cell.get("outputs", ()))
            yield from ("".join(data[MIME]) for data in outputs if MIME in data)
