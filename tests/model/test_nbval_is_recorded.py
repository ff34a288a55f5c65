import os
import socket
import subprocess
import sys

from labkit.paths import COURSE


def test_nbval_ignores_a_live_model():
    """`labkit verify` runs the same conftest.py. Asking this server would fail: it does not listen."""
    with socket.socket() as down:
        down.bind(("127.0.0.1", 0))
        live = {"LABKIT_MODEL_URL": f"http://127.0.0.1:{down.getsockname()[1]}", "LABKIT_MODEL": "tiny"}
        [notebook] = COURSE.glob("notebooks/en/01-*.ipynb")
        command = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", notebook]
        done = subprocess.run(command, env=os.environ | live, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout
