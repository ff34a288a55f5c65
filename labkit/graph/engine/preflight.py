"""Finds what is bound to fail before any node works, and so before an agent is paid."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from labkit.errors import LabkitError
from labkit.graph.engine import actions
from labkit.graph.engine.context import Context
from labkit.graph.engine.execution import Execution, Position
from labkit.graph.engine.functions import no_function
from labkit.graph.engine.programs import resolved
from labkit.graph.engine.step import Turn
from labkit.graph.git import supplies
from labkit.graph.git.repository import GitError, git
from labkit.graph.spec.node import Node
from labkit.graph.spec.words import Kind, Role
from labkit.i18n import _

_CANNOT_START = (126, 127, 9009)  # what a shell returns when it cannot run a program; the last is Windows'
_INSTALLS_ITSELF = re.compile(
    r"""\bpip[\d.]*(\.exe)? install\b[^;&|]* (-e ?|--editable[ =])?["']?\.(?![\w.]|/\w)"""
)
_HAS_MODULE = "import importlib.util as u, sys; sys.exit(not u.find_spec(sys.argv[1]))"


def check(execution: Execution) -> None:
    """Raise the error that a node would meet later. Once a run has begun, only committing is tried."""
    run, nodes = execution.run, list(execution.run.workflow.nodes.values())
    if any(node.edits or node.role == Role.MERGE for node in nodes):
        _can_commit(execution)
    if run.steps:
        return
    at = Position(run.workflow.state, run.base, run.base)
    for node in nodes:
        with (turn := Turn(execution, node.name, at)).named():
            _has_program(execution, node, makers=any(other.edits for other in nodes))
    _refuse_installing(run.workflow.setup)
    if run.workflow.setup or run.workflow.copy:
        _supplies_work(execution, at)
    for node in filter(lambda node: node.tests, nodes):
        with (turn := Turn(execution, node.name, at)).named(), suppress(actions.TimedOut):
            actions.in_time(lambda: _tests_start(execution, turn.context), turn.context, execution.programs)


def _can_commit(execution: Execution) -> None:
    """Make a commit that nothing points at, as the user and with their signature."""
    root, base = execution.repo.root, execution.run.base
    signed = git(root, "config", "--bool", "commit.gpgSign", may_fail=True) == "true"
    try:
        git(root, "commit-tree", *["-S"] * signed, f"{base}^{{tree}}", "-m", "labkit")
    except GitError as error:
        message = _(
            "git cannot commit here. It needs your `user.name` and `user.email`, and any signing key."
        )
        raise LabkitError(f"{message}\n{error}") from None


def _has_program(execution: Execution, node: Node, *, makers: bool) -> None:
    root = execution.repo.root
    if isinstance(node.function, str) and not (root / node.function.rpartition(":")[0]).is_file():
        raise no_function(node.function)
    if command := node.command or node.tests or [node.agent] * bool(node.agent):
        path = Path(command[0].replace("{python}", "/").replace("{repo}", "/"))
        if path.is_absolute() or path.name == command[0]:
            resolved(command, execution.repo, root)
        elif (root / path).exists() or not makers:  # otherwise a maker may be about to write it
            resolved(command, execution.repo, execution.trees.open("", execution.run.commit).folder)


def _refuse_installing(setup: Sequence[str]) -> None:
    """The environment is the user's own, and would be left pointing at a worktree that is gone."""
    if _INSTALLS_ITSELF.search(line := " ".join(setup)) and not re.search(r"(-m|uv) venv", line):
        message = _(
            "It would install a temporary worktree into your own environment. Leave it out: your editable "
            "install already leads to the worktree."
        )
        raise LabkitError(message, "`setup`")


def _supplies_work(execution: Execution, at: Position) -> None:
    """`setup` must succeed on the user's own commit, and leave nothing that a maker would then commit."""
    context = Turn(execution, execution.run.workflow.start, at).context
    context.node = Node("setup", role=Role.VERIFY)
    tree = actions.in_time(lambda: context.worktree, context, execution.programs)
    for name in tree.status()[1]:
        message = _("`{file}` would be committed. What `copy` and `setup` add must be in `.gitignore`.")
        raise LabkitError(message.format(file=name))


def _tests_start(execution: Execution, context: Context) -> None:
    """The tests may fail, since mending that is the work. They must not fail for what no maker can supply."""
    root, (program, *args) = execution.repo.root, context.node.tests
    nodes = execution.run.workflow.nodes.values()
    python = Path(program).name.strip("{}").lower().startswith("py") and "-m" in args[:-1]
    if python and Path(program).stem != "pytest" and all(arg[:1] == "-" for arg in args[: args.index("-m")]):
        options, module = args[: args.index("-m")], args[args.index("-m") + 1].partition(".")[0]
        lacks = execution.programs.run([program, *options, "-c", _HAS_MODULE, module], context).status
        if lacks and not module.startswith("test"):  # a maker may be about to write the tests
            message = _(
                "`{program}` has no module `{module}`. Install it, or name your environment's Python."
            )
            raise LabkitError(message.format(program=program, module=module))
    paid = any(node.kind == Kind.AGENT and not node.stand_in for node in nodes)
    unseen = set(supplies.not_held(root, "--ignored", "--exclude-standard")) - {"state.md"}
    if not paid and not unseen and not (root / ".gitmodules").exists():
        return
    if (output := actions.run_tests(context, execution)).status:
        advice = supplies.advice(root, context.folder, " ".join([output.report, *args]))
        if advice or output.status in _CANNOT_START:
            raise LabkitError(
                "\n".join([_("The tests cannot start."), output.report[-1000:], advice]).strip()
            )
