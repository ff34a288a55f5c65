"""Joins two edits of one text."""

from pathlib import Path
from tempfile import TemporaryDirectory

from labkit.graph.git.repository import git


def both_changes(base: str, one: str, other: str) -> str:
    """A text with what each side changed in `base`. Where both changed the same lines, it has both."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        for name, text in {"one": one, "base": base, "other": other}.items():
            Path(folder, name).write_bytes(f"{text.removesuffix(chr(10))}\n".encode(errors="replace"))
        git(folder, "merge-file", "--union", "one", "base", "other")
        return Path(folder, "one").read_text(encoding="utf-8")
