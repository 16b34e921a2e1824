"""The SQLite file: opening it, transactions from any thread, and errors that say what to do."""

import sqlite3
import threading
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self

from grader.errors import GraderFault, UserError
from grader.gradebook.migrations import FORMAT
from grader.gradebook.schema import APPLICATION_ID, TABLES
from grader.gradebook.statements import run_script
from grader.messages import msg

FILE = "gradebook.sqlite"
BUSY_SECONDS = 60
OLDEST_SQLITE = (3, 35)
"""The first with `RETURNING`."""
OWNER_ONLY = 0o600
"""The file holds every student's work, and a server's keys."""


def require_sqlite() -> None:
    """Refuse to go on with an SQLite that is too old."""
    if sqlite3.sqlite_version_info < OLDEST_SQLITE:
        found = ".".join(map(str, sqlite3.sqlite_version_info))
        raise UserError(msg("gradebook.old-sqlite", found=found))


class Connection(sqlite3.Connection):
    """A subclass can be referred to weakly, so a connection goes when its thread does."""


class Database:
    def __init__(self, folder: Path) -> None:
        require_sqlite()
        self.folder = folder
        self.path = folder / FILE
        self._thread = threading.local()
        self._connections: weakref.WeakSet[Connection] = weakref.WeakSet()
        # SQLite would make our own threads poll for their turn to write.
        self._writer = threading.RLock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        with self._writer:
            for connection in list(self._connections):
                connection.close()

    @contextmanager
    def transaction(self, *, durable: bool = True) -> Iterator[sqlite3.Connection]:
        """All or nothing. Inside another transaction of this thread, it is part of that one.

        Without `durable`, a power cut may lose it, whole: that suits what can be done again.
        """
        with self._writer, self.explaining():
            db = self._connection()
            if db.in_transaction:
                steps = "SAVEPOINT inner", "RELEASE inner", ("ROLLBACK TO inner", "RELEASE inner")
                with _bracket(db, *steps):
                    yield db
            else:
                db.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
                with _bracket(db, "BEGIN IMMEDIATE", "COMMIT", ("ROLLBACK",)):
                    yield db

    @contextmanager
    def snapshot(self) -> Iterator[sqlite3.Connection]:
        """Several reads that see one state, and block no writer. Write nothing inside it."""
        with self.explaining():
            db = self._connection()
            if db.in_transaction:
                yield db
            else:
                with _bracket(db, "BEGIN", "COMMIT", ("ROLLBACK",)):
                    yield db

    def query(self, sql: str, *parameters: object) -> list[Any]:
        with self.explaining():
            return self._connection().execute(sql, parameters).fetchall()

    def blob(self, name: str) -> bytes | None:
        rows = self.query("SELECT content FROM blobs WHERE name = ?", name)
        return rows[0][0] if rows else None

    def put_blob(self, name: str, content: bytes | None, *, personal: bool = True) -> None:
        """Keep a small file, or drop it. Forgetting anyone empties those that are `personal`."""
        if content == self.blob(name):
            return
        with self.transaction() as db:
            db.execute("DELETE FROM blobs WHERE name = ?", (name,))
            if content is not None:
                db.execute("INSERT INTO blobs VALUES (?, ?, ?)", (name, personal, content))

    def backup(self, target: Path) -> None:
        """Write a consistent copy, even while others write. `target` must be new or empty."""
        target.touch(OWNER_ONLY)
        self.query("VACUUM INTO ?", str(target))

    @contextmanager
    def explaining(self) -> Iterator[None]:
        """Turn the failures of the file and the disk into our own errors."""
        try:
            yield
        except sqlite3.Error as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
                raise GraderFault(
                    msg("gradebook.disk-full", path=self.path, error=str(error))
                ) from error
            if code == sqlite3.SQLITE_BUSY:
                raise GraderFault(msg("gradebook.locked", path=self.path)) from error
            if code in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT):
                raise UserError(msg("gradebook.damaged", path=self.path)) from error
            if code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN):
                raise UserError(msg("gradebook.read-only", path=self.path)) from error
            raise

    def _connection(self) -> Connection:
        db: Connection | None = getattr(self._thread, "db", None)
        if db is None:
            db = sqlite3.connect(
                self.path,
                timeout=BUSY_SECONDS,
                isolation_level=None,
                check_same_thread=False,
                factory=Connection,
            )
            self._connections.add(db)
            db.execute("PRAGMA foreign_keys = ON")
            # Only where it costs no extra write. `forget` goes further.
            db.execute("PRAGMA secure_delete = FAST")
            self._thread.db = db
        return db

    def is_blank(self) -> bool:
        return not self.query("SELECT 1 FROM sqlite_master LIMIT 1")

    def stored_format(self) -> int:
        """The format that the file is in. One that is not a gradebook is refused."""
        if self.query("PRAGMA application_id") != [(APPLICATION_ID,)]:
            raise UserError(msg("gradebook.not-a-gradebook", path=self.path))
        return int(self.query("PRAGMA user_version")[0][0])

    def _create_tables(self) -> None:
        with self.transaction() as db:
            run_script(db, f"PRAGMA application_id = {APPLICATION_ID}; {TABLES}")
            db.execute(f"PRAGMA user_version = {FORMAT}")

    def _prepare_file(self) -> None:
        """Make the file private, and give it a log. A restored backup may have neither."""
        for suffix in ("", "-wal", "-shm"):
            # The log may not exist yet, and only a file's owner can change its mode.
            with suppress(OSError):
                self.path.with_name(FILE + suffix).chmod(OWNER_ONLY)
        self.query("PRAGMA journal_mode = WAL")


@contextmanager
def _bracket(db: sqlite3.Connection, begin: str, end: str, undo: tuple[str, ...]) -> Iterator[None]:
    try:
        db.execute(begin)
        yield
        db.execute(end)
    except BaseException:
        # On a full disk SQLite has already rolled back.
        if db.in_transaction:
            for statement in undo:
                db.execute(statement)
        raise
