"""Trusted keys, and what their revocation or retirement means for evidence."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from auditctl.model import rules
from auditctl.model.findings import Findings
from auditctl.validators import times
from auditctl.validators.digests import sha256_hex

Algorithm = Literal["ed25519", "hmac", "lamport", "seal"]


def secret_id(secret: bytes) -> str:
    """Return a name for a secret. It is the HMAC of a fixed text, so it tells no more than any signature does."""
    import hmac

    return hmac.digest(secret, b"auditctl: the id of a secret", "sha256").hex()


@dataclass(frozen=True)
class Key:
    """A trusted key. `material` is a public key, a secret or a fingerprint, and `not_after` is in nanoseconds."""

    algorithm: Algorithm
    material: bytes = field(repr=False)
    name: str | None = None
    revoked: bool = False
    not_after: int | None = None
    file: str | None = None  # where the trust file says that a secret is kept
    # The ids of the secrets that were in that file earlier. Its revocation or retirement holds for them too.
    earlier_ids: tuple[str, ...] = ()
    # Why the secret could not be read. The material is then empty, and verifies nothing.
    problem: str | None = None

    @property
    def id(self) -> str:
        """What tells this key from others without giving a secret away, in hex."""
        if self.algorithm == "seal" and self.material:
            return sha256_hex(self.material)
        return secret_id(self.material) if self.algorithm == "hmac" and self.material else self.material.hex()

    def is_about(self, algorithm: Algorithm, key_id: str) -> bool:
        """Whether this entry's standing holds for the key with that id."""
        return algorithm == self.algorithm and (key_id in self.earlier_ids or (bool(key_id) and key_id == self.id))

    def judge(self, dated: str | None, out: Findings, line: int | None = None) -> None:
        """Report if evidence that this key signed is void, because the key is revoked or was retired before `dated`."""
        if self.revoked:
            out.add(rules.REVOKED, f"signed by the key '{self.name}', which the trust file revokes", line=line)
        if dated is not None and self.not_after is not None and times.parse_time(dated) > self.not_after:
            end = times.format_milliseconds(self.not_after // times.MILLISECOND)
            out.add(rules.RETIRED, f"dated {dated}, but the key '{self.name}' was retired at {end}", line=line)

    def judge_undated(self, rule: rules.Rule, now_ms: float, out: Findings) -> None:
        """Report if this key has been retired by now, for evidence that has no date to hold against that."""
        if self.not_after is not None and self.not_after < now_ms * times.MILLISECOND:
            out.add(rule, f"the key '{self.name}' was retired at {times.iso(self.not_after)}")


class Trust(NamedTuple):
    """The keys and identities in force. `explicit` means that the caller named some, and so expects signed evidence."""

    keys: tuple[Key, ...] = ()
    explicit: bool = False
    run_id: str | None = None
    tenant: str | None = None
    project: str | None = None
    files: tuple[str, ...] = ()  # the trust file, and the secrets that it names
    stored: tuple[Key, ...] = ()  # every entry of the trust file, even those that flags replace
    keys_named: bool = False  # the caller gave keys or named a trust file, rather than only having the default one
    sealing_key: bytes | None = None  # the Ed25519 public key of a seal that is being made

    @property
    def has_evidence_keys(self) -> bool:
        """Whether any key for evidence is loaded, as opposed to a key for seals."""
        return any(key.algorithm != "seal" for key in self.keys)

    @property
    def identities(self) -> dict[str, str]:
        """The identities that the caller demands, by the flag that demands each."""
        given = {"--run-id": self.run_id, "--tenant": self.tenant, "--project": self.project}
        return {flag: value for flag, value in given.items() if value is not None}

    def gap_in_secrets(self, matched: Key | None) -> str | None:
        """Say why an HMAC cannot be judged, if a secret that could change the answer could not be read.

        `matched` is the secret that verifies it, if any does.
        """
        for key in self.keys:
            may_have_signed = matched is None and not key.revoked
            may_revoke = matched is not None and not matched.revoked and key.revoked and not key.earlier_ids
            if key.problem and (may_have_signed or may_revoke):
                return f"the secret '{key.name}' is needed to judge this signature: {key.problem}"
        return None

    def candidates(self, algorithm: Algorithm) -> list[Key]:
        """Return the keys of an algorithm. Revoked ones are included, so that what they signed is recognised."""
        return [key for key in self.keys if key.algorithm == algorithm and key.material]

    def has_key(self, algorithm: Algorithm) -> bool:
        """Whether there is a key of this algorithm that is not revoked."""
        return any(not key.revoked for key in self.candidates(algorithm))


def combine(flagged: list[Key], stored: list[Key], signers: Collection[str] = ()) -> tuple[Key, ...]:
    """Return the keys that count.

    Key flags replace the trust file's keys of their algorithm, but its names, revocations and retirements still hold.
    With `signers`, exactly those keys of the trust file count, beside any that flags give.
    """
    replaced = {key.algorithm for key in flagged}
    kept = [key for key in stored if key.revoked or (key.name in signers if signers else key.algorithm not in replaced)]
    distinct = {(key.algorithm, key.material): key for key in (*flagged, *kept) if key.material}
    usable = [with_standing(key, key.id, stored) for key in distinct.values()]
    return (*usable, *(key for key in kept if key.problem))


def with_standing(key: Key, key_id: str, stored: Sequence[Key]) -> Key:
    """Give a key its name in the trust file, and the worst standing that any entry there gives it."""
    entries = [entry for entry in stored if entry.is_about(key.algorithm, key_id)]
    entries.sort(key=lambda entry: not entry.revoked)
    ends = [entry.not_after for entry in entries if entry.not_after is not None]
    name, revoked = (entries[0].name, entries[0].revoked) if entries else (None, False)
    return Key(key.algorithm, key.material, name, revoked, min(ends, default=None))
