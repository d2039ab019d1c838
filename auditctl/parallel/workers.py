"""Spreads work over several processes, and returns the results in a fixed order.

The workers of `concurrent.futures` stay for ever if their parent is killed, as a CI job's is when it times out.
"""

from __future__ import annotations

import sys
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from auditctl.model.errors import Failure
from auditctl.parallel import processes

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

Item = TypeVar("Item")
T = TypeVar("T")

# Work is measured in bytes of evidence.
_FILE_COST = 20_000  # of opening and reporting a file
_WORTH_FORKING = 2_000_000
_WORTH_SPAWNING = 10_000_000
_BATCH_BYTES = 500_000
_MOST_SPAWNED = 60  # Windows can wait for no more pipes at once
_WORKER_DIED = "a worker died, perhaps for lack of memory, so there is no report; try fewer --jobs"


def spread(
    work: Callable[[Item, int], T],
    items: Sequence[Item],
    weigh: Callable[[Item], int | None],
    jobs: int,
    progress: Callable[[int, int], None] | None = None,
) -> list[T]:
    """Return `work(item, jobs)` for each item, in order, where `jobs` is how many cores that call may use.

    `weigh` gives an item's size in bytes, or None if only this process can read it. Where processes cannot be forked,
    the work and the other items are pickled.
    """
    done: dict[int, T] = {}

    def collect(indices: list[int], values: list[T]) -> None:
        done.update(zip(indices, values, strict=True))
        if progress:
            progress(len(done), len(items))

    costs = _shareable(list(map(weigh, items))) if jobs > 1 else {}
    if sum(costs.values()) >= (_WORTH_FORKING if processes.CAN_FORK else _WORTH_SPAWNING):
        first = next(iter(costs))
        if processes.CAN_FORK and costs[first] <= _BATCH_BYTES:
            # What this loads and compiles is inherited, so it is done once and not in each process.
            collect([first], [work(items[first], 1)])
            del costs[first]
        _in_workers(work, {index: items[index] for index in costs}, _batches(costs), jobs, collect)
    for index, item in enumerate(items):
        if index not in done:
            collect([index], [work(item, jobs)])
    return [done[index] for index in range(len(items))]


def _shareable(weights: list[int | None]) -> dict[int, int]:
    """Return the cost of each item that a worker should take."""
    costs = {index: weight + _FILE_COST for index, weight in enumerate(weights) if weight is not None}
    total = sum(costs.values())
    # An item that outweighs all the others together is better served by every core in turn.
    return {index: cost for index, cost in costs.items() if cost * 4 <= total * 3}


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
    work: Callable[[Item, int], T],
    items: Mapping[int, Item],
    batches: list[list[int]],
    jobs: int,
    collect: Callable[[list[int], list[T]], None],
) -> None:
    """Hand the batches out as workers finish. If none can be started, the work is left to the caller."""
    from multiprocessing.connection import Pipe, wait
    from pickle import UnpicklingError

    waiting = deque(batches)
    workers: list[Any] = []  # this process's end of each worker's pipe, whose class depends on the system
    given: dict[Any, deque[list[int]]] = {}  # the batches that each worker has still to answer

    def assign(worker: Connection) -> None:
        if waiting:
            batch = waiting.popleft()
            worker.send(batch)
            given.setdefault(worker, deque()).append(batch)

    with ExitStack() as pipes, processes.helpers() as start:
        with suppress(OSError):
            for _ in range(min(jobs, len(batches), jobs if processes.CAN_FORK else _MOST_SPAWNED)):
                ours, theirs = Pipe()
                pipes.enter_context(ours)
                with theirs:
                    inherited = (work, items, [*workers, ours]) if processes.CAN_FORK else None
                    start(partial(_serve, theirs, inherited))
                workers.append(ours)
        try:
            for worker in workers:
                if not processes.CAN_FORK:
                    worker.send((work, items, []))
                assign(worker)
            while busy := [worker for worker in given if given[worker]]:
                # With a second batch in hand a worker never waits, but the last ones must go to whoever is free.
                for worker in busy:
                    if len(given[worker]) == 1 and len(waiting) > 2 * len(workers):
                        assign(worker)
                ready: list[Any] = wait(busy)
                for worker in ready:
                    batch, values = given[worker].popleft(), worker.recv()
                    if not given[worker]:
                        assign(worker)
                    collect(batch, values)
        except (EOFError, OSError, UnpicklingError):
            raise Failure(_WORKER_DIED) from None


def _serve(parent: Any, inherited: tuple[Any, Any, list[Any]] | None) -> None:
    """Answer each batch with its results, until the parent's end of the pipe closes."""
    work, items, parents_ends = inherited or parent.recv()
    for end in parents_ends:
        end.close()  # otherwise this process would not notice that the parent has gone
    sys.setrecursionlimit(max(sys.getrecursionlimit(), 4000))  # pickling facts of 512 levels needs it
    while True:
        parent.send([work(items[index], 1) for index in parent.recv()])
