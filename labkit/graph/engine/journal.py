"""A checkout's runs. They stay out of LangGraph's state, which is stored whole at every step."""

import json
from collections.abc import Iterable
from contextlib import closing
from datetime import datetime
from typing import Any

from labkit.files.reading import FilePath
from labkit.files.sqlite import Database
from labkit.graph.git.repository import Repository
from labkit.graph.records import Request, Run, Step
from labkit.graph.spec.words import (
    Status,
)
from labkit.graph.spec.workflow import Workflow

VERSION = 1
FILE = "runs.sqlite"

_SCHEMA = (
    "CREATE TABLE runs (token TEXT UNIQUE, branch, name, base, workflow, latency, status, note)",
    "CREATE TABLE steps (run, tick, subtask, hop, data, PRIMARY KEY (run, tick, subtask, hop)) WITHOUT ROWID",
    "CREATE TABLE requests (run, data)",
    "CREATE TABLE processes (pid INTEGER PRIMARY KEY, born)",
    "CREATE TABLE own_lines (line TEXT PRIMARY KEY) WITHOUT ROWID",
)


class Journal:
    def __init__(self, repo: Repository) -> None:
        repo.store.mkdir(exist_ok=True)
        self._db = Database(repo.store / FILE, b"LKGR", VERSION, _SCHEMA)
        self._db.query("PRAGMA journal_mode = WAL")

    def save(self, run: Run) -> None:
        """All but its steps and requests, which are added as they happen."""
        self._db.query(
            "INSERT INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (token) DO UPDATE "
            "SET workflow = excluded.workflow, status = excluded.status, note = excluded.note",
            *(run.token, run.branch, run.workflow.name, run.base, json.dumps(run.workflow.outline())),
            *(run.latency, run.status, run.note),
        )

    def add_step(self, token: str, step: Step) -> None:
        self._db.query(
            "INSERT INTO steps VALUES (?, ?, ?, ?, ?)", token, step.tick, step.subtask, step.hop, _dump(step)
        )

    def add_request(self, token: str, request: Request) -> None:
        self._db.query("INSERT INTO requests VALUES (?, ?)", token, _dump(request))

    def tokens(self, branch: str | None = None, name: str | None = None) -> list[str]:
        """Oldest first."""
        sql = "SELECT token FROM runs WHERE branch = ifnull(?, branch) AND name = ifnull(?, name)"
        return [token for (token,) in self._db.query(f"{sql} ORDER BY rowid", branch, name)]

    def read(self, token: str) -> Run:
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

    def add_process(self, pid: int, born: float) -> None:
        self._db.query("INSERT OR REPLACE INTO processes VALUES (?, ?)", pid, born)

    def drop_process(self, pid: int) -> None:
        self._db.query("DELETE FROM processes WHERE pid = ?", pid)

    def processes(self) -> list[tuple[Any, ...]]:
        return self._db.query("SELECT pid, born FROM processes")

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


def runs(repo: FilePath | Repository, branch: str | None = None) -> list[Run]:
    """Every run of a repository, or of one branch, oldest first."""
    found = repo if isinstance(repo, Repository) else Repository(repo)
    if not (found.store / FILE).exists():
        return []
    with closing(Journal(found)) as journal:
        return [journal.read(token) for token in journal.tokens(branch)]


def _dump(record: Step | Request) -> str:
    return json.dumps(vars(record), default=datetime.isoformat)


def _load(data: str, *times: str) -> dict[str, Any]:
    values: dict[str, Any] = json.loads(data)
    return values | {key: datetime.fromisoformat(values[key]) for key in times}
