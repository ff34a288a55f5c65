"""Installs the course into .venv, from the network or from a folder of wheels. Standard library only.

An old Python reads this file before it is turned away, so it keeps to the syntax of 3.8.
"""

from __future__ import annotations

import hashlib
import os
import platform
import re
import shutil
import stat
import subprocess
import sys
import sysconfig
import venv
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = str(VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python"))

STUDENT = "requirements.txt"
WHEELS = "wheels"  # a memory stick's folder of all that STUDENT pins
BUILDER = "setuptools"  # pip needs it to install labkit itself
LONGEST_PATH = 155  # of any file that is installed on Windows, counted from .venv
STREAMS = 4  # most of a download's time goes on waiting for each small file in turn

_NO_NETWORK = "A memory stick from your instructor needs no network."
_HTTP_PORT = "Set HTTPS_PROXY to your proxy program's HTTP port, as in http://127.0.0.1:PORT"
# What pip said, and what to tell the student. The first that fits is the cause.
_CAUSES = {
    r"SOCKS support|unsupported scheme socks|Unable to determine SOCKS": (
        f"A SOCKS proxy is set, and pip cannot use one. {_HTTP_PORT}, or turn the proxy off. {_NO_NETWORK}"
    ),
    r"No space left|Errno 28|Errno 122|WinError 112": (
        "The disk is full. The course needs about 700 MB: free that much, or move its folder to another disk."
    ),
    r"Permission denied|Read-only file system|WinError (5|32)\b": (
        "A file could not be written. Close the course if it is open, and keep its folder in a place of your "
        "own that OneDrive does not sync. If an antivirus held the file for a moment, start again."
    ),
    r"CERTIFICATE_VERIFY_FAILED": (
        "The server's certificate was refused. Check this computer's date. If a proxy or an antivirus reads "
        f"your traffic, set PIP_CERT to the file of its certificate. {_NO_NETWORK}"
    ),
    r"ProxyError|proxy URL|Proxy URL": (
        "The proxy did not let pip through. Start your proxy program, or correct or remove HTTPS_PROXY, "
        f"ALL_PROXY and the system's proxy setting. {_NO_NETWORK}"
    ),
    r"Connection|[Tt]imed out|Timeout|IncompleteRead|[Ii]ncomplete.download|SSLError|HASHES": (
        "The connection failed or broke off. Finished downloads are kept, so the same command goes on from "
        f"here. If the package index is blocked, set PIP_INDEX_URL to a mirror that you trust. {_NO_NETWORK}"
    ),
    r"HTTP error|from versions: none": (
        "The package index refused, or lacks the package named above. Set PIP_INDEX_URL to a mirror that you "
        f"trust, or HTTPS_PROXY to a proxy. {_NO_NETWORK}"
    ),
    r"No matching distribution": (
        "The package named above has no release for this Python ({python}) in your package index. Use a "
        "64-bit Python 3.11 to 3.15, on Windows the x64 one. If you do, choose a more up-to-date mirror."
    ),
}
_WRONG_STICK = {
    r"No matching distribution|is invalid|not a zip file": (
        f"The folder `{WHEELS}` has no whole copy of the package named above for this Python ({{python}}). "
        f"Copy the course from the stick again, and use a Python that {WHEELS}/README.txt names. Or delete "
        f"`{WHEELS}`, to install from the network."
    )
}


class PipFailed(Exception):
    """Holds all that pip printed."""

    def explain(self, from_stick: bool = False) -> str:
        """pip's last words, then their cause and the way out."""
        said = str(self).strip()
        causes = {**_WRONG_STICK, **_CAUSES} if from_stick else _CAUSES
        unknown = f"Delete the folder .venv, which holds none of your work, to start afresh. {_NO_NETWORK}"
        advice = next((advice for sign, advice in causes.items() if re.search(sign, said)), unknown)
        python = f"{platform.python_version()}, {sysconfig.get_platform()}"
        last = [line[:300] for line in said.splitlines()[-3:]]
        return "\n".join(["", *last, "", f"The install stopped. {advice.format(python=python)}"])


def install(requirements: str = STUDENT) -> None:
    """Does nothing, and needs no network, while a stamp says that these requirements are installed."""
    stamp = VENV / Path(requirements).stem.replace("requirements", "labkit-installed")
    inputs = [os.fsencode(ROOT), (ROOT / requirements).read_bytes(), (ROOT / "pyproject.toml").read_bytes()]
    wanted = hashlib.sha256(b"\0".join(inputs)).hexdigest()
    if Path(PYTHON).exists() and stamp.exists() and stamp.read_text() == wanted:
        return
    if not (Path(PYTHON).exists() and any(VENV.glob("labkit-installed*"))):
        _make_environment()
    # An interrupted install may have left a package half written.
    repair = stamp.exists() and stamp.read_text() == "unfinished"
    from_stick = requirements == STUDENT and (ROOT / WHEELS).is_dir()
    wheels = ROOT / WHEELS if from_stick else VENV / "downloads"
    try:
        if not from_stick:
            print(f"Downloading what {requirements} lists. Only this step needs the network.", flush=True)
            missing = [pin for pin in pins(requirements) if repair or not _has(pin)]
            download([BUILDER, *missing] if requirements == STUDENT else missing, wheels)
        print(f"Installing from {wheels.relative_to(ROOT)}. This can take a few minutes.", flush=True)
        stamp.write_text("unfinished")
        options = ["--no-index", "--find-links", str(wheels), *(["--ignore-installed"] if repair else [])]
        _pip("install", *options, "--no-compile", "-r", requirements)
    except PipFailed as failure:
        sys.exit(failure.explain(from_stick))
    stamp.write_text(wanted)
    shutil.rmtree(VENV / "downloads", ignore_errors=True)


def pins(requirements: str) -> list[str]:
    """The lines of a requirements file that name a package."""
    return re.findall(r"(?m)^\w.*", (ROOT / requirements).read_text(encoding="utf-8"))


def download(wanted: Sequence[str], folder: Path, *options: str) -> None:
    """Fetch these packages' wheels, and nothing that they depend on, several at a time."""
    command = ["download", "--only-binary=:all:", "--timeout=60", "--dest", str(folder), *options]
    shares = [wanted[first::STREAMS] for first in range(min(STREAMS, len(wanted)))]
    with ThreadPoolExecutor(STREAMS) as pool:
        list(pool.map(lambda share: _pip(*command, *share), shares))


def link_labkit() -> None:
    """The environment finds labkit through a .pth file, and Python skips one that macOS has marked hidden."""
    for packages in VENV.glob("lib/python*/site-packages"):
        flags = [getattr(file.stat(), "st_flags", 0) for file in packages.glob("*labkit*.pth")]
        link = packages / "labkit"
        if all(flag & stat.UF_HIDDEN for flag in flags) and not os.path.lexists(link):
            link.symlink_to(Path("..", "..", "..", "..", "labkit"))


def _make_environment() -> None:
    if Path(sys.prefix).resolve() == VENV:
        return
    try:
        VENV.mkdir(exist_ok=True)
        _check_path_length()
        for old in VENV.glob("labkit-installed*"):
            old.unlink()
        venv.create(VENV, with_pip=True, symlinks=os.name != "nt")
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(
            f"{error}\n\nPython could not make {VENV}. Copy the course off any memory stick or read-only "
            "place, into a folder of your own. On Debian or Ubuntu, also run: sudo apt install python3-venv"
        )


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


def _has(pin: str) -> bool:
    """Whether that very version is installed."""
    name, _, version = pin.split()[0].partition("==")
    packages = "Lib/site-packages" if os.name == "nt" else "lib/python*/site-packages"
    return any(VENV.glob(f"{packages}/{name.replace('-', '_')}-{version}.dist-info/RECORD"))


def _pip(*arguments: str) -> None:
    """Run pip, and show only which file it is fetching, or that it is trying again."""
    with subprocess.Popen(
        [PYTHON, "-m", "pip", *arguments, "--no-deps", "--no-input", "--disable-pip-version-check"],
        cwd=ROOT,
        env={**os.environ, "PYTHONIOENCODING": "utf-8", "PYTHONUNBUFFERED": "1"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as pip:
        said = ""
        for line in pip.stdout or ():
            if fetching := re.search(r"Downloading (?:\S*/)?([\w.]+)-\S+\.whl (\(.*\))", line):
                print(f"  {fetching[1]} {fetching[2]}\n", end="", flush=True)
            elif "Retrying" in line:
                print("  no answer, trying again\n", end="", flush=True)
            # A retry that worked is not the cause of a later failure.
            said = line if line.startswith("Collecting") else said + line
    if pip.returncode:
        raise PipFailed(said)
