"""Makes one costly test in a forked helper, while the caller goes on as if it had passed."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from auditctl.parallel import processes


@contextmanager
def tested_aside(test: Callable[[], bool]) -> Iterator[Callable[[], bool]]:
    """Start the test, and yield a function that waits for it. A helper that dies or never starts counts as a no."""
    from multiprocessing.connection import Pipe

    answer, theirs = Pipe(duplex=False)

    def has_passed() -> bool:
        try:
            return answer.recv() is True
        except (EOFError, OSError):
            return False

    with answer, processes.helpers() as start:
        with theirs, suppress(OSError):
            start(lambda: theirs.send(test()))
        yield has_passed
