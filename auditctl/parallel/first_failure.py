"""Finds the first of many items that fails a costly test, with helpers, while the caller does other work.

A helper can only mark a batch as passed, in shared memory. Every other batch is tested by the caller in the end, so a
helper that dies or never starts costs time and cannot change the answer.

Helpers are forked where that is safe, and are threads elsewhere, so the test should release the interpreter's lock.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from auditctl.parallel import processes

_BATCH = 128
_WORTH_SHARING = 1000
_FREE, _TAKEN, _PASSED = 0, 1, 2


@contextmanager
def find_first_failure(
    items: range, failure_in: Callable[[range], int | None], jobs: int
) -> Iterator[Callable[[int], int | None]]:
    """Start the tests, and yield a function that waits for the first failing item below a given bound."""
    if jobs < 2 or len(items) < _WORTH_SHARING:
        yield lambda stop: failure_in(range(items.start, min(stop, items.stop)))
        return
    import mmap

    batches = [items[start : start + _BATCH] for start in range(0, len(items), _BATCH)]
    marks = mmap.mmap(-1, len(batches))

    def wanted(stop: int) -> Iterator[tuple[int, range]]:
        return ((number, batch) for number, batch in enumerate(batches) if batch.start < stop)

    def take_part(stop: int = items.stop) -> None:
        for number, batch in wanted(stop):
            if marks[number] == _FREE:  # two may take the same batch, which only repeats its work
                marks[number] = _TAKEN
                if failure_in(batch) is not None:
                    return
                marks[number] = _PASSED

    def first_failure(stop: int) -> int | None:
        take_part(stop)
        failures = (failure_in(batch) for number, batch in wanted(stop) if marks[number] != _PASSED)
        return next((item for item in failures if item is not None and item < stop), None)

    with processes.helpers() if processes.CAN_FORK else _threads(jobs) as start:
        try:
            with suppress(OSError, RuntimeError):
                for _ in range(min(jobs, len(batches)) - 1):
                    start(take_part)
            yield first_failure
        finally:
            marks[:] = bytes([_TAKEN]) * len(batches)  # a thread cannot be killed, so leave it nothing to take


@contextmanager
def _threads(most: int) -> Iterator[Callable[[Callable[[], None]], object]]:
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(most) as pool:
        yield pool.submit
