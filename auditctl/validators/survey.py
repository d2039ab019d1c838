"""Finds the first of many items that fails a costly test, with forked helpers, while the caller does other work.

A helper can only mark a batch as passed, in shared memory. Every other batch is tested by the caller in the end, so a
helper that dies or never starts costs time and cannot change the answer.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

_BATCH = 128
_WORTH_FORKING = 8  # batches
_FREE, _TAKEN, _PASSED = 0, 1, 2


@contextmanager
def survey(length: int, passes: Callable[[int], bool], jobs: int) -> Iterator[Callable[[], int | None]]:
    """Starts testing the indices below `length`. The function that it yields waits for the first that fails."""
    batches = range(-(-length // _BATCH))
    if jobs < 2 or len(batches) < _WORTH_FORKING or not hasattr(os, "fork"):
        yield lambda: next((index for index in range(length) if not passes(index)), None)
        return
    import mmap
    import signal

    marks = mmap.mmap(-1, len(batches))

    def failure_in(batch: int) -> int | None:
        return next((index for index in range(length)[batch * _BATCH :][:_BATCH] if not passes(index)), None)

    def take_part() -> None:
        for batch in batches:
            if marks[batch] == _FREE:  # two may take the same batch, which only repeats its work
                marks[batch] = _TAKEN
                if failure_in(batch) is not None:
                    return
                marks[batch] = _PASSED

    def first_failure() -> int | None:
        take_part()
        failures = (failure_in(batch) for batch in batches if marks[batch] != _PASSED)
        return next((index for index in failures if index is not None), None)

    helpers = []
    try:
        with suppress(OSError):
            for _ in range(min(jobs, len(batches)) - 1):
                helpers.append(_forked(take_part))
        yield first_failure
    finally:
        for helper in helpers:
            with suppress(OSError):
                os.kill(helper, signal.SIGKILL)
                os.waitpid(helper, 0)


def _forked(work: Callable[[], None]) -> int:
    if helper := os.fork():
        return helper
    try:
        work()
    finally:
        os._exit(0)
