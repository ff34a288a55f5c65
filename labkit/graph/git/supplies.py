"""What a worktree needs and no commit holds: submodules, and the ignored files that a workflow names."""

import re
import shutil
from collections.abc import Sequence
from pathlib import Path, PurePath

from labkit.errors import LabkitError
from labkit.graph.git.isolation import Isolation
from labkit.graph.git.repository import git, paths
from labkit.i18n import _

PACKAGES = ("lib/*/site-packages", "Lib/site-packages")  # where an environment keeps them

_MODULE = re.compile(r"(?:No module named|cannot import name|Cannot find (?:module|package)) '?([@\w./-]+)")
_PROGRAM = re.compile(r"(?<![\w./-])([\w./-]+)(?:: (?:command )?not found|' is not recognized)")
_ABSENT = re.compile(
    r"(?i)no such|not ?found|missing|not exist|no rule to|(can ?not|can't|could not) (find|open|read)"
)
_FILE = re.compile(r"""['"`]([^'"`\n]{1,200})['"`]|([\w./\\-]+)""")


def submodules(folder: Path) -> dict[str, str]:
    """The repositories that the index names in place of files, each with its commit."""
    entries = (entry.partition("\t") for entry in paths(folder, "ls-files", "--stage"))
    return {name: about.split()[1] for about, _tab, name in entries if about.startswith("160000")}


def add_submodules(root: Path, folder: Path) -> None:
    """Fill in a worktree's submodules from the checkout's own, so that no network is needed."""
    for name, commit in submodules(folder).items() if (folder / ".gitmodules").exists() else ():
        if (root / name / ".git").exists():
            options = ("--quiet", "--shared", "--no-checkout", "--template=")
            git(folder, "clone", *options, "--", root / name, folder / name)
            git(folder / name, "checkout", "--quiet", "--detach", commit)
            add_submodules(root / name, folder / name)


def ignored(root: Path, patterns: Sequence[str]) -> list[str]:
    """The checkout's ignored files that the patterns match. Each pattern must match one."""
    found = []
    for pattern in patterns:
        if not (
            names := paths(root, "ls-files", "--others", "--ignored", "--exclude-standard", "--", pattern)
        ):
            message = _(
                "Your checkout has no ignored file like `{pattern}`. Make it, or add it to `.gitignore`."
            )
            raise LabkitError(message.format(pattern=pattern), "`copy`")
        found += names
    return found


def copy(root: Path, folder: Path, names: Sequence[str], isolation: Isolation) -> list[str]:
    """Copy files into a worktree, and return those that its commit did not already hold."""
    copied = [name for name in dict.fromkeys(names) if not (folder / name).exists()]
    for name in copied:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if (root / name).is_dir() and not (root / name).is_symlink():  # git lists a nested repository whole
            shutil.copytree(root / name, folder / name, symlinks=True)
        elif (root / name).is_symlink() and (root / name).readlink().is_absolute():
            target = str((root / name).readlink())
            (folder / name).symlink_to(isolation.moved(target) or target, (root / name).is_dir())
        else:
            shutil.copy2(root / name, folder / name, follow_symlinks=False)
    return copied


def not_held(root: Path, *options: str) -> list[str]:
    """The checkout's files and whole folders that git does not hold, less Python's bytecode."""
    names = paths(root, "ls-files", "--others", "--directory", "--no-empty-directory", *options)
    return [name.rstrip("/") for name in names if "__pycache__" not in name]


def advice(root: Path, folder: Path, printed: str) -> str:
    """How to supply what a failed program asked for and the worktree lacks. Empty if it lacks nothing."""
    printed = printed.replace(str(folder), ".")
    modules = {part for name in _MODULE.findall(printed) for part in re.split(r"[./]", name) if part}
    programs = {name for name in _PROGRAM.findall(printed) if "/" not in name}
    packages = set(re.findall(r"No module named '?(\w+)(?![\w.])", printed))
    return (
        _unused_environment(root, packages | programs)
        or _absent_file(root, folder, printed, modules, programs)
        or _empty_submodule(folder, printed)
    )


def environments(root: Path) -> list[Path]:
    """The virtual environments at the top of a checkout."""
    return [file.parent for file in root.glob("*/pyvenv.cfg")]


def _unused_environment(root: Path, wanted: set[str]) -> str:
    places = (*PACKAGES, "bin", "Scripts")
    for environment in environments(root):
        installed = {path.stem for place in places for path in environment.glob(f"{place}/*")}
        for name in sorted(wanted & installed):
            message = _("`{module}` is installed in `{name}`. Run the tests with the Python that is there.")
            return message.format(module=name, name=environment.name)
    return ""


def _absent_file(root: Path, folder: Path, printed: str, modules: set[str], programs: set[str]) -> str:
    words = (
        (quoted, bare.rstrip("."))
        for quoted, bare in _FILE.findall("\n".join(filter(_ABSENT.search, printed.splitlines())))
    )
    files = {PurePath(quoted or bare) for quoted, bare in words if quoted or set(bare) & set("./\\")}
    files = {file for file in files if not file.is_absolute() and file.parts}
    inside = [*modules, *(f"{name}.py" for name in modules), *(f".bin/{name}" for name in programs)]
    for name in not_held(root):
        place = PurePath(name)
        if not (folder / name).exists() and (
            place.name.partition(".")[0] in modules
            or any(
                file.is_relative_to(place) or place.parts[-len(file.parts) :] == file.parts for file in files
            )
            or any((root / name / file).exists() for file in inside)
        ):
            message = _(
                "`{files}` is in your checkout but in no commit, so a worktree lacks it. Commit it, and if "
                "a node has already worked, run with `--again`. If git "
                'ignores it, put `copy = ["{files}"]` at the top of the workflow, or a `setup` that makes '
                "it. If a node is to write it, move yours away."
            )
            return message.format(files=name)
    return ""


def _empty_submodule(folder: Path, printed: str) -> str:
    for name in submodules(folder):
        if PurePath(name).name in printed and not any((folder / name).iterdir()):
            message = _(
                "The submodule `{name}` is empty in your checkout. Run `git submodule update --init`."
            )
            return message.format(name=name)
    return ""
