"""Makes the folder for a memory stick: the course, and every wheel that its install needs."""

import argparse
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from packaging.requirements import Requirement

from tools.causes import InstallFailed
from tools.environment import ROOT
from tools.install import BUILDER, STUDENT, WHEELS, download, pins

PYTHONS = ("3.11", "3.12", "3.13", "3.14", "3.15")
# Named one by one, since an instructor's clone may also hold hand-ins and grades.
_FOLDERS = ("assessment", "benchmarks", "docs", "fixtures", "lab", "labkit", "notebooks", "tests", "tools")
_FILES = ("start.py", "pyproject.toml", "requirements*.txt", "README*.md", "CHANGELOG.md")


@dataclass(frozen=True)
class Platform:
    """`system` and `machine` are what its Python reports. `tags` are those of the wheels that it runs."""

    system: str
    machine: str
    tags: tuple[str, ...]

    def needs(self, pin: Requirement, python: str) -> bool:
        """Whether a pin applies there. pip itself would answer for the machine that it runs on."""
        return pin.marker is None or pin.marker.evaluate(
            {
                "sys_platform": self.system,
                "os_name": "nt" if self.system == "win32" else "posix",
                "platform_machine": self.machine,
                "python_version": python,
                "python_full_version": f"{python}.0",
            }
        )


_GLIBC = ("manylinux2014_x86_64", *(f"manylinux_2_{minor}_x86_64" for minor in range(5, 29)))
PLATFORMS = {
    "windows": Platform("win32", "AMD64", ("win_amd64",)),
    "macos": Platform("darwin", "arm64", ("macosx_13_0_arm64",)),
    "macos-intel": Platform("darwin", "x86_64", ("macosx_13_0_x86_64",)),
    "linux": Platform("linux", "x86_64", _GLIBC),
}


def add_wheels(folder: Path, wanted: list[str], platform: Platform, python: str) -> None:
    """Download those of the pins that apply to one platform and one version of Python."""
    applying = [
        f"{pin.name}{pin.specifier}" for pin in map(Requirement, wanted) if platform.needs(pin, python)
    ]
    download(applying, folder, f"--python-version={python}", *(f"--platform={tag}" for tag in platform.tags))


def make_stick(folder: Path, platform: str, pythons: list[str]) -> None:
    """Fill a new folder, or finish one whose download broke off."""
    (wheels := folder / WHEELS).mkdir(parents=True, exist_ok=True)
    for python in pythons:
        print(f"Downloading for {platform}, Python {python}.", flush=True)
        add_wheels(wheels, [BUILDER, *pins(STUDENT)], PLATFORMS[platform], python)
    for name in _FOLDERS:
        ignore = shutil.ignore_patterns("__pycache__", ".*")
        shutil.copytree(ROOT / name, folder / name, ignore=ignore, dirs_exist_ok=True)
    for file in (file for pattern in _FILES for file in ROOT.glob(pattern)):
        shutil.copyfile(file, folder / file.name)
    (wheels / "README.txt").write_text(f"For {platform}, with 64-bit Python {' or '.join(pythons)}.\n")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python start.py stick", description=__doc__)
    parser.add_argument("platform", choices=PLATFORMS)
    parser.add_argument("folder", type=lambda text: Path(text).resolve(), help="a new folder")
    parser.add_argument("--python", nargs="+", default=PYTHONS, choices=PYTHONS, help="default: all of them")
    args = parser.parse_args()
    if any(args.folder.is_relative_to(ROOT / name) for name in _FOLDERS):
        parser.error(f"{args.folder} is inside the course's own files. Choose a place outside them.")
    if {path.name for path in args.folder.glob("*")} - {WHEELS}:
        parser.error(f"{args.folder} is not empty. Name a new folder.")
    try:
        make_stick(args.folder, args.platform, args.python)
    except InstallFailed as failure:
        sys.exit(failure.explain())
    except OSError as error:
        sys.exit(f"{args.folder} could not be filled: {error}")
    print(f"Ready. A student copies {args.folder} to their own disk, and runs `python start.py` in it.")


if __name__ == "__main__":
    main()
