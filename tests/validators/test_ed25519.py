import json

import pytest

from auditctl.validators import ed25519
from tests.harness import vectors
from tests.producers.journal import KEY, SECRET

PRIME = 2**255 - 19
ORDER = 2**252 + 27742317777372353535851937790883648493


@pytest.mark.parametrize("name", ["rfc8032", "speccheck", "cctv"])
def test_published_vectors(name):
    cases = [json.loads(line) for line in vectors(f"ed25519-{name}.jsonl").splitlines()]
    assert cases
    for case in cases:
        key, message, signature = (bytes.fromhex(case[part]) for part in ("public_key", "message", "signature"))
        assert ed25519.verifier(key)(signature, message) is (case["expect"] == "accept"), case["id"]


def test_only_the_signature_of_the_message_verifies():
    verify, signature = ed25519.verifier(bytes.fromhex(KEY)), SECRET.sign(b"message")
    unreduced = signature[:32] + (int.from_bytes(signature[32:], "little") + ORDER).to_bytes(32, "little")
    assert verify(signature, b"message") is True
    wrong = (
        (signature, b"massage"),
        (signature + b"m", b"essage"),
        (signature[:63], signature[63:] + b"message"),
        (unreduced, b"message"),
    )
    assert [verify(*pair) for pair in wrong] == [False] * 4
    assert not verify(signature + b"message", b"massage")


@pytest.mark.parametrize("y", [0, 1, PRIME - 1, PRIME, PRIME + 1, 1 + 2**255])
def test_a_key_of_small_order_verifies_nothing(y):
    key = y.to_bytes(32, "little")
    base_point = bytes([0x58] + [0x66] * 31)
    forgeries = key + bytes(32), base_point + (1).to_bytes(32, "little")  # each fits many messages
    assert ed25519.has_small_order(key)
    assert not any(ed25519.verifier(key)(forgery, b"%d" % number) for forgery in forgeries for number in range(40))
