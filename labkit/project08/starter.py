"""Makes Project 08's repository: the receipt task, its stand-in agents, and a branch for each experiment."""

from pathlib import Path

from labkit.errors import BadInput
from labkit.files.reading import FilePath
from labkit.graph.approval import state_file
from labkit.graph.engine.journal import locked
from labkit.graph.git.checkout import fast_forward
from labkit.graph.git.repository import Repository, git, switch
from labkit.graph.git.worktrees import Worktrees, new_token
from labkit.graph.spec import workflow_file
from labkit.i18n import _
from labkit.paths import COURSE

BRANCHES = EXPLICIT, PARALLEL, HUMAN = ("p08-explicit-graph", "p08-parallel", "p08-human-in-the-loop")
LOOP, DRAWN, RETROSPECTIVE = "loop.toml", "drawn.txt", "retrospective.md"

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


def create(root: Path) -> None:
    """An empty repository in an existing folder."""
    git(root, "init", "--quiet", "--template=", "--initial-branch=main")
    with (root / ".git" / "config").open("a", encoding="utf-8") as config:
        config.write(_SETTINGS)


def init(folder: FilePath) -> Path:
    """In an existing repository, only what is missing is added, and the checkout stays on its branch."""
    root = Path(folder).expanduser().absolute()
    root.mkdir(parents=True, exist_ok=True)
    if new := not (root / ".git").exists():
        create(root)
    repo = Repository(root)
    if not git(root, "rev-parse", "--verify", "HEAD", may_fail=True):
        git(root, "commit", "--quiet", "--allow-empty", "--only", "--message", "Start Project 08")
    with locked(repo) as journal:
        _add_branches(repo)
        repo.ignore(state_file.FILE)
        if not (root / state_file.FILE).exists():
            state_file.StateFile(root, journal).write(None)
    for name, text in templates().items():
        if not (root / name).exists():
            (root / name).write_text(text, encoding="utf-8")
    if new:
        switch(root, EXPLICIT)
    return root


def _add_branches(repo: Repository) -> None:
    """A branch that the student has already made gets one more commit, unless it has a workflow."""
    existing, head = repo.branches("p08-*"), git(repo.root, "rev-parse", "HEAD")
    trees = Worktrees(repo, new_token())
    try:
        for branch in BRANCHES:
            if branch in existing and git(repo.root, "ls-tree", f"refs/heads/{branch}", workflow_file.FILE):
                continue
            tree = trees.open("", start := existing.get(branch, head))
            _copy_task(tree.folder, branch)
            commit = tree.save(f"Set up {branch}")
            if branch in existing and branch == repo.branch():
                fast_forward(repo, branch, start, commit)
            else:
                git(repo.root, "branch", "--force", "--no-track", branch, commit)
    finally:
        trees.remove()


def _copy_task(folder: Path, branch: str) -> None:
    """The stand-ins rewrite the task's files, so those must not be the student's own."""
    task, ours = _FIXTURES / "task", (folder / "stand_ins" / "protocol.py").exists()
    for source in sorted(path for path in task.rglob("*.*") if path.suffix != ".pyc"):
        target = folder / (name := source.relative_to(task))
        if target.exists() and not ours:
            message = _("The starter task needs this name. Rename your file, or use an empty folder.")
            raise BadInput(message, f"`{name.as_posix()}`")
        target.parent.mkdir(exist_ok=True)
        target.write_bytes(source.read_bytes())
    if ours or not (folder / workflow_file.FILE).exists():
        (folder / workflow_file.FILE).write_bytes((_FIXTURES / "workflows" / f"{branch}.toml").read_bytes())


def templates() -> dict[str, str]:
    drawn = _(
        "The loop's steps are research, implement and verify. Write the rules that you think it follows:"
    )
    questions = (
        _("How did your way of working change, from the loop to the graph?"),
        _("Which tasks deserve a graph, and which do not?"),
    )
    return {
        DRAWN: f"# {drawn}\n# if verify failed -> implement\n",
        RETROSPECTIVE: "".join(f"## {question}\n\n\n" for question in questions),
    }
