"""What the Project 08 notebooks promise beyond their saved outputs, tried in fresh processes."""

import os
import socket
import subprocess
import sys

import pytest


@pytest.fixture
def python(tmp_path):
    def run(cells, **env):
        (script := tmp_path / "notebook.py").write_text("\n".join(cells), encoding="utf-8")
        env = {**os.environ, "PYTHONUTF8": "1", **env}
        done = subprocess.run([sys.executable, script], env=env, capture_output=True, encoding="utf-8")
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


def test_the_students_own_approval_outlives_the_process_and_is_never_given_for_them(python, solved, home):
    form, cells = home / "my-approval" / "state.md", solved(15)

    def answer(text):
        """Types in the form as Notepad would save it, and runs the notebook in a new process."""
        typed = form.read_text(encoding="utf-8").replace("decision: \nreason: \n", text)
        form.write_text(typed, encoding="utf-8-sig", newline="\r\n")
        return python(cells).splitlines()[-1]

    assert python(cells).splitlines()[-1] == "next node: approval"
    assert answer("decision: rejected\nreason: رقم‌های بیشتری پنهان شود\n") == "next node: approval"
    assert "0912*****89" in form.read_text(encoding="utf-8")
    assert not form.with_name("phone.py").exists()
    assert answer("decision: Approved\nreason:\n") == "next node: end"
    assert '"*" * 5' in form.with_name("phone.py").read_text(encoding="utf-8")


def test_worktrees_and_conflicts_ignore_the_users_git_settings(python, solved, tmp_path):
    (settings := tmp_path / "gitconfig").write_text(
        "[merge]\nff = only\nconflictStyle = diff3\n[commit]\ngpgSign = true\n[core]\nautocrlf = true\n"
        "[branch]\nautoSetupMerge = always\n[user]\nuseConfigOnly = true\n[color]\nui = always\n"
    )
    cells = solved(14)
    cells[-1] = cells[-1].rpartition("measured = ")[0]
    ending = (
        "in_parallel(repo := new_shop(), 0); print(git(repo, 'grep', '--no-color', '-l', 'Second draft'))"
    )
    printed = python([*cells, ending], GIT_CONFIG_GLOBAL=str(settings))
    assert "<<<<<<< HEAD" in printed and "|||||||" not in printed and "\x1b" not in printed
    assert printed.split()[-2:] == ["amount.py", "phone.py"]


@pytest.mark.parametrize("proxy", ["socks5", "http"])
def test_the_langgraph_notebook_needs_no_labkit_and_contacts_nothing(python, solved, proxy):
    """Tracing is switched on, and both its address and the proxy's are a socket of this test."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"127.0.0.1:{listener.getsockname()[1]}"
        env = dict.fromkeys(["LANGSMITH_TRACING", "LANGCHAIN_TRACING_V2", "LANGCHAIN_TRACING"], "true")
        env |= dict.fromkeys(["LANGSMITH_ENDPOINT", "LANGCHAIN_ENDPOINT"], f"http://{address}")
        proxies = ["ALL_PROXY", "HTTP_PROXY", "HTTPS_PROXY"]
        env |= dict.fromkeys([*proxies, *map(str.lower, proxies)], f"{proxy}://{address}")
        printed = python(["import sys; sys.modules['labkit'] = None", *solved(16)[1:]], **env)
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    assert printed.splitlines()[-1] == "At approval: Paid 125000 rial, 0912*****89. The script says approved."
