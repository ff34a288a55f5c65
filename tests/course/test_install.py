"""The wheel and start.py, with no network."""

import os
import shutil
import subprocess
import sys
import tomllib
import zipfile

import pytest
from packaging.requirements import Requirement

from labkit.paths import COURSE

FOLDERS = ("labkit", "notebooks", "fixtures", "assessment", "lab")


def run(*command, cwd, **env):
    env = {**os.environ, "PIP_NO_INDEX": "1", **env}
    return subprocess.run([sys.executable, *command], cwd=cwd, env=env, capture_output=True, encoding="utf-8")


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    source = tmp_path_factory.mktemp("source")
    for folder in FOLDERS:
        shutil.copytree(COURSE / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__", ".*"))
    for file in ("pyproject.toml", "README.md"):
        shutil.copy(COURSE / file, source)
    shipped = {
        path.relative_to(source).as_posix() for folder in FOLDERS for path in (source / folder).rglob("*.*")
    }
    assert run("-m", "pip", "wheel", "--no-deps", "--no-build-isolation", ".", cwd=source).returncode == 0
    return next(source.glob("*.whl")), shipped


def test_the_wheel_holds_the_whole_course_and_works_outside_the_checkout(wheel, tmp_path):
    path, shipped = wheel
    with zipfile.ZipFile(path) as archive:
        assert {
            name.removeprefix("labkit/data/") for name in archive.namelist() if ".dist-info" not in name
        } == shipped
        archive.extractall(site := tmp_path / "site")
    data = site / "labkit/data"
    found = run("-c", "from labkit.paths import COURSE; print(COURSE.parts[-3:])", cwd=site)
    assert found.stdout.strip() == str(data.parts[-3:])
    for command in (
        ["classify", data / "fixtures/cases.json"],
        ["reset", "03"],
        ["review"],
        ["graph", "init", tmp_path / "r"],
    ):
        assert run("-m", "labkit", *command, cwd=site).returncode == 0


def test_start_py_takes_up_a_failed_install_and_then_needs_no_network(wheel, tmp_path):
    (clone := tmp_path / "دورهٔ من").mkdir()
    for file in ("start.py", "pyproject.toml"):
        shutil.copy(COURSE / file, clone)
    (clone / "requirements.txt").write_text(f"./{wheel[0].name}\n")
    failed = run("start.py", "review", cwd=clone)
    assert failed.returncode == 1 and "Run the same command again" in failed.stderr
    (clone / ".venv/mine.txt").write_text("not labkit's")
    shutil.copy(wheel[0], clone)
    assert "Q1 boundary" in run("start.py", "--lang", "en", "review", cwd=clone).stdout
    (clone / wheel[0].name).unlink()
    later = run(clone / "start.py", "classify", "missing.csv", cwd=tmp_path)
    assert (later.returncode, later.stdout) == (2, "") and (clone / ".venv/mine.txt").exists()
    (clone / "requirements-dev.txt").write_text("")
    # ruff and the rest are not in this environment, so every check fails, and that must show.
    tested = run("start.py", "test", cwd=clone)
    assert tested.returncode == 1 and "requirements-dev.txt" in tested.stdout and "FAILED" in tested.stdout


def test_requirements_pin_what_pyproject_asks_for_and_students_get_no_tools():
    project = tomllib.loads((COURSE / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    _, editable, *student = (COURSE / "requirements.txt").read_text().splitlines()
    _, *tools = (COURSE / "requirements-dev.txt").read_text().splitlines()
    assert editable == "-e ." and not {*student} & {*tools}
    for lines, asked in (
        (student, project["dependencies"]),
        (tools, project["optional-dependencies"]["dev"]),
    ):
        pins = list(map(Requirement, lines))
        assert not any(pin.url for pin in pins)
        for wanted in map(Requirement, asked):
            versions = [str(pin.specifier).removeprefix("==") for pin in pins if pin.name == wanted.name]
            assert versions and all(version in wanted.specifier for version in versions), wanted


@pytest.mark.skipif(os.name == "nt", reason="only macOS hides the file")
def test_labkit_is_found_without_the_pth_file(tmp_path):
    shutil.copy(COURSE / "start.py", tmp_path)
    (tmp_path / "labkit").mkdir()
    (tmp_path / "labkit/__init__.py").write_text("print('found')")
    run("-m", "venv", "--without-pip", ".venv", cwd=tmp_path)
    assert run("-c", "import start; start.link_labkit()", cwd=tmp_path).stderr == ""
    assert subprocess.check_output([tmp_path / ".venv/bin/python", "-Ic", "import labkit"]) == b"found\n"
