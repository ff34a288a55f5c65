"""Merges. Each is made in a worktree, so that a conflict never reaches the user's files."""

from collections.abc import Sequence

from labkit.graph.git.repository import GitError, paths
from labkit.graph.git.worktrees import Worktree, Worktrees
from labkit.i18n import _

# Each spelled out, since the user's settings could squash a merge, or choose a strategy that drops one side.
_MERGE = ("merge", "--quiet", "--no-ff", "--no-squash", "--no-edit", "--strategy=recursive")


class MergeConflict(Exception):
    """Two lines of work do not go together. The text says where."""


def combine(trees: Worktrees, base: str, commits: Sequence[str], message: str) -> str:
    """One commit with the work of all `commits`, each of which builds on `base`."""
    if len(commits) <= 1:
        return commits[0] if commits else base
    tree = trees.open("", base)
    for commit in commits:
        _attempt(tree, *_MERGE, "--commit", "-m", message, commit)
    return tree.keep(tree.git("rev-parse", "HEAD"))


def onto(trees: Worktrees, tip: str, base: str, work: str, message: str) -> str:
    """A commit that follows `tip`, and adds to it the change from `base` to `work` and nothing else."""
    repo, tree = trees.repo, trees.open("", tip)
    if not (repo.holds(tip, base) and repo.holds(work, base)):
        # History was rewritten. A merge would bring the dropped commits back, so only the change is carried.
        change = tree.git("commit-tree", repo.tree(work), "-p", base, "-m", message)
        _attempt(tree, "cherry-pick", "--no-commit", "--strategy=recursive", change)
        expected, merged = tree.git("write-tree"), tree.save(message)
    else:
        expected = repo.tree(work)
        if tip != base:
            _attempt(tree, *_MERGE, "--no-commit", work)
            expected = tree.git("write-tree")
            tree.git("reset", "--quiet", "--hard")
        _attempt(tree, *_MERGE, "--commit", "-m", message, work)
        merged = tree.keep(tree.git("rev-parse", "HEAD"))
    if repo.tree(merged) != expected:
        files = ", ".join(repo.changes(expected, merged))
        raise MergeConflict(_("A hook changed `{files}` during the merge, after verification.", files=files))
    return merged


def _attempt(tree: Worktree, *command: str) -> None:
    try:
        tree.git(*command)
    except GitError:
        if files := dict.fromkeys(entry.partition("\t")[2] for entry in paths(tree.folder, "ls-files", "-u")):
            message = _("Both sides changed the same lines of `{files}`.", files=", ".join(files))
            raise MergeConflict(message) from None
        raise
