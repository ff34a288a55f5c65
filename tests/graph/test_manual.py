"""Every command and example of docs/workflows.md."""

import re
import subprocess
from pathlib import Path

from labkit import graph
from labkit.graph.approval.form import meaning
from labkit.graph.spec.rules import parse_rule
from labkit.paths import COURSE

MANUAL = (COURSE / "docs/workflows.md").read_text(encoding="utf-8")


def examples(language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", MANUAL)


def test_the_commands(labkit, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    [commands] = examples("sh")
    for line in commands.splitlines():
        command, _, comment = line.partition("#")
        program, *args = command.split()
        if program == "cd":
            monkeypatch.chdir(*args)
        elif program == "git":
            subprocess.run([program, *args], check=True)
        else:
            stated = re.search(r"exits (\d)", comment)
            assert labkit(*args)[0] == (int(stated[1]) if stated else 0), line
    assert Path("submission/parallel.md").exists()


def test_the_python(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(examples("python")), {})
    assert (tmp_path / "shop/hello.txt").read_text(encoding="utf-8") == "سلام"


def test_the_workflow_the_reply_and_the_form(repo):
    [workflow], [reply], [form] = examples("toml"), examples("json"), examples("text")
    assert graph.check(graph.loads(workflow)) == []
    repo.write(
        "workflow.toml", workflow.replace('agent = "claude"', 'command = ["{python}", "{repo}/reply.py"]')
    )
    repo.write("reply.py", f"print({reply!r})")
    repo.commit("test_it.py", "import unittest\nclass T(unittest.TestCase):\n def test(self): pass\n")
    request = graph.run(repo).request
    assert request.shown == {"summary": "Fixed the mask."}
    typed = form.replace("603a7975", request.id)
    repo.write("state.md", re.sub(r"(?s)request: .*reason: \n", typed, repo.read("state.md")))
    assert [(made.outcome, made.actor) for made in graph.run(repo).decisions] == [("rejected", "shop owner")]


def test_the_tables():
    rules = re.findall(r"(?m)^\| `([^`]*→[^`]*)` \|", MANUAL)
    assert len(rules) == 6 and [str(parse_rule(rule)) for rule in rules] == rules
    for outcome in ("approved", "rejected"):
        [words] = re.findall(rf"(?m)^\| (`.*`) \| {outcome} \|", MANUAL)
        assert {meaning(word) for word in words.split(", ")} == {outcome}
    functions = [name for name in graph.__all__ if name.islower()]
    assert [name for name in functions if not re.search(rf"`{name}[`(]", MANUAL)] == []
