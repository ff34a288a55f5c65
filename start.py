"""Installs what is missing, then runs the course. Standard library only.

python start.py [--lang en]   open the course
python start.py test          run every check
python start.py build [NN]    rebuild the notebooks from their sources
python start.py stick ...     make a folder that installs with no network
python start.py COMMAND ...   any other labkit command, such as `review` or `graph run`
"""

from __future__ import annotations

import os
import re
import subprocess
import sys

from tools.environment import PYTHON, ROOT, link_labkit
from tools.install import install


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
        sys.exit(
            f"The course needs Python 3.11 or later, and this is {sys.version.split()[0]}. If you have a "
            "newer one, start it by its own name, as in `py -3.13 start.py` or `python3.13 start.py`."
        )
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
    if arguments[:1] == ["stick"]:
        env = {**os.environ, "PYTHONPATH": str(ROOT)}
        return subprocess.call([PYTHON, "-P", "-m", "tools.stick", *arguments[1:]], env=env)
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
