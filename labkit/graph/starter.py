"""Makes Project 08's repository: the receipt task, its stand-in agents, and a branch for each experiment."""

from pathlib import Path

from labkit.errors import BadInput
from labkit.graph import spec_file, state_file
from labkit.graph.git import Repository, git, switch
from labkit.graph.runner import locked
from labkit.graph.worktrees import Worktrees, new_token
from labkit.i18n import _
from labkit.paths import COURSE
from labkit.text import FilePath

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


def init(folder: FilePath) -> Path:
    """In an existing repository, only what is missing is added, and the checkout stays on its branch."""
    root = Path(folder).expanduser().absolute()
    root.mkdir(parents=True, exist_ok=True)
    if new := not (root / ".git").exists():
        git(root, "init", "--quiet", "--template=", "--initial-branch=main")
        with (root / ".git" / "config").open("a", encoding="utf-8") as config:
            config.write(_SETTINGS)
        git(root, "commit", "--quiet", "--allow-empty", "--message", "Start Project 08")
    repo = Repository(root)
    with locked(repo) as journal:
        _add_branches(repo)
        repo.ignore(state_file.FILE)
        if not (root / state_file.FILE).exists():
            state_file.StateFile(root, journal).write(None)
    for name, text in _templates().items():
        if not (root / name).exists():
            (root / name).write_text(text, encoding="utf-8")
    if new:
        switch(root, EXPLICIT)
    return root


def _add_branches(repo: Repository) -> None:
    existing = repo.branches("p08-*")
    if not (base := git(repo.root, "rev-parse", "--verify", "HEAD", may_fail=True)):
        raise BadInput(_("A run needs a branch with at least one commit. Switch to one."))
    trees = Worktrees(repo, new_token())
    try:
        for branch in (branch for branch in BRANCHES if branch not in existing):
            folder = trees.open("", base)
            _copy_task(folder)
            if not (workflow := folder / spec_file.FILE).exists():
                workflow.write_bytes((_FIXTURES / "workflows" / f"{branch}.toml").read_bytes())
            git(repo.root, "branch", "--no-track", branch, trees.commit(folder, f"Set up {branch}"))
    finally:
        trees.remove()


def _copy_task(folder: Path) -> None:
    """The stand-ins rewrite the task's files, so they must not be the student's own."""
    task = _FIXTURES / "task"
    for source in sorted(path for path in task.rglob("*.*") if path.suffix != ".pyc"):
        target = folder / (name := source.relative_to(task))
        if target.exists():
            message = _("The starter task needs this name. Rename your file, or use an empty folder.")
            raise BadInput(message, f"`{name.as_posix()}`")
        target.parent.mkdir(exist_ok=True)
        target.write_bytes(source.read_bytes())


def _templates() -> dict[str, str]:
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
