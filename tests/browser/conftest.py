import pytest

from benchmarks import browser
from labkit.paths import COURSE


@pytest.fixture(scope="session")
def chromium():
    if reason := browser.missing():
        pytest.skip(reason)
    with browser.chromium() as launched:
        yield launched


@pytest.fixture
def tab(chromium, home, tmp_path):
    """JupyterLab on an empty home. Neither the page, the server nor a kernel may try another machine."""
    attempts = tmp_path / "attempts"
    with browser.serve(
        home, {"PYTHONPATH": str(COURSE / "tests/offline"), "ATTEMPTS_FILE": str(attempts)}
    ) as server:
        tab = browser.Tab(server, chromium.new_context(viewport={"width": 1280, "height": 900}).new_page())
        yield tab
        tab.close()
    assert tab.outside == [] and not attempts.exists()


@pytest.fixture
def expect(chromium):
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)
    return expect


@pytest.fixture(params=["en", "fa"])
def language(request, home):
    from labkit import set_language

    set_language(request.param)
    return request.param
