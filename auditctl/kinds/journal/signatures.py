"""Finds the key that signed a journal, and the first line that it did not sign."""

from __future__ import annotations

import threading
from binascii import a2b_base64
from collections.abc import Sequence

from auditctl.kinds.journal.records import PAYLOAD_BYTES, SIGNATURE_BYTES, is_framed
from auditctl.trust.keys import Key
from auditctl.validators.ed25519 import verifier

_BATCH = 256


def is_signed(line: bytes, key: Key) -> bool:
    return is_framed(line) and verifier(key.material)(a2b_base64(line[SIGNATURE_BYTES]), line[PAYLOAD_BYTES])


def find_key(lines: Sequence[bytes], keys: Sequence[Key]) -> Key | None:
    """The first key that verifies the first record, or else the last."""
    return next((key for line in (lines[0], lines[-1]) for key in keys if is_signed(line, key)), None)


def first_unsigned(lines: Sequence[bytes], key: Key, jobs: int) -> int | None:
    """Threads share the work, since verifying releases the GIL. A batch counts only once it has been verified."""
    verify = verifier(key.material)
    starts = range(0, len(lines), _BATCH)
    waiting = iter(starts)
    outcomes: dict[int, int | None] = {}
    stop = threading.Event()

    def verify_batch(start: int) -> int | None:
        for index, line in enumerate(lines[start : start + _BATCH], start):
            if not (is_framed(line) and verify(a2b_base64(line[SIGNATURE_BYTES]), line[PAYLOAD_BYTES])):
                return index
        return None

    def work() -> None:
        while not stop.is_set() and (start := next(waiting, None)) is not None:
            outcomes[start] = verify_batch(start)
            if outcomes[start] is not None:
                stop.set()

    helpers = [threading.Thread(target=work, daemon=True) for _ in range(min(jobs, len(starts)) - 1)]
    for helper in helpers:
        helper.start()
    try:
        work()
    finally:
        stop.set()
    for helper in helpers:
        helper.join()
    failures = (outcomes[start] if start in outcomes else verify_batch(start) for start in starts)
    return next((index for index in failures if index is not None), None)
