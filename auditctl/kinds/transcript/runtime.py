"""What the kind needs from the reader of one runtime's transcripts."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, NamedTuple, Protocol

from auditctl.kinds.detector import LocalFolder
from auditctl.kinds.transcript.builder import Notes, RunBuilder
from auditctl.validators.pointers import Json


class Reader(Protocol):
    """Reads the records of one runtime in one file, which may be those of several runs."""

    def read(self, line: int | None, record: Json) -> None:
        """Take in the next record. It has a line if the file has a record on each."""

    def finish(self) -> Sequence[RunBuilder]:
        """Return the runs."""


class Session(Protocol):
    """Reads the records of one run."""

    def read(self, line: int | None, record: Json) -> None:
        """Take in the next record, which may be a header."""

    def finish(self) -> RunBuilder:
        """Return the run."""


class BySession:
    """The reader of a format in which a header starts a run, or takes one up again, and the run's records follow it.

    `key_of` gives what tells a header's run from others, and None for any other record.
    """

    def __init__(
        self, key_of: Callable[[Json], Hashable | None], start: Callable[[Notes, Json], Session], notes: Notes
    ) -> None:
        self._key_of, self._start, self._notes = key_of, start, notes
        self._sessions: dict[Hashable, Session] = {}
        self._current: Session | None = None

    def read(self, line: int | None, record: Json) -> None:
        """Give a record to the run of the last header."""
        if (key := self._key_of(record)) is not None:
            if key not in self._sessions:
                self._sessions[key] = self._start(self._notes, record)
            self._current = self._sessions[key]
        if self._current:
            self._current.read(line, record)

    def finish(self) -> list[RunBuilder]:
        """Return the runs."""
        return [session.finish() for session in self._sessions.values()]


class Database(Protocol):
    """A runtime's SQLite database, which is open for reading."""

    def tables(self) -> set[str]:
        """Return the names of its tables."""

    def rows(self, table: str, **equal: Any) -> Iterable[Json]:
        """Return a table's rows, or only those in which some columns have these values."""


class Runtime(NamedTuple):
    """One runtime: how its records are known and read, and where it keeps them."""

    title: str
    # Whether a record is plainly this runtime's. One that no runtime claims goes to the reader of the one before.
    recognises: Callable[[Json], bool]
    reader: Callable[[Notes], Reader]
    folders: Sequence[LocalFolder] = ()
    # If its records can also be of something that is no agent: a file must hold one of the texts of each group.
    marks: Sequence[Sequence[bytes]] = ()
    # If it keeps a database: turns that into records, or returns None for the database of another program.
    from_database: Callable[[Database], Iterable[Json] | None] | None = None
