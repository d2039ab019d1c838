"""What the rest of the program needs to know of seals: their label, and how one held."""

import re
from typing import NamedTuple

from auditctl.text.wording import count, tally

SEAL_PREDICATE = "urn:auditctl:seal:v1"


class SealOutcome(NamedTuple):
    """How the evidence held to a seal. If the seal itself is not sound, nothing in it is counted."""

    sha256: str
    signer: str | None = None
    sealed_at: str | None = None
    subjects: int = 0
    unchanged: int = 0
    grown: int = 0
    changed: int = 0
    missing: int = 0
    verified: bool = False  # a trusted key that is neither revoked nor retired signed it
    key_id: str | None = None  # the SHA-256 of that key's DER form

    def __str__(self) -> str:
        if self.sealed_at is None:
            return "not sound, so nothing in it was used"
        who = (
            f"by {self.signer or 'the key ' + (self.key_id or '')[:16] + '...'}"
            if self.verified
            else "by no trusted key"
        )
        to_the_second = re.sub(r"\.[0-9]+", "", self.sealed_at)
        text = f"sealed {to_the_second} {who}; {self.unchanged:,} of {count(self.subjects, 'file')} unchanged"
        others = tally({"grown": self.grown, "changed": self.changed, "missing": self.missing})
        return f"{text}, {others}" if others else text
