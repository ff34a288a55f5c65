"""Run All in Chromium, on each Persian notebook with its exercises solved."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks import browser
from benchmarks.timing import Row
from labkit.course.answers import exercise_in
from labkit.course.cells import source
from labkit.course.copies import notebooks, write_copy
from labkit.paths import home
from labkit.study.catalogue import exercise

_SHOWN = 3  # of the slowest notebooks


def rows() -> Iterator[Row]:
    if reason := browser.missing():
        raise SystemExit(reason)
    with browser.serve(home() / "run-all", {}) as server, browser.chromium() as chromium:

        def seconds(original: Path, code: Any) -> float:
            """In a new kernel, with each code cell as `code` rewrites it."""
            notebook = json.loads(original.read_bytes())
            for cell in notebook["cells"]:
                cell["source"] = code(cell) if cell["cell_type"] == "code" else cell["source"]
            write_copy(server.home / "notebooks" / "fa" / "timed.ipynb", notebook)
            tab = browser.Tab(server, chromium.new_context().new_page())
            tab.open("fa/timed")
            took = tab.run_all()
            assert not tab.page.locator('[data-mime-type$=".error"]').count(), original.name
            tab.close()
            tab.shut_down_kernels()
            return took

        times = [(seconds(path, _solved), seconds(path, lambda cell: "1"), path) for path in notebooks("fa")]
    times.sort(reverse=True)
    chosen = [*(("slowest", row) for row in times[:_SHOWN]), ("median", times[len(times) // 2])]
    for rank, (ours, floor, path) in chosen:
        yield Row(f"Run All, {rank}: {path.stem}", "the same page with `1` in each code cell", ours, floor)


def _solved(cell: dict[str, Any]) -> str:
    if not (name := exercise_in(cell)):
        return source(cell)
    task, given = exercise(name), source(cell).rpartition("check(")[0]
    return f"{given}\n{task.solution}\ncheck({name!r}, {task.defines or 'answer'})"
