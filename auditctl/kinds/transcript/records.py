"""Gets the records of a transcript, whether it is JSON lines, one JSON document or a database."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice

from auditctl.evidence import limits
from auditctl.evidence.jsonlines import JsonLines, as_utf8
from auditctl.evidence.signatures import looks_like_database
from auditctl.evidence.source import Source
from auditctl.evidence.text import to_utf8
from auditctl.kinds.transcript.builder import Notes
from auditctl.kinds.transcript.runtime import Runtime
from auditctl.kinds.transcript.runtimes import all_runtimes, runtime_of
from auditctl.model import rules
from auditctl.model.errors import Unreadable
from auditctl.validators.pointers import Json

LARGEST = 2048 * limits.MIB
_MOST_RECORDS_TRIED = 20_000  # a session can start with a great deal of bookkeeping
_MOST_BYTES_TRIED = 2 * limits.FILE_BYTES
_LONGEST_MARK = 40
Watch = Callable[[bytes, int], None]


def _is_document(head: bytes) -> bool:
    """Whether a file is one JSON array, or one object over many lines, and not an object on each line."""
    return re.match(rb"\s*+(?:\[\s*+\{|\{[ \t\r]*+\n)", head) is not None


def _items(source: Source) -> list[object]:
    document = source.json().value
    return document if type(document) is list else [document]


def is_transcript(source: Source, head: bytes) -> bool:
    """Whether some runtime claims one of the first records of a file, whose first bytes are given as UTF-8."""
    if looks_like_database(head):
        return True
    runtime = None
    with suppress(Unreadable):
        if _is_document(head):
            runtime = _first_runtime(_items(source))
        else:
            runtime = _first_runtime(record for _, record in JsonLines([head]))
        is_cut = len(head) >= limits.HEAD_BYTES // 2
        if runtime is None and is_cut and re.match(rb"\s*+\{", head) and not _is_document(head):
            pieces = islice(source.pieces(LARGEST, is_last=False), _MOST_BYTES_TRIED // limits.MIB)
            runtime = _first_runtime(record for _, record in JsonLines(pieces))
    return runtime is not None and _has_marks(source, runtime)


def _first_runtime(records: Iterable[object]) -> Runtime | None:
    return next(filter(None, map(runtime_of, islice(records, _MOST_RECORDS_TRIED))), None)


def _has_marks(source: Source, runtime: Runtime) -> bool:
    """The first record that shows an agent can be anywhere in the file."""
    lacking, before = list(runtime.marks), b""
    for piece in as_utf8(source.pieces(LARGEST, is_last=False)) if lacking else ():
        text = before + piece
        lacking = [group for group in lacking if not any(mark in text for mark in group)]
        if not lacking:
            break
        before = piece[-_LONGEST_MARK:]
    return not lacking


class Records:
    """The records of one file. `watch` is shown its text, in blocks with the number of their first line."""

    def __init__(self, source: Source, notes: Notes, watch: Watch | None) -> None:
        self._source, self._notes, self._watch = source, notes, watch
        self.cut_line: int | None = None  # the last line, if the file ends in the middle of it

    def __iter__(self) -> Iterator[tuple[int | None, Json]]:
        head = self._source.head()
        if looks_like_database(head):
            return self._of_database()
        return self._of_document() if _is_document(to_utf8(head[:1000], "replace")[0]) else self._of_lines()

    def _of_lines(self) -> Iterator[tuple[int | None, Json]]:
        lines = JsonLines(self._source.pieces(LARGEST), self._watch)
        yield from lines
        self._notes.gaps[:0] = [(line, "this line is not a JSON object") for line in lines.bad_lines]
        self.cut_line = lines.cut_line

    def _of_document(self) -> Iterator[tuple[int | None, Json]]:
        if self._watch:
            self._watch(to_utf8(self._source.read(limits.FILE_BYTES))[0], 1)
        for item in _items(self._source):
            if type(item) is dict:
                yield None, item
            else:
                self._notes.gaps.append((None, "an item of the array is not an object"))

    def _of_database(self) -> Iterator[tuple[int | None, Json]]:
        from auditctl.evidence.databases import open_database

        watch = self._watch
        with open_database(self._source, LARGEST, watch and (lambda text: watch(text, 0))) as database:
            readers = (runtime.from_database for runtime in all_runtimes().values() if runtime.from_database)
            records = next(filter(None, (read(database) for read in readers)), None)
            if records is None:
                raise Unreadable(rules.UNKNOWN_KIND, "an SQLite database that has no agent's sessions")
            yield from ((None, record) for record in records)
