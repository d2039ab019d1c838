"""Lets a forked helper check batches of a large file, so that the caller can skip those that were found sound.

A helper can only vouch for a batch, in shared memory. The caller checks every other batch itself, and makes every
finding, so a helper that dies or never starts costs time and cannot change the answer.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

from auditctl.parallel import processes

_WORTH_A_HELPER = 20  # batches
_FREE, _TAKEN, _SOUND = 0, 1, 2


@contextmanager
def vouching(order: Sequence[int], is_sound: Callable[[int], bool], jobs: int) -> Iterator[Callable[[int], bool]]:
    """Start a helper on the batches, which are numbered from 0, in this order.

    Yield a function that says whether a batch was vouched for. If it was not, the helper leaves it to the caller.
    """
    if jobs < 2 or len(order) < _WORTH_A_HELPER or not processes.CAN_FORK:
        yield lambda number: False
        return
    import mmap

    marks = mmap.mmap(-1, len(order))

    def check_batches() -> None:
        for number in order:
            if marks[number] == _FREE and is_sound(number):
                marks[number] = _SOUND

    def is_vouched_for(number: int) -> bool:
        if marks[number] == _SOUND:
            return True
        marks[number] = _TAKEN
        return False

    with marks, processes.helpers() as start:
        with suppress(OSError):
            start(check_batches)
        yield is_vouched_for
