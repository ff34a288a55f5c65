"""Opens JupyterLab on the student's work folder."""

import json
import os
import sys
from pathlib import Path

from labkit.files.writing import write_whole
from labkit.paths import home

_DISABLED = (
    "@jupyterlab/apputils-extension:announcements",  # asks to fetch news, in a box that covers the page
    "@jupyterlab/cell-toolbar-extension",  # covers right-aligned text
    "jupyterlab-jupytext",  # installed only to build the notebooks
)


def open_lab(notebook: Path, *, browser: bool, port: int | None) -> None:
    """Serve until interrupted. The server's token stays on."""
    private = home() / ".jupyter"
    page_config = {"disabledExtensions": dict.fromkeys(_DISABLED, True)}
    write_whole(private / "labconfig" / "page_config.json", json.dumps(page_config).encode())
    os.environ.update(
        LABKIT_HOME=str(home()),
        JUPYTER_CONFIG_PATH=str(private),
        JUPYTERLAB_SETTINGS_DIR=str(private / "settings"),
        JUPYTERLAB_WORKSPACES_DIR=str(private / "workspaces"),
        JUPYTER_PREFER_ENV_PATH="1",  # this Python's kernel, not another one that the student installed
        PATH=os.pathsep.join(
            [str(Path(sys.executable).parent), *os.get_exec_path()]
        ),  # `labkit` in a terminal
    )
    options = [
        f"--ServerApp.root_dir={home()}",
        f"--LabApp.default_url=/lab/tree/{notebook.relative_to(home()).as_posix()}",
        f"--LabApp.open_browser={browser}",
        "--LabApp.extension_manager=readonly",  # the default one asks a package index
        "--ServerApp.allow_root=True",
        "--ServerApp.jpserver_extensions=jupyter_lsp=False",  # its search for language servers is slow
        *([] if port is None else [f"--port={port}"]),
    ]
    # Half of the server's start-up is this optional grammar, for a JSON format that Jupyter does not use.
    sys.modules["rfc3987_syntax"] = None  # type: ignore[assignment]
    from jupyterlab.labapp import LabApp

    LabApp.launch_instance(options)
