"""The shell of JupyterLab's terminals: the student's own, with the course's Python put first.

A profile may put pyenv or conda ahead of whatever PATH it inherits, so ours is set after the profile has run.
"""

import os
import shlex
import sys
from pathlib import Path

from labkit.files.writing import write_whole


def shell_command(shell: str, folder: Path) -> list[str]:
    """The command that starts `shell`. The start-up files that it needs are written into `folder`."""
    scripts = str(Path(sys.executable).parent)
    ours_first = f'export PATH={shlex.quote(scripts)}:"$PATH"\nunalias python python3 2>/dev/null || true\n'
    match Path(shell).stem.lower():
        case "powershell" | "pwsh":
            # A command, since Windows forbids script files by default. The path needs no quoting this way.
            os.environ["LABKIT_SCRIPTS"] = scripts + os.pathsep
            return [shell, "-NoLogo", "-NoExit", "-Command", "$env:PATH = $env:LABKIT_SCRIPTS + $env:PATH"]
        case "bash":
            write_whole(folder / "bashrc", os.fsencode(f"[ -f ~/.bashrc ] && . ~/.bashrc\n{ours_first}"))
            return [shell, "--rcfile", str(folder / "bashrc"), "-i"]
        case "zsh":
            theirs = shlex.quote(os.environ.get("ZDOTDIR") or str(Path.home()))
            read = '[ -f "$ZDOTDIR/{0}" ] && . "$ZDOTDIR/{0}"\n'.format
            come_back = f"theirs=$ZDOTDIR\nZDOTDIR={shlex.quote(str(folder))}\n"
            write_whole(folder / ".zshenv", os.fsencode(f"ZDOTDIR={theirs}\n{read('.zshenv')}{come_back}"))
            write_whole(folder / ".zshrc", os.fsencode(f"ZDOTDIR=$theirs\n{read('.zshrc')}{ours_first}"))
            return ["env", f"ZDOTDIR={folder}", shell, "-i"]
        case "fish":
            return [shell, "--init-command", f"set -gx PATH {shlex.quote(scripts)} $PATH"]
    return [shell]


def own_shell() -> str:
    """The shell that JupyterLab would choose."""
    return "powershell.exe" if os.name == "nt" else os.environ.get("SHELL") or "sh"
