import re

import pytest
from hypothesis import settings

from labkit import set_language
from labkit.paths import COURSE
from labkit.study.catalogue import exercise

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test starts in English, in an empty home of its own, with the recorded model."""
    monkeypatch.setenv("LABKIT_HOME", str(tmp_path / "home"))
    for name in ("LABKIT_LANG", "LABKIT_MODEL_URL", "LABKIT_MODEL"):
        monkeypatch.delenv(name, raising=False)
    set_language("en")
    return tmp_path / "home"


@pytest.fixture
def labkit(capsys):
    """Run the command in this process: `status, out, err = labkit("classify", path)`."""
    from labkit.cli import main

    def run(*args):
        status = main([str(arg) for arg in args])
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def solved():
    """`solved(16)` is a notebook's code cells, with each worked solution in place of its exercise."""

    def cells(number):
        [source] = COURSE.glob(f"notebooks/source/{number}-*.md")
        code = re.findall(r"(?ms)^```python\n(.*?)^```$", source.read_text(encoding="utf-8"))
        names = [re.search(r'(?m)^check\("([\w-]+)"', cell) for cell in code]
        return [exercise(name[1]).solution if name else cell for name, cell in zip(names, code, strict=True)]

    return cells
