"""Strict nbval over both editions, in parallel."""

import os
import subprocess
import sys

from labkit.paths import COURSE


def verify() -> bool:
    folder = COURSE / "notebooks"
    plugins = ["-p", "nbval.plugin", "-p", "xdist.plugin", "-p", "no:cacheprovider"]
    # One worker more than there are cores: each spends part of its time waiting for a kernel.
    workers = ["-n", str(min((os.cpu_count() or 1) + 1, 12)), "--dist", "loadscope"]
    isolated = ["-c", os.devnull, "--rootdir", str(folder), "--confcutdir", str(folder)]
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-q",
        "--nbval",
        "--nbval-current-env",
        *plugins,
        *workers,
        *isolated,
        str(folder),
    ]
    return subprocess.run(command, env={**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}).returncode == 0
