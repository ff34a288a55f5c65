"""A pytest plugin for a machine with no git: a test that tried to start git, and then failed, is skipped.

So no list or mark says which tests need git. The try may be that of any Python process under the test.
"""

import os
from collections.abc import Generator
from pathlib import Path
from tempfile import mkdtemp

import pytest

TRIED = Path(mkdtemp(), "tried-git")
os.environ["TRIED_GIT"] = str(TRIED)
_for_want_of_git: list[BaseException] = []  # a shared fixture raises its one error again for each test


def pytest_runtest_logstart() -> None:
    TRIED.unlink(missing_ok=True)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if report.failed and call.excinfo and (TRIED.exists() or call.excinfo.value in _for_want_of_git):
        _for_want_of_git.append(call.excinfo.value)
        report.outcome, report.longrepr = "skipped", (str(item.path), 0, "Skipped: it needs git")
        if item.path.suffix == ".ipynb" and item.parent:  # the later cells stand on this one
            item.parent.add_marker(pytest.mark.skip("it needs git"))
    return report
