"""Spreads work over forked processes. A worker inherits the work and returns plain results, in a fixed order."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from auditctl.errors import Failure

T = TypeVar("T")

_FILE_COST = 20_000  # what opening and reporting a file costs, as bytes of evidence
_WORTH_FORKING = 2_000_000
_BATCH_BYTES = 1_500_000
_work: Callable[[int, int], Any]


def spread(
    work: Callable[[int, int], T],
    weights: Sequence[int | None],
    jobs: int,
    progress: Callable[[int, int], None] | None = None,
) -> list[T]:
    """`work(index, jobs)` for each index, where `jobs` is how many cores that call may use.

    An item without a weight is a pipe, which only this process can read.
    """
    done: dict[int, T] = {}

    def collect(indices: list[int], values: list[T]) -> None:
        done.update(zip(indices, values, strict=True))
        if progress:
            progress(len(done), len(weights))

    costs = {index: weight + _FILE_COST for index, weight in enumerate(weights) if weight is not None}
    total = sum(costs.values())
    # An item that outweighs all the others together is better served by every core in turn.
    costs = {index: cost for index, cost in costs.items() if cost * 4 <= total * 3}
    if jobs > 1 and sum(costs.values()) >= _WORTH_FORKING and hasattr(os, "fork"):
        _in_workers(work, _batches(costs), jobs, collect)
    for index in range(len(weights)):
        if index not in done:
            collect([index], [work(index, jobs)])
    return [done[index] for index in range(len(weights))]


def _batches(costs: dict[int, int]) -> list[list[int]]:
    batches: list[list[int]] = []
    room = 0
    for index, cost in costs.items():
        if room <= 0:
            batches.append([])
            room = _BATCH_BYTES
        batches[-1].append(index)
        room -= cost
    return batches


def _in_workers(
    work: Callable[[int, int], T], batches: list[list[int]], jobs: int, collect: Callable[[list[int], list[T]], None]
) -> None:
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    others = set(multiprocessing.active_children())
    pool = ProcessPoolExecutor(min(jobs, len(batches)), multiprocessing.get_context("fork"), _start, (work,))
    try:
        for batch, future in [(batch, pool.submit(_run, batch)) for batch in batches]:
            collect(batch, future.result())
    except BaseException as error:
        for worker in set(multiprocessing.active_children()) - others:
            worker.kill()
        if isinstance(error, BrokenProcessPool):
            raise Failure(
                "a worker died, perhaps for lack of memory, so there is no report; try fewer --jobs"
            ) from None
        raise
    finally:
        pool.shutdown(wait=sys.exception() is None)


def _start(work: Callable[[int, int], Any]) -> None:
    import multiprocessing
    import signal
    import threading

    global _work
    _work = work
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 4000))  # pickling facts of 512 levels needs it
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    parent = multiprocessing.parent_process()

    def leave_with_parent() -> None:
        if parent:
            parent.join()
            os._exit(1)

    threading.Thread(target=leave_with_parent, daemon=True).start()


def _run(batch: list[int]) -> list[Any]:
    return [_work(index, 1) for index in batch]
