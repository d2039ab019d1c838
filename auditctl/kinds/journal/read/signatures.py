"""Finds the key that signed a journal, and the first line that it did not sign."""

from binascii import a2b_base64
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager

from auditctl.config.trust.keys import Key
from auditctl.kinds.journal.read.records import PAYLOAD_BYTES, SIGNATURE_BYTES, is_framed
from auditctl.parallel.first_failure import find_first_failure
from auditctl.validators.ed25519 import verifier


def is_signed(line: bytes, key: Key) -> bool:
    """Whether a line is a record that this key signed."""
    return is_framed(line) and verifier(key.material)(a2b_base64(line[SIGNATURE_BYTES]), line[PAYLOAD_BYTES])


def find_key(lines: Sequence[bytes], keys: Sequence[Key]) -> tuple[Key | None, int | None]:
    """Return the first key that verifies the first record, or else the last record, and that record's index."""
    found = ((key, index) for index in (0, len(lines) - 1) for key in keys if is_signed(lines[index], key))
    return next(found, (None, None))


def first_unsigned(
    lines: Sequence[bytes], key: Key, verified: int | None, jobs: int
) -> AbstractContextManager[Callable[[int], int | None]]:
    """Start verifying every line in the background. `verified` is the index of a line that is known to be signed."""
    verify = verifier(key.material)

    def failure_in(indices: range) -> int | None:
        for index in indices:
            line = lines[index]
            try:
                if not verify(a2b_base64(line[SIGNATURE_BYTES]), line[PAYLOAD_BYTES]):
                    return index
            except ValueError:
                return index
        return None

    return find_first_failure(range(1 if verified == 0 else 0, len(lines)), failure_in, jobs)
