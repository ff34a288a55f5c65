"""Makes a Project 08 repository: a task, its stand-in agents, and a branch for each experiment."""

from enum import StrEnum
from pathlib import Path

from labkit.errors import BadInput
from labkit.files.reading import FilePath
from labkit.files.writing import write_whole
from labkit.graph.approval import state_file
from labkit.graph.engine.journal import locked
from labkit.graph.git.checkout import fast_forward
from labkit.graph.git.repository import Repository, git, switch
from labkit.graph.git.worktrees import Worktrees, new_token
from labkit.graph.spec import workflow_file
from labkit.i18n import _
from labkit.paths import COURSE
from labkit.project08 import writing
from labkit.project08.recognition import BRANCHES, EXPLICIT, is_example

_FIXTURES = COURSE / "fixtures" / "project08"

# A new repository must work with no identity, and whatever the user's own git settings are.
_SETTINGS = """
[user]
    name = labkit
    email = labkit@localhost
[commit]
    gpgSign = false
[merge]
    verifySignatures = false
[core]
    hooksPath = .git/hooks
    excludesFile = .git/info/exclude
    autocrlf = false
    fsmonitor = false
[maintenance]
    auto = false
"""


class Task(StrEnum):
    """What a repository's graphs work on. The first two are named after their folders of fixtures."""

    EXAMPLE = "task"  # the receipt, whose graphs are given
    ASSIGNMENT = "assignment"  # the library, whose graphs the student writes
    OWN = "own"


_LOOP_STEPS = {
    Task.EXAMPLE: ("research", "implement", "verify"),
    Task.ASSIGNMENT: ("research", "implement", "verify", "refresh"),
}
_AGENTS_WRITE = [f"library/{name}" for name in ("days.py", "fine.py", "notice.py", "closed.txt")]


def create(root: Path) -> None:
    """An empty repository in an existing folder."""
    git(root, "init", "--quiet", "--template=", "--initial-branch=main")
    with (root / ".git" / "config").open("a", encoding="utf-8") as config:
        config.write(_SETTINGS)


def init(folder: FilePath, *, assignment: bool = False) -> Path:
    """Make the worked example, or the assignment, in a folder.

    In an existing repository, only what is missing is added, and the checkout stays on its branch.
    """
    root = Path(folder).expanduser().absolute()
    root.mkdir(parents=True, exist_ok=True)
    if new := not (root / ".git").exists():
        create(root)
    repo = Repository(root)
    if not git(root, "rev-parse", "--verify", "HEAD", may_fail=True):
        git(root, "commit", "--quiet", "--allow-empty", "--only", "--message", "Start Project 08")
    with locked(repo) as journal:
        _add_branches(repo, Task.ASSIGNMENT if assignment else Task.EXAMPLE)
        repo.ignore(state_file.FILE)
        if not (root / state_file.FILE).exists():
            state_file.StateFile(root, journal).write(None)
    writing.add_templates(repo, loop_steps(task := task_of(repo)), answers=task != Task.EXAMPLE)
    if new:
        switch(root, EXPLICIT)
    return root


def task_of(repo: Repository) -> Task:
    """The task on the experiments' branches."""
    if any(writing.committed(repo, branch, "mocks/briefing.py") for branch in BRANCHES):
        return Task.ASSIGNMENT
    return Task.EXAMPLE if all(is_example(workflow_text(repo, name)) for name in BRANCHES) else Task.OWN


def loop_steps(task: Task) -> tuple[str, ...]:
    """The steps that a drawing of a task's loop may name. Of a student's own loop, labkit knows none."""
    return _LOOP_STEPS.get(task, ())


def workflow_text(repo: Repository, branch: str) -> str:
    """A branch's workflow.toml: as it is on disk for the current branch, and as committed for another."""
    if branch == repo.branch():
        return writing.on_disk(repo, workflow_file.FILE)
    return writing.committed(repo, branch, workflow_file.FILE)


def example(branch: str) -> str:
    """The worked example's workflow.toml for a branch."""
    return (_FIXTURES / "workflows" / f"{branch}.toml").read_text(encoding="utf-8")


def copy_task(folder: Path, task: Task) -> None:
    """Write a task's files as they are before any agent has worked."""
    for name, source in _files(task).items():
        write_whole(folder / name, source.read_bytes())


def rewind(repo: Repository) -> bool:
    """Commit the assignment's unsolved code to the current branch. False if the branch has it already."""
    trees, branch, given = Worktrees(repo, new_token()), repo.branch(), _files(Task.ASSIGNMENT)
    try:
        tree = trees.open("", tip := repo.tip(branch))
        for name in _AGENTS_WRITE:
            write_whole(tree.folder / name, given[name].read_bytes())
        commit = tree.save("Put the library's code back to its start")
        return commit != tip and fast_forward(repo, branch, tip, commit)
    finally:
        trees.remove()


def _files(task: Task) -> dict[str, Path]:
    found = sorted(path for path in (_FIXTURES / task).rglob("*.*") if path.suffix != ".pyc")
    return {path.relative_to(_FIXTURES / task).as_posix(): path for path in found}


def _add_branches(repo: Repository, task: Task) -> None:
    """A branch that the student has already made gets one more commit, unless it has a workflow."""
    existing, head = repo.branches("p08-*"), git(repo.root, "rev-parse", "HEAD")
    ready = [name for name in BRANCHES if writing.committed(repo, name, workflow_file.FILE)]
    if ready and task == Task.ASSIGNMENT != task_of(repo):
        raise BadInput(
            _("Its branches hold other graphs. Make the assignment in a new folder."), f"`{repo.root}`"
        )
    trees = Worktrees(repo, new_token())
    try:
        for branch in (name for name in BRANCHES if name not in ready):
            tree = trees.open("", start := existing.get(branch, head))
            _set_up(tree.folder, task, branch)
            commit = tree.save(f"Set up {branch}")
            if branch in existing and branch == repo.branch():
                fast_forward(repo, branch, start, commit)
            else:
                git(repo.root, "branch", "--force", "--no-track", branch, commit)
    finally:
        trees.remove()


def _set_up(folder: Path, task: Task, branch: str) -> None:
    """The stand-ins rewrite the task's files, so those must not be the student's own."""
    taken = [name for name in _files(task) if (folder / name).exists()]
    if not (ours := len(taken) == len(_files(task))) and taken:
        message = _("The starter task needs this name. Rename your file, or use an empty folder.")
        raise BadInput(message, f"`{taken[0]}`")
    copy_task(folder, task)
    if ours or not (folder / workflow_file.FILE).exists():
        text = example(branch) if task == Task.EXAMPLE else _empty_workflow(branch)
        (folder / workflow_file.FILE).write_bytes(text.encode())


def _empty_workflow(branch: str) -> str:
    """Each branch has its own, so that git never carries one experiment's edits over another's."""
    note = _("Write the graph of experiment {number} here.", number=BRANCHES.index(branch) + 1)
    return f'# {note}\nname = "library"\nmax_rounds = 15\nrules = [\n]\n\n[state]\n'
