"""The course's own environment, .venv. Standard library only."""

from __future__ import annotations

import os
import platform
import re
import stat
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = str(VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))

LONGEST_PATH = 155  # of any file that is installed on Windows, counted from .venv


def can_run() -> bool:
    """Whether the environment is there, and so is the Python that it was made from."""
    return Path(PYTHON).exists() and Path(_settings().get("home", PYTHON)).exists()


def make() -> None:
    """Make the environment, or finish it. One of another Python is emptied: its packages would not fit."""
    if Path(sys.prefix).resolve() == VENV:
        return
    ours = {"version": platform.python_version(), "executable": os.path.realpath(sys.executable)}
    try:
        VENV.mkdir(exist_ok=True)
        _check_path_length()
        another = bool(found := _settings()) and not ours.items() <= found.items()
        venv.create(VENV, clear=another, with_pip=True, symlinks=os.name != "nt")
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(
            f"{error}\n\nPython could not make {VENV}. Copy the course off any memory stick or read-only "
            "place, into a folder of your own. On Debian or Ubuntu, also run: sudo apt install python3-venv"
        )


def installed() -> set[tuple[str, str]]:
    """The name and version of each package whose list of files, which is written last, is there."""
    packages = "Lib/site-packages" if os.name == "nt" else "lib/python*/site-packages"
    return {release(record.parent.stem) for record in VENV.glob(f"{packages}/*.dist-info/RECORD")}


def release(label: str) -> tuple[str, str]:
    """The name and version in a label such as `Send2Trash-2.2.0-py3-none-any` or `et-xmlfile==2.0.0`."""
    name, version, *_ = [*label.split("==" if "==" in label else "-"), ""]
    return re.sub(r"[-_.]+", "-", name).lower(), version


def link_labkit() -> None:
    """The environment finds labkit through a .pth file, and Python skips one that macOS has marked hidden."""
    for packages in VENV.glob("lib/python*/site-packages"):
        flags = [getattr(file.stat(), "st_flags", 0) for file in packages.glob("*labkit*.pth")]
        link = packages / "labkit"
        if all(flag & stat.UF_HIDDEN for flag in flags) and not os.path.lexists(link):
            link.symlink_to(Path("..", "..", "..", "..", "labkit"))


def _settings() -> dict[str, str]:
    file = VENV / "pyvenv.cfg"
    return dict(re.findall(r"(?m)^(\w+) = (.*)", file.read_text("utf-8", "replace"))) if file.exists() else {}


def _check_path_length() -> None:
    """Windows allows 259 characters unless long paths are turned on. Trying one is the sure way to know."""
    short, long = VENV / "x", VENV / ("x" * LONGEST_PATH)
    short.touch()
    short.unlink()
    try:
        long.touch()
        long.unlink()
    except OSError:
        sys.exit(
            f"The path of the course's folder is too long for this system ({len(str(ROOT))} characters; "
            "Windows allows 97). Move the folder to a shorter one, such as C:\\course, and start it there."
        )
