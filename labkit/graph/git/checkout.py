"""The one place that changes the user's files: moving their checkout, wholly or not at all."""

import filecmp
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from labkit.graph.git.repository import OWN_GROUP, GitError, Repository, git

_ONLY_FORWARD = ("--ff-only", "--no-autostash", "--no-overwrite-ignore", "--strategy=recursive")


def fast_forward(repo: Repository, branch: str, tip: str, commit: str) -> bool:
    """Move `branch`, which is checked out, from `tip` to `commit`. False if it is no longer at `tip`.

    git refuses if this would touch uncommitted work.
    """
    with ThreadPoolExecutor(1) as thread:  # Ctrl+C is raised in this thread, and must not cut git off
        return thread.submit(_move, repo, branch, tip, commit).result()


def _move(repo: Repository, branch: str, tip: str, commit: str) -> bool:
    """git leaves files half written when the disk fills up, so each is first copied aside."""
    touched = [repo.store.parent / "index", *(repo.root / name for name in repo.changes(tip, commit))]
    with TemporaryDirectory(dir=repo.store) as aside:
        copies = {path: Path(aside, str(number)) for number, path in enumerate(touched) if _is_file(path)}
        for path, copy in copies.items():
            shutil.copy2(path, copy, follow_symlinks=False)
        if repo.head() != (branch, tip):
            return False
        try:
            plain = {
                f"branch.{branch}.mergeOptions": ""
            }  # a squash, or the strategy `ours`, would land nothing
            git(repo.root, "merge", "--quiet", *_ONLY_FORWARD, commit, settings=plain, **OWN_GROUP)
        except GitError:
            if repo.tip(branch) == tip:
                _put_back(touched, copies)
            raise
    return True


def _put_back(touched: list[Path], copies: dict[Path, Path]) -> None:
    """Removing and renaming need no free space."""
    for path in touched:
        if path not in copies and _is_file(path):
            path.unlink()
            with suppress(OSError):
                os.removedirs(path.parent)
    for path, copy in copies.items():
        same_kind = _is_file(path) and path.lstat().st_mode == copy.lstat().st_mode
        if copy.is_symlink() or not same_kind or not filecmp.cmp(path, copy, shallow=False):
            path.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(copy, path)


def _is_file(path: Path) -> bool:
    return path.is_symlink() or path.is_file()
