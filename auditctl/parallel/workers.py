"""Spreads work over forked processes. A worker inherits the work and returns plain results, in a fixed order."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import partial
from typing import IO, NamedTuple, TypeVar

from auditctl.model.errors import Failure

T = TypeVar("T")

_FILE_COST = 20_000  # what opening and reporting a file costs, as bytes of evidence
_WORTH_FORKING = 2_000_000
_BATCH_BYTES = 500_000
_WORKER_DIED = "a worker died, perhaps for lack of memory, so there is no report; try fewer --jobs"


def spread(
    work: Callable[[int, int], T],
    weights: Sequence[int | None],
    jobs: int,
    progress: Callable[[int, int], None] | None = None,
) -> list[T]:
    """Return `work(index, jobs)` for each item, in order, where `jobs` is how many cores that call may use.

    An item's weight is its size in bytes. One without a weight is a pipe, which only this process can read.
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


class _Worker(NamedTuple):
    """The parent's ends of a worker's two pipes."""

    orders: IO[bytes]
    answers: IO[bytes]


def _in_workers(
    work: Callable[[int, int], T], batches: list[list[int]], jobs: int, collect: Callable[[list[int], list[T]], None]
) -> None:
    """A worker is given a batch's number, answers with its results, and ends when the parent's pipe closes."""
    import pickle
    import selectors

    from auditctl.parallel.forks import helpers

    workers: list[_Worker] = []
    waiting = iter(range(len(batches)))

    def serve(orders: IO[bytes], answers: IO[bytes]) -> None:
        for worker in workers:
            worker.orders.close()
            worker.answers.close()
        sys.setrecursionlimit(max(sys.getrecursionlimit(), 4000))  # pickling facts of 512 levels needs it
        for line in orders:
            answer = pickle.dumps([work(index, 1) for index in batches[int(line)]])
            answers.write(b"%d\n%b" % (len(answer), answer))
            answers.flush()

    def assign(worker: _Worker) -> None:
        if (number := next(waiting, None)) is not None:
            worker.orders.write(b"%d\n" % number)
            selector.register(worker.answers, selectors.EVENT_READ, (worker, number))

    with selectors.DefaultSelector() as selector, ExitStack() as pipes, helpers() as start:
        with suppress(OSError):  # if no worker can be started, the caller does the work
            for _ in range(min(jobs, len(batches))):
                their_orders, orders = _pipe(pipes, buffering=0)
                answers, their_answers = _pipe(pipes, buffering=-1)
                workers.append(_Worker(orders, answers))
                start(partial(serve, their_orders, their_answers))
                their_orders.close()
                their_answers.close()
                assign(workers[-1])
        while selector.get_map():
            for ready, _ in selector.select():
                worker, number = selector.unregister(ready.fileobj).data
                try:
                    answer = worker.answers.read(int(worker.answers.readline()))
                    assign(worker)
                    values = pickle.loads(answer)
                except (EOFError, OSError, ValueError, pickle.UnpicklingError):
                    raise Failure(_WORKER_DIED) from None
                collect(batches[number], values)


def _pipe(pipes: ExitStack, buffering: int) -> tuple[IO[bytes], IO[bytes]]:
    reading, writing = os.pipe()
    return pipes.enter_context(open(reading, "rb")), pipes.enter_context(open(writing, "wb", buffering))
