"""Installs the course into .venv, from the network or from a folder of wheels. Standard library only.

An old Python reads this file and those that it imports before it is turned away, so they keep to 3.8.
"""

from __future__ import annotations

import hashlib
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools import environment
from tools.causes import InstallFailed
from tools.environment import PYTHON, ROOT, VENV, release
from tools.socks import http_proxies

STUDENT = "requirements.txt"
WHEELS = "wheels"  # a memory stick's folder of all that STUDENT pins
BUILDER = "setuptools"  # pip fetches it to install labkit itself
STREAMS = 4  # most of the time goes on waiting, for the network or an antivirus, at each small file in turn


def install(requirements: str = STUDENT) -> None:
    """Does nothing, and needs no network, while a stamp says that these requirements are installed."""
    stamp = VENV / Path(requirements).stem.replace("requirements", "labkit-installed")
    inputs = [os.fsencode(ROOT), (ROOT / requirements).read_bytes(), (ROOT / "pyproject.toml").read_bytes()]
    wanted = hashlib.sha256(b"\0".join(inputs)).hexdigest()
    if not (environment.can_run() and any(VENV.glob("labkit-installed*"))):
        environment.make()
    stamped = stamp.read_text() if stamp.exists() else ""
    if stamped == wanted:
        return
    # An interrupted install may have left any package half written.
    whole = set() if stamped == "unfinished" else environment.installed()
    missing = [pin for pin in pins(requirements) if release(pin.split()[0]) not in whole]
    folder = VENV / "downloads" / wanted[:8]  # apart from what older pins left
    if from_stick := requirements == STUDENT and (ROOT / WHEELS).is_dir():
        print(f"Taking the packages from the folder `{WHEELS}`.", flush=True)
    else:
        print(f"Downloading what {requirements} lists. Only this step needs the network.", flush=True)
    source = ["--no-index", "--find-links", str(ROOT / WHEELS)] if from_stick else []
    try:
        with ThreadPoolExecutor() as meanwhile:
            own = [meanwhile.submit(_pip, "install", "-e", path, *source) for path in _editable(requirements)]
            download(missing, folder, *source)
            for package in own:
                package.result()
        print("Installing. This can take a few minutes.", flush=True)
        stamp.write_text("unfinished")
        _unpack(folder)
    except InstallFailed as failure:
        sys.exit(failure.explain(from_stick))
    except KeyboardInterrupt:
        sys.exit("\nThe install was stopped. The same command starts it again.")
    stamp.write_text(wanted)
    shutil.rmtree(folder.parent, ignore_errors=True)


def pins(requirements: str) -> list[str]:
    """The lines of a requirements file that name a package."""
    return re.findall(r"(?m)^\w.*", (ROOT / requirements).read_text(encoding="utf-8"))


def download(wanted: Sequence[str], folder: Path, *options: str) -> None:
    """Fetch these packages' wheels, and nothing that they depend on, several at a time."""
    command = ["download", "--only-binary=:all:", "--dest", str(folder), *options]
    _in_shares(lambda share: _pip(*command, *share), wanted)


def _editable(requirements: str) -> list[str]:
    return re.findall(r"(?m)^-e (.*)", (ROOT / requirements).read_text(encoding="utf-8"))


def _unpack(folder: Path) -> None:
    """Install every wheel of the folder in place of its other versions. pip would take them one by one."""
    wheels = sorted(folder.glob("*.whl"), key=lambda wheel: -wheel.stat().st_size)
    new = dict(release(wheel.name) for wheel in wheels)
    if outdated := [name for name, version in environment.installed() if new.get(name, version) != version]:
        _python("-m", "pip", "uninstall", "--yes", *outdated)
    command = ["-m", "installer", "--no-compile-bytecode", "--overwrite-existing"]
    itself = "".join(map(str, folder.glob("installer-*.whl")))  # it runs from its wheel until it is installed

    def unpack(share: Sequence[str]) -> None:
        try:
            _python(*command, *share, PYTHONPATH=itself)
        except InstallFailed:  # an antivirus held a file, or two shares made one folder at the same moment
            _python(*command, *share, PYTHONPATH=itself)

    _in_shares(unpack, [str(wheel.relative_to(ROOT)) for wheel in wheels])


def _in_shares(work: Callable[[Sequence[str]], None], items: Sequence[str]) -> None:
    with ThreadPoolExecutor(STREAMS) as pool:
        list(pool.map(work, [items[first::STREAMS] for first in range(min(STREAMS, len(items)))]))


def _pip(*arguments: str) -> None:
    with http_proxies() as proxies:
        options = ["--no-deps", "--no-input", "--disable-pip-version-check"]
        _python("-m", "pip", *arguments, *options, PIP_TIMEOUT="60", **proxies)


def _python(*arguments: str, **env: str) -> None:
    """Run the environment's Python, and show only which file pip is fetching, or that it is trying again."""
    with subprocess.Popen(
        [PYTHON, *arguments],
        cwd=ROOT,
        env={**os.environ, "PYTHONIOENCODING": "utf-8", "PYTHONUNBUFFERED": "1", **env},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as process:
        said = ""
        for line in process.stdout or ():
            if fetching := re.search(r"Downloading (?:\S*/)?([\w.]+)-\S+\.whl (\(.*\))", line):
                print(f"  {fetching[1]} {fetching[2]}\n", end="", flush=True)
            elif "Retrying" in line:
                print("  no answer, trying again\n", end="", flush=True)
            # A retry that worked is not the cause of a later failure.
            said = line if line.startswith("Collecting") else said + line
    if process.returncode:
        raise InstallFailed(said)
