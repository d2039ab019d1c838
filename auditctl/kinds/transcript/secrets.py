"""Finds the private keys and vendors' tokens in a transcript. No other shape counts: code is full of assignments."""

import re

from auditctl.text.vendors import PRIVATE_KEY, tokens_in_bytes

_MOST_SECRETS = 10_000
# A token that follows a letter or a digit is part of a longer word, unless that ends an escape, a colour code or a
# percent sign's code. After a plus or a minus it is too, unless that starts a line of a diff.
_STARTS_A_WORD = re.compile(
    rb"(?:\A|[^\w+-]|\\[nrtbf]|\\u00[01][0-9a-fA-F]|%[0-9A-F]{2}|(?:\\u001[bB]|\\x1b|\\e|\\033)\[[0-9;]{0,20}[mK])"
    rb"[+-]{0,2}\Z"
)
_LOOKED_BEHIND = 40


class Secrets:
    """The line and the shape of each secret in a file."""

    def __init__(self) -> None:
        self.found: dict[tuple[int | None, str], None] = {}

    def search(self, block: bytes, first_line: int) -> None:
        """Search some whole lines. A first line of 0 says that the text has no place in a file's lines."""
        line, counted = first_line, 0
        for start, shape in tokens_in_bytes(block):
            before = block[max(start - _LOOKED_BEHIND, 0) : start]
            if len(self.found) < _MOST_SECRETS and (shape == PRIVATE_KEY or _STARTS_A_WORD.search(before)):
                line += block.count(b"\n", counted, start)
                counted = start
                self.found[line if first_line else None, shape] = None
