"""A terminal has the course's Python, whatever the student's profile puts first."""

import os
import shutil
import subprocess
import sys

import pytest

from labkit.course.terminal import shell_command

PROFILES = {
    "bash": (".bashrc", 'export PATH="$HOME/other:$PATH" MINE=kept\nalias python=false\n'),
    "zsh": (".zshrc", 'export PATH="$HOME/other:$PATH" MINE=kept\nalias python=false\n'),
    "fish": (".config/fish/config.fish", "set -gx PATH $HOME/other $PATH\nset -gx MINE kept\n"),
    "pwsh": (".config/powershell/profile.ps1", '$env:PATH = "$HOME/other:$env:PATH"\n$env:MINE = "kept"\n'),
}


@pytest.mark.skipif(os.name == "nt", reason="these profiles are in a POSIX home")
@pytest.mark.parametrize("name", [name for name in PROFILES if shutil.which(name)])
def test_the_profile_runs_and_the_courses_python_comes_first(name, tmp_path, monkeypatch):
    account = tmp_path / "حساب من"
    for file, text in (PROFILES[name], ("other/python", "#!/bin/sh\nexit 9\n")):
        (account / file).parent.mkdir(parents=True, exist_ok=True)
        (account / file).write_text(text)
        (account / file).chmod(0o755)
    monkeypatch.setattr(os, "environ", {"HOME": str(account), "PATH": os.environ["PATH"], "TERM": "dumb"})
    (account / "probe.py").write_text(
        "import os, sys\nprint(sys.prefix, os.environ['MINE'], file=open('seen', 'w'))"
    )
    subprocess.run(
        shell_command(shutil.which(name), account / "shell"),
        input=b"python probe.py\nexit\n",
        cwd=account,
        env=os.environ,
        capture_output=True,
        start_new_session=True,
    )
    assert (account / "seen").read_text() == f"{sys.prefix} kept\n"


def test_a_python_without_labkit_hands_the_lab_over(labkit, home):
    labkit("copy")
    [lab] = home.glob("lab/*/learner")
    (lab / "evaluator.py").write_text("def evaluate(case):\n    return 'CANONICAL'\n")
    command = [sys._base_executable, "-S", "run_checks.py"]
    done = subprocess.run(command, cwd=lab, capture_output=True, encoding="utf-8")
    assert done.returncode == 1 and "2 of 8" in done.stdout
