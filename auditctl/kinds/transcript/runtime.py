"""What the kind needs from the reader of one runtime's transcripts."""

from collections.abc import Callable, Iterable, Sequence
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
