"""`{repo}` in a node's command. What finds the project from its own place must lie in the worktree."""

import filecmp
import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from labkit.errors import LabkitError
from labkit.files.reading import MB
from labkit.graph.git.worktrees import Worktree
from labkit.i18n import _

_OWN_PLACE = re.compile(
    rb"""dirname|\$\{0%|BASH_SOURCE|%~dp0|PSScriptRoot|__file__|import\.meta|MAKEFILE_LIST"""
    rb"""|(require\(|from )["']\."""  # JavaScript imports by a path from the file
)


def in_worktree(command: Sequence[str], tree: Worktree, *, verifying: bool) -> list[str]:
    """A command in which `{repo}` is the worktree, before each place that would lead to the checkout's files.

    Those are a script that asks where it lies and, for a verifier, all that is committed.
    """

    def top(found: re.Match[str]) -> str:
        name = _place(tree.repo.root, found.string[found.end() :])
        if not tree.isolation.moved(str(tree.repo.root / name)):
            return found[0]
        committed = verifying and (tree.folder / name).exists()
        if verifying and not _is_alike(tree, name):
            _refuse_if_changed(tree, name)
            if committed:
                _bring(tree, name)
        return str(tree.folder) if committed or script_in(tree, name, verifying=verifying) else found[0]

    return [re.sub(r"\{repo\}", top, word) for word in command]


def script_in(tree: Worktree, name: str, *, verifying: bool) -> Path | None:
    """The worktree's copy of the checkout's file, as the user has it now, if that file asks where it lies.

    A maker keeps the work's own version, if there is one, since it may be about to edit that.
    """
    if not (file := tree.repo.root / name).is_file() or not tree.isolation.moved(str(file)):
        return None
    with file.open("rb") as script:
        if not _OWN_PLACE.search(script.read(MB)):
            return None
    if not _is_alike(tree, name) and (verifying or not tree.changed_in(name)):
        _bring(tree, name)
    return tree.folder / name


def _place(root: Path, rest: str) -> str:
    """The path that follows a `{repo}`. In a shell's line, it ends at a space or a quote."""
    whole, cut = (end.lstrip("/\\") or "." for end in (rest, re.split(r"""[\s'";:&|]""", rest)[0]))
    return Path(whole if os.path.lexists(root / whole) else cut).as_posix()


def _is_alike(tree: Worktree, name: str) -> bool:
    return bool(filecmp.cmpfiles(tree.repo.root, tree.folder, [name], shallow=False)[0])


def _bring(tree: Worktree, name: str) -> None:
    """A node's program may be mended during a run, so the user's own file is used. It is never committed."""
    if (tree.repo.root / name).is_file():
        (tree.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (tree.folder / name).unlink(missing_ok=True)
        shutil.copy(tree.repo.root / name, tree.folder / name)
        tree.copied.add(name)


def _refuse_if_changed(tree: Worktree, place: str) -> None:
    """The checkout's copy is not the work, and the worktree's may be a judge that the maker has rewritten."""
    for name in tree.changed_in(place):
        message = _(
            "The work changed `{file}`, and `{{repo}}` gives this verifier your checkout's copy. It "
            "starts in the worktree, so name the place from there, without `{{repo}}`."
        )
        raise LabkitError(message.format(file=name))
