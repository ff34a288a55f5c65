"""The one store of a checkout's runs. Where a run stands is worked out from its steps."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import datetime
from typing import Any

from labkit.errors import LabkitError
from labkit.files.reading import FilePath
from labkit.files.sqlite import Database
from labkit.graph.approval.form import Answer
from labkit.graph.git.repository import Repository
from labkit.graph.records import Request, Run, Step
from labkit.graph.spec.words import Status
from labkit.graph.spec.workflow import Workflow
from labkit.i18n import _

VERSION = 1
FILE = "runs.sqlite"

_SCHEMA = (
    "CREATE TABLE runs (token TEXT UNIQUE, branch, name, base, workflow, latency, status, note)",
    "CREATE TABLE steps (run, tick, subtask, hop, data, PRIMARY KEY (run, tick, subtask, hop)) WITHOUT ROWID",
    "CREATE TABLE requests (run, data)",
    "CREATE TABLE processes (pid INTEGER PRIMARY KEY, mark)",
    "CREATE TABLE own_lines (line TEXT PRIMARY KEY) WITHOUT ROWID",
)


class Journal:
    """runs.sqlite: the runs, their steps and requests, and the programs that are running."""

    def __init__(self, repo: Repository) -> None:
        repo.store.mkdir(exist_ok=True)
        self._db = Database(repo.store / FILE, b"LKGR", VERSION, _SCHEMA)
        self._db.commit_quickly()
        self._db.query("CREATE TABLE IF NOT EXISTS answers (request TEXT PRIMARY KEY, data) WITHOUT ROWID")

    def save(self, run: Run) -> None:
        """Store a run, but for its steps and requests, which are added as they happen."""
        self._db.query(
            "INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (token) DO UPDATE "
            "SET (base, workflow, latency, status, note) = "
            "(excluded.base, excluded.workflow, excluded.latency, excluded.status, excluded.note)",
            *(run.token, run.branch, run.workflow.name, run.base, json.dumps(run.workflow.outline())),
            *(run.latency, run.status, run.note),
        )

    def add_steps(self, token: str, steps: Sequence[Step]) -> None:
        """Store steps, durably, in one write."""
        values = [value for s in steps for value in (token, s.tick, s.subtask, s.hop, _dump(s))]
        if steps:
            self._db.query("INSERT INTO steps VALUES " + ", ".join(["(?, ?, ?, ?, ?)"] * len(steps)), *values)

    def replace_steps(self, token: str, old: Iterable[Step], new: Sequence[Step]) -> None:
        """Swap some of a run's steps for others, all or none."""
        with self._db.transaction():
            for step in old:
                sql = "DELETE FROM steps WHERE (run, tick, subtask, hop) = (?, ?, ?, ?)"
                self._db.query(sql, token, step.tick, step.subtask, step.hop)
            self.add_steps(token, new)

    def add_request(self, token: str, request: Request) -> None:
        self._db.query("INSERT INTO requests VALUES (?, ?)", token, _dump(request))

    def tokens(self, branch: str | None = None, name: str | None = None) -> list[str]:
        """The names of the stored runs, oldest first: all, or those of one branch and workflow."""
        sql = "SELECT token FROM runs WHERE branch = ifnull(?, branch) AND name = ifnull(?, name)"
        return [token for (token,) in self._db.query(f"{sql} ORDER BY rowid", branch, name)]

    def unfinished(self) -> list[Run]:
        """The runs that can be resumed, on any branch, oldest first."""
        sql = "SELECT token FROM runs WHERE status NOT IN (?, ?) ORDER BY rowid"
        return [self.read(token) for (token,) in self._db.query(sql, Status.DONE, Status.STOPPED)]

    def read(self, token: str) -> Run:
        """A whole run."""
        with self._db.snapshot():
            [row] = self._db.query("SELECT * FROM runs WHERE token = ?", token)
            steps = self._db.query("SELECT data FROM steps WHERE run = ? ORDER BY tick, subtask, hop", token)
            requests = self.requests(token)
        _token, branch, _name, base, outline, latency, status, note = row
        return Run(
            workflow=Workflow.from_outline(json.loads(outline)),
            branch=branch,
            status=Status(status),
            note=note,
            latency=latency,
            steps=[Step(**_load(data, "started", "ended")) for (data,) in steps],
            requests=requests,
            token=token,
            base=base,
        )

    def requests(self, token: str) -> list[Request]:
        rows = self._db.query("SELECT data FROM requests WHERE run = ? ORDER BY rowid", token)
        return [Request(**_load(data, "asked", "deadline")) for (data,) in rows]

    def hold_answer(self, answer: Answer) -> bool:
        """Keep an answer while state.md shows another run. False if its request waits for none."""
        if waits := any(run.request and run.request.id == answer.request for run in self.unfinished()):
            self._db.query("INSERT OR REPLACE INTO answers VALUES (?, ?)", answer.request, _dump(answer))
        return waits

    def held_answer(self, request: str) -> Answer:
        """What was kept for a request, or else an empty form."""
        rows = self._db.query("SELECT data FROM answers WHERE request = ?", request)
        return Answer(**_load(rows[0][0])) if rows else Answer(request)

    def add_process(self, pid: int, mark: str) -> None:
        self._db.query("INSERT OR REPLACE INTO processes VALUES (?, ?)", pid, mark)

    def drop_processes(self) -> None:
        self._db.query("DELETE FROM processes")

    def processes(self) -> dict[int, str]:
        """The programs that a run has started, if it was killed or is still at work, each with its mark."""
        return dict(self._db.query("SELECT * FROM processes"))

    def own_lines(self, lines: Iterable[str]) -> set[str]:
        """Which of these lines labkit has itself put in state.md at some time."""
        sql = "SELECT line FROM own_lines WHERE line IN (SELECT value FROM json_each(?))"
        return {line for (line,) in self._db.query(sql, json.dumps(list(lines)))}

    def add_own_lines(self, lines: Iterable[str]) -> None:
        self._db.query(
            "INSERT OR IGNORE INTO own_lines SELECT value FROM json_each(?)", json.dumps(list(lines))
        )

    def close(self) -> None:
        self._db.close()


@contextmanager
def locked(repo: Repository) -> Iterator[Journal]:
    """The journal, for one process at a time. The system drops the lock when that process dies."""
    repo.store.mkdir(exist_ok=True)
    with closing(sqlite3.connect(repo.store / "run.lock", timeout=0)) as lock:
        try:
            lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.OperationalError as error:
            busy = _("Another run is at work in this repository. Wait for it, or stop it.")
            raise LabkitError(busy if error.sqlite_errorcode == sqlite3.SQLITE_BUSY else str(error)) from None
        with closing(Journal(repo)) as journal:
            yield journal


def runs(repo: FilePath | Repository, branch: str | None = None) -> list[Run]:
    """Every run of a repository, or of one branch, oldest first."""
    found = repo if isinstance(repo, Repository) else Repository(repo)
    if not (found.store / FILE).exists():
        return []
    with closing(Journal(found)) as journal:
        return [journal.read(token) for token in journal.tokens(branch)]


def _dump(record: Step | Request | Answer) -> str:
    return json.dumps(vars(record), default=datetime.isoformat)


def _load(data: str, *times: str) -> dict[str, Any]:
    values: dict[str, Any] = json.loads(data)
    return values | {key: datetime.fromisoformat(values[key]) for key in times}
