"""Forked helper processes. They inherit their work, so none has to be imported or sent, and starting one is cheap."""

from __future__ import annotations

import os
import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress


@contextmanager
def helpers() -> Iterator[Callable[[Callable[[], None]], None]]:
    """Yields a function that runs work in a new process. No such process outlives the block."""
    started: list[int] = []

    def start(work: Callable[[], None]) -> None:
        # Held back over the fork, and in the helper for good: the parent decides what Ctrl-C means.
        held = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        try:
            if helper := os.fork():
                started.append(helper)
                return
            try:
                work()
            finally:
                os._exit(0)
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, held)

    try:
        yield start
    finally:
        for helper in started:
            with suppress(OSError):
                os.kill(helper, signal.SIGKILL)
                os.waitpid(helper, 0)
