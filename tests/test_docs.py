"""The commands, examples, tables and links of the docs. tests/graph/test_manual.py covers workflows.md."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from types import SimpleNamespace

import pytest
import yaml

from labkit.canon import RULES, all_cases
from labkit.cli.arguments import parser
from labkit.content import package_version
from labkit.paths import COURSE

PAGES = [*COURSE.glob("*.md"), *COURSE.glob("docs/*.md"), *COURSE.glob("lab/*/*/*.md")]


def text(page):
    return (COURSE / page).read_text(encoding="utf-8")


def examples(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", text(page))


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if examples(page, "sh") and page.name != "workflows.md"],
    ids=lambda page: page.relative_to(COURSE).as_posix(),
)
def test_the_commands(page, tmp_path, labkit):
    """In a copy of the course. Those that serve or run this suite are run by the browser tests and by CI."""
    for folder in ("labkit", "fixtures", "assessment", "lab", "notebooks", "benchmarks"):
        shutil.copytree(COURSE / folder, tmp_path / folder)
    labkit("export", "-o", tmp_path / "hand-ins/one.json")
    cwd = tmp_path / page.parent.relative_to(COURSE) if page.is_relative_to(COURSE / "lab") else tmp_path
    for line in "".join(examples(page, "sh")).splitlines():
        words = shlex.split(re.sub(r"^(labkit|python start\.py)", "python -m labkit", line), comments=True)[
            1:
        ]
        if words in (
            ["-m", "labkit", "test"],
            ["-m", "labkit", "verify"],
            ["-m", "labkit", "build"],
            ["-m", "benchmarks"],
        ):
            continue
        if words[:2] == ["-m", "labkit"] and "".join(words[2:3])[:2] in ("", "--"):
            assert parser().parse_args(["start", *words[2:]]).run == "labkit.cli.course:start"
            continue
        done = subprocess.run([sys.executable, *words], cwd=cwd, capture_output=True, encoding="utf-8")
        blank = "run_checks.py" in line and "`evaluator.py`" in done.stderr  # the student has yet to write it
        assert done.returncode == blank, (line, done.stderr)


def test_the_python(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = examples("docs/api.md", "python")
    assert blocks and all("assert " in block for block in blocks)
    for block in blocks:
        exec(block, {})


@pytest.mark.parametrize("kind", ["csv", "json"])
def test_the_example_files(kind, labkit, tmp_path):
    (path := tmp_path / f"example.{kind}").write_text(*examples("docs/formats.md", kind))
    [row] = json.loads(labkit("classify", path, "--format", "json")[1])
    assert (row["case_id"], row["state"]) == ("007", "CANONICAL")


def test_following_the_guide_to_change_the_course_ends_green(tmp_path):
    """In a copy of the course that is cut down, for speed, to the first notebook and the assessment."""
    for folder in ("labkit", "fixtures", "assessment", "lab", "notebooks", "tools"):
        shutil.copytree(COURSE / folder, tmp_path / folder)
    for source in (tmp_path / "notebooks/source").iterdir():
        if not re.search(r"\{\{contents|Question\(", source.read_text(encoding="utf-8")):
            source.unlink()
    steps = re.findall(
        r"(?ms)Add this to `([\w/.-]+)`\.[^\n]*\n\n(`{3,4})\w+\n(.*?)^\2$", text("docs/instructors.md")
    )
    assert [file.split("/")[0] for file, _, _ in steps] == ["assessment", "notebooks", "assessment"]
    for file, _, added in steps:
        with (tmp_path / file).open("a", encoding="utf-8") as opened:
            opened.write(added)
    shutil.copy(COURSE / "start.py", tmp_path)
    installed = "import start, sys; start.PYTHON = sys.executable; start.install = lambda *extra: None"
    right = "from labkit.study import check; assert check('late-draft', 'UNKNOWN').status == 'right'"
    for code in (*(f"{installed}; sys.exit(start.main(['{verb}']))" for verb in ("build", "verify")), right):
        env = {**os.environ, "PYTHONPATH": str(tmp_path)}
        done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, env=env, capture_output=True)
        assert done.returncode == 0, (done.stdout + done.stderr).decode()
    *earlier, added = sorted((tmp_path / "notebooks/fa").iterdir())
    assert len(earlier) == 2 and all(
        f"({added.name})" in path.read_text(encoding="utf-8") for path in earlier
    )
    versions = tomllib.loads((tmp_path / "assessment/package.toml").read_text(encoding="utf-8"))["versions"]
    assert versions[-2] == package_version()


def test_the_ci_workflow_runs_the_readmes_test_command():
    last = yaml.safe_load(*examples("docs/install.md", "yaml"))["jobs"]["test"]["steps"][-1]["run"]
    assert last in text("README.md") and last in text(".ci/run")


@pytest.mark.skipif(os.name == "nt", reason="JupyterHub does not run on Windows")
def test_the_hubs_command_copies_the_course_and_starts_there(tmp_path, monkeypatch):
    exec(
        *examples("docs/instructors.md", "py"),
        {"c": (c := SimpleNamespace(Spawner=SimpleNamespace(env_keep=[])))},
    )
    (stand_in := tmp_path / "jupyterhub-singleuser").write_text('#!/bin/sh\nls "$1"')
    stand_in.chmod(0o755)
    monkeypatch.delenv("LABKIT_HOME")
    path = os.pathsep.join([str(tmp_path), sys.prefix + "/bin", os.defpath])
    notebook = c.Spawner.default_url.removeprefix("/lab/tree/")
    assert (
        subprocess.run([*c.Spawner.cmd, notebook], env={"HOME": str(tmp_path), "PATH": path}).returncode == 0
    )


def test_the_api_page_has_the_rules_and_every_command():
    api = text("docs/api.md")
    for number, rule in enumerate(RULES, 1):
        assert f"| {number} | {rule.when} | `{rule.state}` | `{rule.reason}` | {rule.section} |" in api
    assert f"{len(all_cases()):,} cases" in api
    assert [
        name
        for name in parser()._subparsers._group_actions[0].choices
        if f"`labkit {name}" not in text("docs/commands.md")
    ] == []


def test_links_lead_somewhere_and_the_map_names_real_tests():
    for page in PAGES:
        for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", text(page)):
            assert (page.parent / link).exists(), (page, link)
    named = re.findall(r"`(tests/\S+)::(\w+)`", text("docs/lessons.md"))
    assert len(named) >= 30 and [name for file, name in named if f"def {name}(" not in text(file)] == []
