"""The facts of a signed finding, as types."""

from typing import Annotated, TypedDict


class Flaw(TypedDict):
    """What the scanner found, and where."""

    id: str | None
    stable_id: Annotated[str | None, "An id that stays the same from scan to scan."]
    severity: str | None
    title: str | None
    file: str | None
    line: int | None
    cwe: str | None
    family: str | None
    parser: str | None


class AttestationFacts(TypedDict):
    """The facts of a signed finding. A value that is absent, or has another type, is null."""

    finding: Annotated[Flaw, "What the scanner found, and where."]
    proof_tier: Annotated[str | None, "One of execution-proven, proof-failed, taint-proven and unproven."]
    proof_recorded: Annotated[bool, "Whether the run of an exploit with that outcome is recorded."]
    commit: Annotated[str | None, "The commit that was scanned."]
    engine_version: Annotated[str | None, "The version of the scanner."]
    issuer: Annotated[str | None, "The fingerprint of the key that the file itself names. It proves nothing."]
    key: Annotated[str | None, "The trusted key that verified it, in hex."]
