"""Opens JupyterLab on the student's work folder."""

import json
import os
import re
import sys
from pathlib import Path
from zlib import crc32

from labkit.course.terminal import own_shell, shell_command
from labkit.files.writing import write_whole
from labkit.i18n import LANGUAGES
from labkit.paths import home

_DISABLED = (
    "@jupyterlab/apputils-extension:announcements",  # asks to fetch news, in a box that covers the page
    "@jupyterlab/cell-toolbar-extension",  # covers right-aligned text
    "jupyterlab-jupytext",  # installed only to build the notebooks
)
# The editions' files have the same names, so a tab also shows its folder.
_TAB = '.lm-TabBar-tab[title*="notebooks/{0}/"] .lm-TabBar-tabLabel::before {{ content: "{0}/"; }}\n'


def remember_language(language: str) -> None:
    write_whole(home() / ".language", language.encode())


def last_language() -> str:
    """That of the notebook last in front or of the last start, whichever is later, or else Persian."""
    notes = [*home().glob(".language"), *home().glob(".jupyter/workspaces/*.jupyterlab-workspace")]
    for note in sorted(notes, key=lambda path: path.stat().st_mtime, reverse=True):
        text = note.read_text(encoding="utf-8", errors="replace").strip()
        in_front = re.search(r'"current": *"notebook:notebooks/(\w+)/', text)
        if (language := in_front[1] if in_front else text) in LANGUAGES:
            return language
    return "fa"


def own_port() -> int:
    """This home's port, which other Jupyters do not compete for.

    A browser keeps text that was typed after the server stopped, and gives it back only to the same address.
    """
    return 20_000 + crc32(bytes(home())) % 10_000


def open_lab(notebook: Path, *, browser: bool, port: int | None) -> None:
    """Serve until interrupted. The server's token stays on."""
    private = home() / ".jupyter"
    page_config = {"disabledExtensions": dict.fromkeys(_DISABLED, True)}
    write_whole(private / "labconfig" / "page_config.json", json.dumps(page_config).encode())
    write_whole(private / "custom" / "custom.css", "".join(map(_TAB.format, LANGUAGES)).encode())
    os.environ.update(
        LABKIT_HOME=str(home()),
        JUPYTER_CONFIG_PATH=str(private),
        JUPYTERLAB_SETTINGS_DIR=str(private / "settings"),
        JUPYTERLAB_WORKSPACES_DIR=str(private / "workspaces"),
        JUPYTER_PREFER_ENV_PATH="1",  # this Python's kernel, not another one that the student installed
        PATH=os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()]),
    )
    os.chdir(home())  # where a terminal opens
    terminal = {"shell_command": shell_command(own_shell(), private / "shell")}
    hidden = ["__pycache__", "*.pyc", "open-the-course-*.html"]
    config = {"ServerApp": {"terminado_settings": terminal}, "ContentsManager": {"hide_globs": hidden}}
    write_whole(private / "jupyter_server_config.json", json.dumps(config).encode())
    options = [
        f"--ServerApp.root_dir={home()}",
        f"--LabApp.default_url=/lab/tree/{notebook.relative_to(home()).as_posix()}",
        f"--LabApp.open_browser={browser}",
        "--LabApp.extension_manager=readonly",  # the default one asks a package index
        "--ServerApp.allow_root=True",
        "--ServerApp.contents_manager_class=labkit.cli.contents.CourseFiles",
        "--LabApp.custom_css=True",
        "--ServerApp.jpserver_extensions=jupyter_lsp=False",  # its search for language servers is slow
        f"--port={own_port() if port is None else port}",
    ]
    from labkit.course.server import CourseLab  # imports JupyterLab

    CourseLab.launch_instance(options)  # type: ignore[no-untyped-call]
