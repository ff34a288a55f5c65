"""Each notebook under nbval gets an empty home and the recorded model.

So no run reads or writes a student's work, or asks their model.
"""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import nbval.kernel
import pytest
from nbval.kernel import start_new_kernel

from labkit.model.live import VARIABLES


@cache  # also keeps each folder until the process ends
def _home(notebook: Path) -> TemporaryDirectory[str]:
    return TemporaryDirectory(prefix="labkit-", ignore_cleanup_errors=True)


@pytest.hookimpl(tryfirst=True)  # before the kernel starts
def pytest_runtest_setup(item: pytest.Item) -> None:
    os.environ["LABKIT_HOME"] = _home(item.path).name
    for name in VARIABLES:
        os.environ.pop(name, None)


def _start_kernel(**options: Any) -> Any:
    """Jupyter picks a kernel's ports before it starts. One that starts beside it can take them meanwhile."""
    for _ in range(2):
        with suppress(RuntimeError):
            return start_new_kernel(**options)
    return start_new_kernel(**options)


nbval.kernel.start_new_kernel = _start_kernel
