"""Reads an SQLite database without touching it.

SQLite locks a database that it opens, and makes files beside it. So the file and its write-ahead log are copied to a
private temporary folder, and the copy is opened.
"""

import os
import sqlite3
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import Any

from auditctl.evidence.source import Form, Source
from auditctl.model import rules
from auditctl.model.errors import Unreadable
from auditctl.validators.pointers import Json

_SECONDS_A_QUERY = 10


class Database:
    """An open copy. `watch` is shown the text of each row that is read."""

    def __init__(self, connection: sqlite3.Connection, watch: Callable[[bytes], None] | None) -> None:
        self._connection, self._watch = connection, watch
        self._indexed: set[tuple[str, ...]] = set()
        self._deadline = 0.0
        connection.text_factory = lambda data: data.decode("utf-8", "replace")
        connection.execute("PRAGMA trusted_schema = OFF")
        connection.set_progress_handler(lambda: time.monotonic() > self._deadline, 1_000_000)

    def _query(self, statement: str, *values: Any) -> sqlite3.Cursor:
        self._deadline = time.monotonic() + _SECONDS_A_QUERY
        return self._connection.execute(statement, values)

    def tables(self) -> set[str]:
        """Return the names of its tables. A view is none, since it could compute anything."""
        return {name for (name,) in self._query("SELECT name FROM sqlite_master WHERE type = 'table'")}

    def rows(self, table: str, **equal: Any) -> list[Json]:
        """Return a table's rows, or only those in which some columns have these values."""
        if equal and (table, *equal) not in self._indexed:  # the copy is ours to change
            self._indexed.add((table, *equal))
            self._query(f"CREATE INDEX auditctl_{len(self._indexed)} ON {table} ({', '.join(equal)})")
        condition = " AND ".join(f"{column} = ?" for column in equal) or "1"
        cursor = self._query(f"SELECT * FROM {table} WHERE {condition}", *equal.values())
        rows = [dict(zip((column[0] for column in cursor.description), row, strict=True)) for row in cursor]
        if self._watch and rows:
            self._watch("\n".join(value for row in rows for value in row.values() if type(value) is str).encode())
        return rows


@contextmanager
def open_database(source: Source, limit: int, watch: Callable[[bytes], None] | None) -> Iterator[Database]:
    """Open a copy of a database, or raise Unreadable. The source's digest then covers its write-ahead log too."""
    try:
        with tempfile.TemporaryDirectory(prefix="auditctl-") as folder:
            path = os.path.join(folder, "copy.db")
            _copy(source, path, limit)
            with closing(sqlite3.connect(path)) as connection:
                yield Database(connection, watch)
    except sqlite3.Error as error:
        advice = "If the runtime was writing to it, try again. Otherwise export the sessions, and inspect those."
        raise Unreadable(
            rules.SYNTAX, f"the SQLite database is damaged ({error.sqlite_errorname})", advice=advice
        ) from None
    except OSError as error:
        raise Unreadable(rules.ACCESS, f"it cannot be copied to a temporary folder: {error.strerror}") from None


def _copy(source: Source, path: str, limit: int) -> None:
    """The log is copied last, so that it has every page which a checkpoint may have moved in the meantime."""
    with open(path, "wb") as copy:
        copy.writelines(source.pieces(limit))
    original = source.resolved()
    folder = original.parent()
    log = folder.child(f"{original.name}-wal") if folder else None
    if log is None or log.form is Form.ABSENT or log.stored_size() == 0:
        return
    with open(f"{path}-wal", "wb") as copy:
        copy.writelines(log.pieces(limit))
    source.cover(log)
