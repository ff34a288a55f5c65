"""Runs a node's program without a shell, and leaves none running: not after a timeout, nor after a kill."""

import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from threading import Lock, Thread
from typing import IO

import psutil

from labkit.errors import LabkitError
from labkit.files.reading import MB
from labkit.graph.engine.context import Context
from labkit.graph.engine.journal import Journal
from labkit.graph.git.repository import environment
from labkit.i18n import _

MAX_OUTPUT = 20 * MB

# Stale bytecode can fail a correct fix: a file rewritten within a second, at the same size, looks unchanged.
_PYTHON = {"PYTHONDONTWRITEBYTECODE": "1", "PYTHONUTF8": "1"}


@dataclass(frozen=True)
class Output:
    status: int
    out: str
    err: str

    def failure(self) -> LabkitError:
        said = (self.err or self.out).strip()[-2000:]
        return LabkitError(_("Its program exited with status {status}.", status=self.status) + f"\n{said}")


class Programs:
    def __init__(self, root: Path, journal: Journal) -> None:
        self.root, self._journal = root, journal
        self._live: dict[int, tuple[int, float]] = {}
        self._starting = Lock()

    def run(self, command: Sequence[str], context: Context, given: str = "") -> Output:
        """Files stand in for pipes, which a program's own children could hold open for ever."""
        folder = context.folder
        args = [arg.replace("{python}", sys.executable).replace("{repo}", str(self.root)) for arg in command]
        if not (program := shutil.which(str(folder / args[0]) if os.path.dirname(args[0]) else args[0])):  # noqa: PTH120
            raise LabkitError(_("The program `{program}` was not found.", program=command[0]))
        if program.lower().endswith((".cmd", ".bat")) and set("".join(args[1:])) & set('"%&|<>^!\n'):
            message = _(
                "`{program}` would be run by a shell, which misreads these arguments. Install its `.exe`."
            )
            raise LabkitError(message.format(program=command[0]))
        with TemporaryFile() as stdin, TemporaryFile() as out, TemporaryFile() as err:
            stdin.write(given.encode())
            stdin.seek(0)
            with self._starting:
                context.wait(0)
                process = subprocess.Popen(
                    [program, *args[1:]],
                    cwd=folder,
                    stdin=stdin,
                    stdout=out,
                    stderr=err,
                    env=environment() | _PYTHON,
                )
                self._live[id(context)] = identity = (process.pid, _born(process.pid))
                self._journal.add_process(*identity)
            return _output(process, out, err)

    def end(self, context: Context) -> None:
        with self._starting:
            identity = self._live.pop(id(context), None)
        if identity:
            _kill(self._journal, *identity)


def end_orphans(journal: Journal) -> None:
    for pid, born in journal.processes():
        _kill(journal, pid, born)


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


def _born(pid: int) -> float:
    with suppress(psutil.Error):
        return psutil.Process(pid).create_time()
    return 0


def _kill(journal: Journal, pid: int, born: float) -> None:
    """The time of birth tells our process from a stranger that was given the same id later."""
    with suppress(psutil.Error):
        if (parent := psutil.Process(pid)).create_time() == born:
            for process in [parent, *parent.children(recursive=True)]:
                with suppress(psutil.Error):
                    process.kill()
    journal.drop_process(pid)
