"""What building, copying and serving all need to know about a notebook's cells."""

import hashlib
from collections.abc import Iterable
from typing import Any

Cell = dict[str, Any]

_WIDGET = "application/vnd.jupyter.widget-view+json"


def digest(texts: Iterable[str]) -> str:
    """A short fingerprint. That of a notebook's cells is the name of its edition."""
    return hashlib.sha256("\0".join(texts).encode(errors="replace")).hexdigest()[:16]


def source(cell: Cell) -> str:
    return "".join(cell["source"])


def emptied(cell: Cell) -> Cell:
    """The cell as it is before it has been run."""
    return cell | {"outputs": [], "execution_count": None} if cell["cell_type"] == "code" else cell


def drop_widgets(cells: Iterable[Cell]) -> None:
    """Leave each widget's still picture alone in its place. Without its kernel a widget shows an error."""
    for cell in cells:
        for output in cell.get("outputs", ()):
            output.get("data", {}).pop(_WIDGET, None)
