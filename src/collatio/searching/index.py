"""The door to the index: each question first brings it up to date."""

import os
import sqlite3
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from collatio.errors import CollatioError, UsageError
from collatio.searching import listing, ranking
from collatio.searching.answer import Answer
from collatio.searching.database import Database, Result
from collatio.searching.updating import Progress, update
from collatio.workspace import Workspace

if TYPE_CHECKING:
    from collatio.searching.changes import Changes

_MANY = 2000  # pages; up to here, looking at every file takes no longer than asking what has changed
_PATROL = 60  # seconds between looks at every file, for what was edited by hand on another machine


class Index:
    """Keep one for as long as you ask about a workspace. Any thread may use it."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self._database = Database(workspace.private)
        self._lock = threading.Lock()
        self._changes: Changes | None = None
        self._size = 0
        self._patrolled = 0.0
        self._sound = False  # the last update went through, so no reported change was lost

    def refresh(self, progress: Progress | None = None) -> None:
        """Every other method does this itself. Call it to have the first, long indexing over with."""
        self._ask(lambda db: None, progress)

    def search(
        self,
        query: str,
        *,
        fuzzy: bool = True,
        limit: int = 20,
        offset: int = 0,
        document: str | None = None,
        progress: Progress | None = None,
    ) -> Answer:
        if limit < 0 or offset < 0:
            raise UsageError("The limit and the offset cannot be negative")
        window = slice(offset, offset + limit)
        return self._ask(
            lambda db: ranking.answer(db, self.workspace, query, fuzzy, window, document), progress
        )

    def pages(
        self,
        *,
        sort: str = "worst",
        show: str = "all",
        document: str | None = None,
        named: str = "",
        offset: int = 0,
        limit: int = 100,
    ) -> listing.Listing:
        return self._ask(lambda db: listing.pages(db, sort, show, document, named, offset, limit))

    def counts(self) -> listing.Counts:
        return self._ask(listing.counts)

    def documents(self) -> list[listing.Volume]:
        return self._ask(listing.documents)

    def neighbours(self, name: str) -> tuple[str | None, str | None]:
        """The pages before and after this one, in the documents' order."""
        return self._ask(lambda db: listing.neighbours(db, name))

    def _ask(
        self, question: Callable[[sqlite3.Connection], Result], progress: Progress | None = None
    ) -> Result:
        def work(db: sqlite3.Connection) -> Result:
            with self._lock:
                sound, self._sound = self._sound, False
                suspects = self._suspects()
                update(db, self.workspace, suspects if sound else None, progress)
                self._size = db.execute("SELECT coalesce(max(id), 0) FROM pages").fetchone()[0]
                self._sound = True
            db.execute("BEGIN")  # so that all parts of an answer see one state
            return question(db)

        return self._database.use(work)

    def _suspects(self) -> set[str] | None:
        if self._changes is None:
            if self._size > _MANY:  # known from the second question on, so a single one pays for no watch
                from collatio.searching.changes import Changes

                self._changes, self._patrolled = Changes(self.workspace), time.monotonic()
            return None
        if time.monotonic() - self._patrolled > _PATROL:
            self._patrolled = time.monotonic()
            threading.Thread(target=self._patrol, daemon=True).start()
        return self._changes.since_last()

    def _patrol(self) -> None:
        with suppress(CollatioError):  # the next question meets the same fault, and reports it
            self._database.use(lambda db: update(db, self.workspace, None, None))


def search(
    out: str | os.PathLike[str],
    query: str,
    *,
    fuzzy: bool = True,
    limit: int = 20,
    offset: int = 0,
    document: str | None = None,
    progress: Progress | None = None,
) -> Answer:
    """Find the pages of the workspace `out` that hold all the words and "quoted phrases" of `query`.

    Exact matches come first, then those that may be misread, unless `fuzzy` is False. A word that ends
    in * is a prefix. `document` is a title or shelfmark to keep to. `progress` is called while indexing.
    """
    index = _index(Workspace.open(out).path.resolve())
    return index.search(query, fuzzy=fuzzy, limit=limit, offset=offset, document=document, progress=progress)


@lru_cache(maxsize=4)
def _index(path: Path) -> Index:
    return Index(Workspace(path))
