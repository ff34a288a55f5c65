"""Where the course's files are, and where a student's work goes."""

import os
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent

# Holds notebooks/, fixtures/, assessment/ and lab/: inside the package in a wheel, beside it in a clone.
COURSE = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent


def home() -> Path:
    """The folder of a student's own work. It may not exist yet."""
    return Path(os.environ.get("LABKIT_HOME") or "~/labkit-work").expanduser().absolute()


def make_home() -> Path:
    """The same folder, made if it is missing. On a shared machine, other accounts cannot read it."""
    home().mkdir(mode=0o700, parents=True, exist_ok=True)
    return home()
