"""Drives the real `labkit start` in Chromium, for the browser tests and the click benchmark."""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from threading import Thread
from typing import Any
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")


def missing() -> str | None:
    """Why no browser can be driven here, if none can."""
    if not find_spec("playwright"):
        return "Playwright is not installed: pip install -r requirements-browser.txt"
    return None if CHROMIUM else "no chromium on PATH, and CHROMIUM is not set"


@dataclass
class Server:
    home: Path
    address: str
    token: str

    def listens(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", urlsplit(self.address).port)) == 0

    def api(self, path: str, method: str = "GET") -> Any:
        request = Request(
            f"{self.address}/api/{path}", method=method, headers={"Authorization": f"token {self.token}"}
        )
        with urlopen(request) as reply:
            return json.loads(reply.read() or "null")


@contextmanager
def serve(
    home: Path, env: Mapping[str, str], start: Sequence[str] = (sys.executable, "-m", "labkit", "start")
) -> Iterator[Server]:
    command, env = [*start, "--no-browser"], {**os.environ, **env, "LABKIT_HOME": str(home)}
    with subprocess.Popen(
        command, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
    ) as lab:
        assert lab.stdout
        log = ""
        while not (found := re.search(r"(http://127\.0\.0\.1:\d+)/\S*token=(\w+)", log)):
            log += (line := lab.stdout.readline())
            assert line and "Traceback" not in line, log
        (reader := Thread(target=lab.stdout.read)).start()
        server = Server(home, *found.groups())
        while lab.poll() is None and not server.listens():  # Jupyter prints its address first
            time.sleep(0.02)
        try:
            yield server
        finally:
            server.api("shutdown", "POST")
            reader.join()


@contextmanager
def chromium() -> Iterator[Any]:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@dataclass
class Tab:
    """One window on JupyterLab. Every request to another machine is blocked and listed in `outside`."""

    server: Server
    page: Any
    outside: list[str] = field(default_factory=list)
    notebook: str = ""

    def __post_init__(self) -> None:
        self.page.set_default_timeout(90_000)
        self.page.route(lambda url: urlsplit(url).hostname != "127.0.0.1", self._block)

    def _block(self, route: Any) -> None:
        self.outside.append(route.request.url)
        route.abort()

    def open(self, notebook: str) -> None:
        self.notebook = f"notebooks/{notebook}.ipynb"
        self.page.goto(f"{self.server.address}/lab/tree/{self.notebook}?reset&token={self.server.token}")
        self.wait_for_kernel()

    def wait_for_kernel(self) -> None:
        # The toolbar's own indicator says idle before there is a kernel.
        self.page.locator("#jp-main-statusbar").get_by_text("Python 3 (ipykernel) | Idle").wait_for()

    def menu(self, *path: str) -> None:
        self.page.locator(".lm-MenuBar-itemLabel").get_by_text(path[0], exact=True).click()
        for label in path[1:]:
            self.page.locator(".lm-Menu-itemLabel").get_by_text(label, exact=True).click()

    def run_all(self) -> float:
        """Run every cell, and return the seconds that it took."""
        self.menu("Edit", "Clear Outputs of All Cells")
        start = time.perf_counter()
        self.menu("Run", "Run All Cells")
        cells = json.loads((self.server.home / self.notebook).read_bytes())["cells"]
        # Counted, since a cell far down the page has no prompt until JupyterLab gets round to drawing it.
        self.page.wait_for_function(
            """wanted => {
                const prompts = [...document.querySelectorAll('.jp-CodeCell .jp-InputPrompt')];
                const run = prompts.filter(prompt => /\\d/.test(prompt.textContent)).length;
                return run >= wanted && !prompts.some(prompt => prompt.textContent.includes('*'))
                    || document.querySelector(
                        '[data-mime-type="application/vnd.jupyter.stderr"], [data-mime-type$=".error"]');
            }""",
            arg=sum(cell["cell_type"] == "code" and bool(cell["source"]) for cell in cells),
        )
        return time.perf_counter() - start

    def run_cell(self, text: str) -> Any:
        """Run the first cell whose code holds `text`, and no other. Returns the widget that it shows."""
        cell = self.page.locator(".jp-CodeCell:visible").filter(has_text=text).first
        cell.evaluate("cell => cell.querySelectorAll('.labkit').forEach(old => old.dataset.old = 1)")
        cell.locator(".cm-content").click()
        self.page.keyboard.press("Control+Enter")
        return cell.locator(".labkit:not([data-old])")

    def restart(self) -> None:
        self.menu("Kernel", "Restart Kernel…")
        with self.page.expect_response(lambda reply: "/restart" in reply.url):
            self.page.locator(".jp-Dialog .jp-mod-accept").click()
        self.wait_for_kernel()

    def saved(self) -> Any:
        """The notebook, as JupyterLab saves it now."""
        with self.page.expect_response(
            lambda reply: reply.request.method == "PUT" and "/contents/" in reply.url
        ):
            self.page.keyboard.press("Control+s")
        return json.loads((self.server.home / self.notebook).read_bytes())

    def widget(self, number: int = 0) -> Any:
        found = self.page.locator(".labkit").nth(number)
        found.scroll_into_view_if_needed()
        return found

    def close(self) -> None:
        self.page.context.close()

    def shut_down_kernels(self) -> None:
        for session in self.server.api("sessions"):
            self.server.api(f"sessions/{session['id']}", "DELETE")
