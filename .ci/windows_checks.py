"""What .ci/windows checks: the served page, and every notebook and test as far as it needs no git."""

import os
import re
import socket
import subprocess
import sys
from pathlib import Path
from tempfile import mkdtemp
from urllib.request import urlopen

from benchmarks.browser import serve


def check_the_served_page() -> None:
    home = Path(mkdtemp(), "کار من")
    with serve(home, {}, [sys.executable, "start.py"]) as server:
        notebook = "notebooks/fa/00-start-here.ipynb"
        page = urlopen(f"{server.address}/lab/tree/{notebook}?token={server.token}").read().decode()
        [script] = re.findall(r'src="(/static/lab/main[^"]+)"', page)
        assert urlopen(server.address + script).read() and "@jupyter-widgets/jupyterlab-manager" in page
        assert 'dir="rtl"' in server.api(f"contents/{notebook}")["content"]["cells"][0]["source"]
        assert server.api("kernels", "POST")["name"] == "python3"
    print("JupyterLab served the first notebook.", flush=True)


def check_with_pytest(*arguments: str, **env: str) -> None:
    """What needs git, a browser or POSIX skips, which is a quarter of the tests. Far more is a failure."""
    report = Path(mkdtemp(), "report.xml")
    options = [
        "-q",
        "-p",
        "needs_git",
        "-n",
        "logical",
        "--tb=short",
        "--durations=10",
        f"--junit-xml={report}",
    ]
    failed = subprocess.run(
        [sys.executable, "-m", "pytest", *options, *arguments], env=os.environ | env
    ).returncode
    results = report.read_bytes()
    if failed or results.count(b"<skipped") > results.count(b"<testcase") / 3:
        sys.exit("On Windows, a test failed, or too many were skipped.")


def check_the_notebooks() -> None:
    """Both editions, with a SOCKS proxy set that leads nowhere."""
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        proxy = f"socks5://127.0.0.1:{deaf.getsockname()[1]}"
        nbval = ["--nbval", "--nbval-current-env", "--nbval-kernel-startup-timeout=300", "--dist=loadscope"]
        check_with_pytest(*nbval, "notebooks", ALL_PROXY=proxy, HTTPS_PROXY=proxy)


if __name__ == "__main__":
    assert sys.platform == "win32"
    check_the_served_page()
    check_the_notebooks()
    check_with_pytest("tests")
