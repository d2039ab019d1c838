from datetime import date

import pytest

from auditctl.validators import times
from auditctl.validators.digests import Chain, seal_without, short_digest
from auditctl.validators.signatures import hmac_holds, lamport_holds
from tests.producers.capsule import with_lamport
from tests.producers.common import DROP, digest, edited
from tests.producers.portfolio import chained, sealed

LINKS = chained([{"n": 0}, {"n": 1}, {"n": 2}])


def faults(items):
    chain = Chain("digest", seal_without, first=1, genesis=None)
    return [index for index, item in enumerate(items) if chain.add(item)]


@pytest.mark.parametrize(
    ("edits", "broken"),
    [
        ({}, []),
        ({"/1/n": 5}, [1]),
        ({"/1": lambda link: sealed({**link, "n": 5})}, [2]),
        ({"/2": lambda link: sealed({**link, "seq": 4})}, [2]),
        ({"/2": lambda link: sealed({**link, "prev": digest(0)})}, [2]),
        ({"/0": lambda link: sealed({**link, "seq": True})}, [0, 1]),
        ({"/0": lambda link: sealed(edited(link, {"/prev": DROP}))}, [0, 1]),
        ({"/2/digest": DROP}, [2]),
        ({"/1": "text"}, [1, 2]),
        ({"/0": DROP}, [0, 1]),
    ],
)
def test_a_chain_breaks_where_it_was_changed(edits, broken):
    assert faults(edited(LINKS, edits)) == broken


def test_hmac_by_the_second_case_of_rfc_4231():
    value = bytes.fromhex("5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843")
    message = b"what do ya want for nothing?"
    assert (hmac_holds(b"Jefe", message, value), hmac_holds(b"Jefe\n", message, value)) == (True, False)


def test_times_are_exact_to_the_nanosecond():
    assert times.parse_time("1970-01-02t01:00:01.1234567+01:00") == 86_401_123_456_700
    assert times.parse_time("1970-01-01T00:00:00.000000001Z") == 1
    assert (times.parse_time("1970-01-02"), times.DAY, times.MILLISECOND, times.SECOND) == (
        864 * 10**11,
        864 * 10**11,
        10**6,
        10**9,
    )
    assert [times.is_date(text) for text in ("2028-02-29", "2027-02-29")] == [True, False]
    with pytest.raises(ValueError, match="zone"):
        times.parse_time("2027-01-15T12:00:00", needs_zone=True)


def test_a_short_digest_has_sixteen_digits():
    assert short_digest({}) == "44136fa355b3678a"


@pytest.mark.parametrize("wrong_bit", [None, 0, 255])
def test_a_lamport_signature_needs_every_bit(wrong_bit):
    signature = with_lamport({})["signature"]
    public_key = [[bytes.fromhex(block) for block in pair] for pair in signature["public_key"]]
    revealed = [bytes(32) if bit == wrong_bit else bytes.fromhex(block) for bit, block in enumerate(signature["value"])]
    assert lamport_holds(public_key, b"{}", revealed) == (wrong_bit is None)
    assert not lamport_holds(public_key, b"[]", revealed)
    with pytest.raises(ValueError, match="shorter"):
        lamport_holds(public_key, b"{}", [])


def test_a_date_is_its_first_moment():
    assert (times.nanoseconds(date(1970, 1, 2)), times.format_milliseconds(86_400_000)) == (
        times.DAY,
        "1970-01-02 00:00:00 UTC",
    )
    assert times.parse_time("1970-01-02T00:00:00Z", needs_zone=True) == times.DAY
