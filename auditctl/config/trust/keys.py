"""Trusted keys, and what their revocation or retirement means for evidence."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from auditctl.model import rules
from auditctl.model.findings import Findings
from auditctl.validators import times

Algorithm = Literal["ed25519", "hmac", "lamport"]


@dataclass(frozen=True)
class Key:
    """A trusted key. `material` is a public key, a secret or a fingerprint, and `not_after` is in nanoseconds."""

    algorithm: Algorithm
    material: bytes = field(repr=False)
    name: str | None = None
    revoked: bool = False
    not_after: int | None = None
    file: str | None = None  # where the trust file says that a secret is kept

    def judge(self, dated: str | None, out: Findings, line: int | None = None) -> None:
        """Report if evidence that this key signed is void, because the key is revoked or was retired before `dated`."""
        if self.revoked:
            out.add(rules.REVOKED, f"signed by the key '{self.name}', which the trust file revokes", line=line)
        if dated is not None and self.not_after is not None and times.parse_time(dated) > self.not_after:
            end = times.format_milliseconds(self.not_after // times.MILLISECOND)
            out.add(rules.RETIRED, f"dated {dated}, but the key '{self.name}' was retired at {end}", line=line)


class Trust(NamedTuple):
    """The keys and identities of a run. `explicit` means that the caller named some, and so expects signed evidence."""

    keys: tuple[Key, ...] = ()
    explicit: bool = False
    run_id: str | None = None
    tenant: str | None = None
    project: str | None = None
    files: tuple[str, ...] = ()  # the trust file, and the secrets that it names

    def candidates(self, algorithm: Algorithm) -> list[Key]:
        """Return the keys of an algorithm. Revoked ones are included, so that what they signed is recognised."""
        return [key for key in self.keys if key.algorithm == algorithm]

    def has_key(self, algorithm: Algorithm) -> bool:
        """Whether there is a key of this algorithm that is not revoked."""
        return any(not key.revoked for key in self.candidates(algorithm))


def combine(flagged: list[Key], stored: list[Key]) -> tuple[Key, ...]:
    """Return the keys that count.

    Key flags replace the trust file's keys of their algorithm, but its names, revocations and retirements still hold.
    """
    replaced = {key.algorithm for key in flagged}
    kept = [key for key in stored if key.revoked or key.algorithm not in replaced]
    combined = []
    for algorithm, material in dict.fromkeys((key.algorithm, key.material) for key in (*flagged, *kept)):
        entries = [key for key in stored if (key.algorithm, key.material) == (algorithm, material)]
        entries.sort(key=lambda key: not key.revoked)
        ends = [key.not_after for key in entries if key.not_after is not None]
        name, revoked = (entries[0].name, entries[0].revoked) if entries else (None, False)
        combined.append(Key(algorithm, material, name, revoked, min(ends, default=None)))
    return tuple(combined)
