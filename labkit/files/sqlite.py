"""SQLite files that say what they are and which format version they hold."""

import sqlite3
import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from threading import RLock
from typing import Any

from labkit.errors import BadInput, other_format
from labkit.files.reading import FilePath
from labkit.i18n import _

if sys.platform == "win32":
    import ctypes

# File systems that only one machine has mounted at a time.
_LOCAL = {"apfs", "btrfs", "ext2", "ext3", "ext4", "f2fs", "hfs", "overlay", "tmpfs", "xfs", "zfs"}
_DRIVE_FIXED = 3


class Database:
    """One connection. `kind` is four ASCII letters, stored as the file's application id."""

    def __init__(self, path: FilePath | None, kind: bytes, version: int, schema: Sequence[str]) -> None:
        self.name = ":memory:" if path is None else str(path)
        self._lock = RLock()  # widget callbacks and parallel branches run on other threads
        expected = int.from_bytes(kind)
        with self._named_errors():
            self._db = sqlite3.connect(self.name, timeout=30, isolation_level=None, check_same_thread=False)
        try:
            if self._header() == (0, 0, 0):
                with self.transaction():
                    if self._header() == (0, 0, 0):  # another process may have got here first
                        for statement in schema:
                            self.query(statement)
                        self.query(f"PRAGMA application_id = {expected}")
                        self.query(f"PRAGMA user_version = {version}")
            found_kind, found_version, _tables = self._header()
            if found_kind != expected:
                raise BadInput(_("`{file}` is another program's database. Choose another file.", file=path))
            if found_version != version:
                raise other_format(path, found_version, version)
        except BaseException:
            self.close()
            raise

    def query(self, sql: str, *values: object) -> list[tuple[Any, ...]]:
        with self._lock, self._named_errors():
            return self._db.execute(sql, values).fetchall()

    def commit_quickly(self) -> None:
        """Use a write-ahead log, but only on this machine's own disk.

        The log's index is shared memory, so two machines that opened one network file would corrupt it.
        """
        self.query(f"PRAGMA journal_mode = {'WAL' if _is_local(Path(self.name).resolve()) else 'DELETE'}")

    def transaction(self) -> AbstractContextManager[None]:
        """All or nothing, holding the write lock from the start. An inner one joins the outer."""
        return self._begin("IMMEDIATE")

    def snapshot(self) -> AbstractContextManager[None]:
        """Several reads that see the same contents."""
        return self._begin("DEFERRED")

    @contextmanager
    def _begin(self, mode: str) -> Iterator[None]:
        with self._lock:
            if self._db.in_transaction:
                yield
                return
            with self._named_errors(), self._db:
                self._db.execute(f"BEGIN {mode}")
                yield

    def close(self) -> None:
        self._db.close()

    def _header(self) -> tuple[Any, ...]:
        return self.query(
            "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        )[0]

    @contextmanager
    def _named_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            raise BadInput(_("`{file}` cannot be used: {cause}.", file=self.name, cause=error)) from error


def _is_local(path: Path) -> bool:
    if sys.platform == "win32":
        return bool(ctypes.windll.kernel32.GetDriveTypeW(path.anchor) == _DRIVE_FIXED)
    import psutil

    kinds = {Path(mount.mountpoint): mount.fstype for mount in psutil.disk_partitions(all=True)}
    return next((kinds[folder] for folder in path.parents if folder in kinds), None) in _LOCAL
