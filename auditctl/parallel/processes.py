"""Starts helper processes, and makes sure that none outlives its work."""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from multiprocessing.process import BaseProcess

# A forked process inherits its work and starts a hundred times sooner than a new interpreter. Windows cannot fork,
# and the system libraries of macOS may crash after a fork.
CAN_FORK = sys.platform == "linux"
_SAFE_PATH = "PYTHONSAFEPATH"


@contextmanager
def helpers() -> Iterator[Callable[[Callable[[], None]], None]]:
    """Yield a function that runs work in a new process, or raises OSError. Without a fork, the work is pickled."""
    import multiprocessing

    started: list[BaseProcess] = []

    def start(work: Callable[[], None]) -> None:
        if multiprocessing.current_process().daemon:
            raise ChildProcessError("a daemon process may not start others")
        context: Any = multiprocessing.get_context("fork" if CAN_FORK else "spawn")
        process = context.Process(target=_run, args=(work,), daemon=True)
        with _working_directory_ignored(), _interrupts_held():
            process.start()
            started.append(process)

    try:
        yield start
    finally:
        for process in started:
            process.kill()
        for process in started:
            process.join()
            process.close()


def _run(work: Callable[[], None]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
    try:
        work()
    finally:
        os._exit(0)  # the parent notices unfinished work, and a traceback could quote the evidence


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """Hold Ctrl-C back until a new process is known, so that it is neither left behind nor interrupted itself."""
    if sys.platform == "win32":
        yield
        return
    if not CAN_FORK:
        from multiprocessing import resource_tracker

        resource_tracker.ensure_running()  # starting it later would lift the hold
    held = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, held)


@contextmanager
def _working_directory_ignored() -> Iterator[None]:
    """Keep a new interpreter from importing modules from the working directory, which may be a stranger's files."""
    if CAN_FORK or os.environ.get(_SAFE_PATH):
        yield
        return
    os.environ[_SAFE_PATH] = "1"
    try:
        yield
    finally:
        del os.environ[_SAFE_PATH]
