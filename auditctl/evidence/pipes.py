"""Evidence that can be read only once: standard input, or a named pipe."""

from __future__ import annotations

import io
import sys
from collections.abc import Iterable, Iterator
from typing import IO

from auditctl.evidence.source import Form, Source
from auditctl.model.errors import UsageError

_STANDARD_INPUT = ("-", "/dev/stdin", "/dev/fd/0", "/proc/self/fd/0")


def require_one_reader(paths: Iterable[str | None]) -> None:
    """Raise UsageError if more than one of the paths names standard input."""
    if sum(path in _STANDARD_INPUT for path in paths) > 1:
        raise UsageError("standard input can be read only once")


def standard_input() -> Piped:
    """Return standard input as a source. If it is closed, it is empty."""
    return Piped("-", sys.stdin.buffer if sys.stdin else io.BytesIO())


class Piped(Source):
    """A stream that can be read only once, so what has come is kept. It has no neighbours."""

    def __init__(self, path: str, stream: IO[bytes]) -> None:
        super().__init__(path, Form.FILE)
        self._stream, self._seen = stream, bytearray()
        self._keeps = True

    def pieces(self, limit: int, *, is_last: bool = True) -> Iterator[bytes]:
        """Yield the content in pieces. The last reader does not need what it reads to be kept."""
        self._keeps = not is_last
        return super().pieces(limit)

    def _open(self) -> IO[bytes]:
        return io.BufferedReader(_Replay(self._stream, self._seen, self._keeps))


class _Replay(io.RawIOBase):
    def __init__(self, stream: IO[bytes], seen: bytearray, keeps: bool) -> None:
        self._keeps = keeps
        self._stream, self._seen, self._position = stream, seen, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0) -> int:
        self._position = offset + (self._position if whence else 0)
        return self._position

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        piece = bytes(self._seen[self._position : self._position + len(buffer)])
        if not piece:
            piece = _wait_and_read(self._stream, len(buffer))
            if self._keeps:
                self._seen += piece
        buffer[: len(piece)] = piece
        self._position += len(piece)
        return len(piece)


def _wait_and_read(stream: IO[bytes], most: int) -> bytes:
    """A non-blocking stream answers None while its writer is still at work, and that is not its end."""
    while (data := stream.read(most)) is None:
        import select

        select.select([stream], [], [])
    return data
