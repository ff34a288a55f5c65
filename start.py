"""Installs what is missing, then runs the course. Standard library only.

python start.py [--lang en]   open the course
python start.py test          run every check
python start.py build [NN]    rebuild the notebooks from their sources
python start.py COMMAND ...   any other labkit command, such as `review` or `graph run`
"""

from __future__ import annotations

import hashlib
import os
import re
import stat
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PYTHON = str(VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))


def install(requirements: str = "requirements.txt") -> None:
    """Does nothing, and needs no network, while a stamp says that these requirements are installed."""
    stamp = VENV / Path(requirements).stem.replace("requirements", "labkit-installed")
    inputs = [os.fsencode(ROOT), (ROOT / requirements).read_bytes(), (ROOT / "pyproject.toml").read_bytes()]
    wanted = hashlib.sha256(b"\0".join(inputs)).hexdigest()
    if Path(PYTHON).exists() and stamp.exists() and stamp.read_text() == wanted:
        return
    print(f"Installing {requirements}. Only this step needs the network.", flush=True)
    made = Path(PYTHON).exists() and any(VENV.glob("labkit-installed*"))
    if not made and Path(sys.prefix).resolve() != VENV:
        for old in VENV.glob("labkit-installed-*"):
            old.unlink()
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    # An interrupted install may have left a package half written. pip's cache spares a second download.
    repair = ["--ignore-installed"] if stamp.exists() and stamp.read_text() == "unfinished" else []
    stamp.write_text("unfinished")
    pip = [
        PYTHON,
        "-m",
        "pip",
        "install",
        "--disable-pip-version-check",
        "--retries",
        "10",
        "--timeout",
        "60",
    ]
    if subprocess.run([*pip, *repair, "--no-deps", "--no-compile", "-r", requirements], cwd=ROOT).returncode:
        sys.exit("The install did not finish. Run the same command again: finished downloads are kept.")
    stamp.write_text(wanted)


def link_labkit() -> None:
    """The environment finds labkit through a .pth file, and Python skips one that macOS has marked hidden."""
    for packages in VENV.glob("lib/python*/site-packages"):
        flags = [getattr(file.stat(), "st_flags", 0) for file in packages.glob("*labkit*.pth")]
        link = packages / "labkit"
        if all(flag & stat.UF_HIDDEN for flag in flags) and not os.path.lexists(link):
            link.symlink_to(Path("..", "..", "..", "..", "labkit"))


def test(options: list[str]) -> int:
    checks = [
        ["ruff", "check"],
        ["ruff", "format", "--check"],
        ["mypy"],
        ["pytest", "-n", "auto", *options],
        ["labkit", "verify"],
    ]
    failed = [check for check in checks if subprocess.run([PYTHON, "-m", *check], cwd=ROOT).returncode]
    for check in failed:
        print("FAILED:", *check)
    return 1 if failed else 0


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 (this file is what an old Python meets first)
        sys.exit("The course needs Python 3.11 or later.")
    install()
    if os.name != "nt":
        link_labkit()
    # Nothing was compiled at install time. Each module is compiled once, when it is first used.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    if arguments[:1] in (["test"], ["build"]):
        install("requirements-dev.txt")
    if arguments[:1] == ["test"]:
        return test(arguments[1:])
    if arguments[:1] == ["build"]:
        return subprocess.call([PYTHON, "-P", "-m", "labkit.course.build", *arguments[1:]])
    if not re.sub(r"--(lang|port)[ =]\S+|--no-browser", "", " ".join(arguments)).strip():
        arguments = ["start", *arguments]
    with subprocess.Popen([PYTHON, "-P", "-m", "labkit", *arguments]) as labkit:
        while True:
            try:
                return labkit.wait()
            except KeyboardInterrupt:
                continue  # it got the same Ctrl+C, and JupyterLab asks before it stops


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
