"""What .ci/windows checks: the served page, the tests that touch the system, and the notebooks."""

import os
import re
import socket
import subprocess
import sys
from pathlib import Path
from tempfile import mkdtemp
from urllib.request import urlopen

from benchmarks.browser import serve

NOTEBOOKS_THAT_NEED_GIT = ("14", "18", "19", "20")
# Wine is slow, so these are the tests that touch the system: files, SQLite and processes.
TESTS = [
    *(f"tests/canon/test_{name}.py" for name in ("files", "lab")),
    *(
        f"tests/course/test_{name}.py"
        for name in ("copies", "first_release", "machines", "updates", "writing")
    ),
    *(f"tests/study/test_{name}.py" for name in ("handins", "progress")),
    "--deselect=tests/course/test_first_release.py::test_the_run_still_waits",  # it needs git
]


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


def check_with_pytest(*arguments: str | Path, **env: str) -> None:
    """A few tests are for other systems and skip. More than that is a failure."""
    report = Path(mkdtemp(), "report.xml")
    pytest = [sys.executable, "-m", "pytest", "-q", "--tb=short", "--durations=10", f"--junit-xml={report}"]
    env |= {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    failed = subprocess.run([*pytest, *arguments], env=os.environ | env).returncode
    results = report.read_bytes()
    if failed or results.count(b"<skipped") > results.count(b"<testcase") / 5:
        sys.exit("On Windows, a test failed, or too many were skipped.")


def check_the_notebooks() -> None:
    """In Persian, and with a SOCKS proxy set that leads nowhere."""
    notebooks = [
        path
        for path in sorted(Path("notebooks/fa").glob("*.ipynb"))
        if path.name[:2] not in NOTEBOOKS_THAT_NEED_GIT
    ]
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        proxy = f"socks5://127.0.0.1:{deaf.getsockname()[1]}"
        nbval = ["-p", "nbval.plugin", "--nbval", "--nbval-current-env", "--nbval-kernel-startup-timeout=300"]
        check_with_pytest(*nbval, *notebooks, ALL_PROXY=proxy, HTTPS_PROXY=proxy)


if __name__ == "__main__":
    assert sys.platform == "win32"
    check_the_served_page()
    check_with_pytest(*TESTS)
    check_the_notebooks()
