"""The index's file. It is a cache: one that is damaged or of another version is made anew."""

import sqlite3
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from collatio.errors import WorkspaceError
from collatio.searching import vocabulary

Result = TypeVar("Result")

_VERSION = 1  # also of the way in which terms are made
_WAIT = 600  # seconds, for another process that is indexing
_SCHEMA = f"""
CREATE TABLE pages (
    id INTEGER PRIMARY KEY, name TEXT UNIQUE, stamp TEXT, status TEXT DEFAULT 'waiting', failure TEXT,
    label TEXT DEFAULT '', place INT DEFAULT 0, document TEXT DEFAULT '', title TEXT DEFAULT '',
    shelfmark TEXT DEFAULT '', expected_cer REAL, corrected INT DEFAULT 0, checked INT DEFAULT 0,
    for_person INT DEFAULT 0, unreadable INT DEFAULT 0, urgency REAL DEFAULT -1, error REAL DEFAULT 0
);
CREATE INDEX worst ON pages (urgency DESC);
CREATE INDEX in_order ON pages (document, place);
CREATE INDEX states ON pages (status, unreadable, corrected, checked, for_person);
CREATE INDEX unreadable ON pages (unreadable) WHERE unreadable;
CREATE INDEX errors ON pages (error);
CREATE TABLE register (stamp TEXT);
CREATE VIRTUAL TABLE texts USING fts5 (terms, tokenize = 'ascii');
{vocabulary.SCHEMA}
"""


class Database:
    def __init__(self, private: Path) -> None:
        self._file = private / f"search-{_VERSION}.sqlite"
        self._elsewhere: tempfile.TemporaryDirectory[str] | None = None

    def use(self, work: Callable[[sqlite3.Connection], Result]) -> Result:
        """`work` may be begun again on an empty index."""
        try:
            try:
                return self._run(work)
            except sqlite3.DatabaseError as error:
                cause = getattr(error, "sqlite_errorcode", 0) & 0xFF
                if cause in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                    self._file.unlink(missing_ok=True)
                elif cause in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN):
                    self._move_elsewhere()
                else:
                    raise
            return self._run(work)
        except (sqlite3.OperationalError, OSError) as error:
            raise WorkspaceError(f"{self._file}: the search index cannot be used ({error})") from error

    def _move_elsewhere(self) -> None:
        """A workspace that may only be read can still be searched."""
        self._elsewhere = tempfile.TemporaryDirectory(prefix="collatio-")
        self._file = Path(self._elsewhere.name, self._file.name)

    def _run(self, work: Callable[[sqlite3.Connection], Result]) -> Result:
        if not self._file.parent.exists():
            with suppress(OSError):  # connecting then says so
                self._file.parent.mkdir()
        # A connection for each use costs little, suits any thread, and never holds a deleted file.
        with closing(sqlite3.connect(self._file, timeout=_WAIT, isolation_level=None)) as db:
            db.create_function("casefold", 1, str.casefold, deterministic=True)  # lower() knows only ASCII
            if not _has_tables(db):
                with writing(db):
                    for statement in [] if _has_tables(db) else _SCHEMA.split(";"):
                        db.execute(statement)
            return work(db)


@contextmanager
def writing(db: sqlite3.Connection) -> Iterator[None]:
    db.execute("BEGIN IMMEDIATE")
    with db:
        yield


def _has_tables(db: sqlite3.Connection) -> bool:
    return bool(db.execute("SELECT count(*) FROM sqlite_master").fetchone()[0])
