"""Reads a fuzzer's bytes as a series of edits, so that its inputs stay close to real evidence."""

import copy
import json
import math

from tests.harness import A_SECRET, ODD_VALUES
from tests.producers.common import DROP

VALUES = [
    *ODD_VALUES,
    *(2**32 - 1, 2**32, 2**53 + 1, 2**64, 10**400, -(10**400), 1e308, -1e308, 5e-324, math.inf, math.nan, -0.0),
    *("0001-01-01T00:00:00Z", "9999-12-31T23:59:59.999999Z", "http://[", "\0", "\u202e\x1b[2J", " ", "../x", A_SECRET),
]
BYTES = [
    b"\0",
    b"\xff",
    b"\n",
    b"\r",
    b'"',
    b"\\",
    b"{",
    b"[",
    b"]",
    b"\\ud800",
    b"1e999",
    b"-0",
    b"\xef\xbb\xbf",
    b"\xff" * 4,
]


class Choices:
    def __init__(self, data):
        self._data, self._position = data, 0

    def __bool__(self):
        return self._position < len(self._data)

    def take(self, length):
        self._position += length
        return self._data[self._position - length : self._position]

    def below(self, limit):
        return int.from_bytes(self.take(1 if limit <= 256 else 2 if limit <= 65536 else 3), "little") % limit

    def pick(self, options):
        return options[self.below(len(options))]


def _places(value):
    """Each holder with a key of it."""
    keys = value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ()
    return [place for key in keys for place in ((value, key), *_places(value[key]))]


def edit_json(seed, choices, words=()):
    """`words` are names and values that the seed lacks."""
    document = json.loads(json.dumps(seed))
    places = _places(document)
    originals = [(key, holder[key]) for holder, key in places]
    for _ in range(6):
        if not choices:
            break
        (holder, key), (other_key, other), action = choices.pick(places), choices.pick(originals), choices.below(8)
        word = (
            choices.pick(words) if words and action > 5 else choices.take(6).decode("latin-1") if action > 5 else None
        )
        value = copy.deepcopy(other) if action in (3, 4, 5) else word if action == 6 else choices.pick(VALUES)
        if isinstance(holder, dict):
            key = str(other_key) if action == 5 else word if action == 7 else key
            holder.pop(key, None) if value is DROP else holder.update({key: copy.deepcopy(value)})
        else:
            holder[key : key + (action != 5)] = [] if value is DROP else [copy.deepcopy(value)]
    return document


def edit_bytes(seed, choices):
    data = bytearray(seed)
    while choices:
        position, action = choices.below(len(data) + 1), choices.below(6)
        piece = choices.pick(BYTES) if action < 2 else choices.take(choices.below(8)) if action < 5 else b""
        data[position : position + (len(piece) if action % 2 == 0 else choices.below(40) * (action == 5))] = piece
    return bytes(data)
