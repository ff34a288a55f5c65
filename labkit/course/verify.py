"""Strict nbval over both editions, in parallel."""

import os
import subprocess
import sys

from labkit.paths import COURSE


def passes_nbval() -> bool:
    plugins = ["-p", "nbval.plugin", "-p", "xdist.plugin", "-p", "no:cacheprovider"]
    # One worker more than there are cores: each spends part of its time waiting for a kernel.
    workers = ["-n", str(min((os.cpu_count() or 1) + 1, 12)), "--dist", "loadscope"]
    pytest = [sys.executable, "-m", "pytest", "-q", "--nbval", "--nbval-current-env", *plugins, *workers]
    env = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    return subprocess.run([*pytest, COURSE / "notebooks"], env=env).returncode == 0
