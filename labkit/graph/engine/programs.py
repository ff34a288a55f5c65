"""Runs a node's program without a shell, and leaves none running: not after a timeout, nor after a kill."""

import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile
from threading import Lock, Thread
from typing import IO

from labkit.errors import LabkitError
from labkit.files.reading import MB
from labkit.graph.engine.context import Context
from labkit.graph.engine.journal import Journal
from labkit.graph.engine.replies import Output
from labkit.graph.git import supplies
from labkit.graph.git.isolation import Isolation
from labkit.graph.git.repository import OWN_GROUP, Repository
from labkit.i18n import _

MAX_OUTPUT = 20 * MB

_MARK = "LABKIT_PROGRAM"  # in the environment of a program and of all that it starts
_SIGNALS = (1, 2, 9, 15)  # HUP, INT, KILL and TERM: sent from outside, unlike a crash
_INTERRUPTED = {
    *(-n for n in _SIGNALS),
    *(128 + n for n in _SIGNALS),
    0xC000013A,
}  # also by a shell, by Windows


class Interrupted(LabkitError):
    """Something else ended the program, so it has no result."""


class Programs:
    """The programs that one run has started. The journal lists them, so the next run can end any orphan."""

    def __init__(self, journal: Journal) -> None:
        self._journal, self._starting = journal, Lock()
        self._live: dict[int, tuple[subprocess.Popen[bytes], str]] = {}

    def run(
        self, command: Sequence[str], context: Context, given: str = "", variables: Mapping[str, str] = {}
    ) -> Output:
        """Run a program in the node's worktree to its end, with `given` as its standard input."""
        mark = os.urandom(8).hex()
        env = {**context.env, **variables, _MARK: mark}
        args = resolved(command, context.worktree.repo, context.folder, env.get("PATH"))
        # Files stand in for pipes, which a program's own children could hold open for ever.
        with TemporaryFile() as stdin, TemporaryFile() as out, TemporaryFile() as err:
            stdin.write(given.encode())
            stdin.seek(0)
            with self._starting:
                # In a group of its own: a program that took the user's Ctrl+C could answer it with exit 0.
                process = subprocess.Popen(
                    args, cwd=context.folder, stdin=stdin, stdout=out, stderr=err, env=env, **OWN_GROUP
                )
                self._live[id(context)] = process, mark
                self._journal.add_process(process.pid, mark)
            output = _output(process, out, err)
        self.end(context)
        if output.status in _INTERRUPTED:
            raise Interrupted(_("Its program was interrupted, with status {status}.", status=output.status))
        return output

    def end(self, context: Context) -> None:
        """Kill a node's program, with all that it started, if it is still running."""
        with self._starting:
            if live := self._live.pop(id(context), None):
                process, mark = live
                if process.returncode is None:
                    if sys.platform != "win32":
                        with suppress(OSError):
                            os.killpg(process.pid, signal.SIGKILL)
                    _kill_marked({mark})
                    process.kill()


def resolved(command: Sequence[str], repo: Repository, folder: Path, path: str | None = None) -> list[str]:
    """A command with its placeholders filled and its program found, for a node that works in `folder`."""
    name, *args = (
        word.replace("{python}", sys.executable).replace("{repo}", str(repo.root)) for word in command
    )
    if Path(name).name != name:
        # No commit holds an environment such as .venv, so its programs are the checkout's.
        installed = not Isolation(repo, folder).moved(str((repo.root / name).parent))
        name = str((repo.root if installed and not (folder / name).exists() else folder) / name)
    if not (program := shutil.which(name, path=path)):
        message = _("The program `{program}` was not found.", program=command[0])
        advice = supplies.advice(repo.root, folder, f"{command[0]}: not found")
        raise LabkitError(f"{message} {advice}".strip())
    if program.lower().endswith((".cmd", ".bat")) and set("".join(args)) & set('"%&|<>^!\n'):
        message = _(
            "`{program}` would be run by a shell, which misreads these arguments. Install its `.exe`."
        )
        raise LabkitError(message.format(program=command[0]))
    return [program, *args]


def end_orphans(journal: Journal) -> None:
    """Kill the programs that a killed run left behind."""
    if orphans := journal.processes():
        _kill_marked(set(orphans.values()))
        journal.drop_processes()


def _kill_marked(marks: set[str]) -> None:
    """The mark tells our processes from strangers. An id may be given again, and a clock may be set."""
    import psutil

    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if process.environ().get(_MARK) in marks:
                for member in [process, *process.children(recursive=True)]:
                    with suppress(psutil.Error):
                        member.kill()


def _output(process: "subprocess.Popen[bytes]", *files: IO[bytes]) -> Output:
    waiter = Thread(target=process.wait, daemon=True)  # wait(timeout) polls, and would be late by up to 50 ms
    waiter.start()
    while True:
        waiter.join(0.1)
        ended = not waiter.is_alive()
        if sum(os.fstat(file.fileno()).st_size for file in files) > MAX_OUTPUT:
            raise LabkitError(_("It printed more than the limit of {limit} MB.", limit=MAX_OUTPUT // MB))
        if ended:
            return Output(process.returncode, *map(_text, files))


def _text(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read(MAX_OUTPUT).decode("utf-8-sig", "replace").replace("\r\n", "\n")
