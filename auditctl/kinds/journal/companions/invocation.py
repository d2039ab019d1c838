"""Compares a journal with its companions: the claim of its invocation, and what an operator has signed."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from auditctl.config.context import Context
from auditctl.config.trust.keys import Key
from auditctl.evidence.source import Source
from auditctl.kinds.journal import rules
from auditctl.kinds.journal.companions.claims import (
    COMPANION_BYTES,
    Claim,
    claim_hash,
    hash_for_run,
    read_claim,
    receipt_name,
    strict_object,
)
from auditctl.kinds.journal.detect import name_identity
from auditctl.kinds.journal.identity import Identity
from auditctl.kinds.journal.read.lines import Restored
from auditctl.model.errors import Unreadable
from auditctl.model.findings import Findings
from auditctl.validators.canonical import python_form
from auditctl.validators.digests import python_digest
from auditctl.validators.pointers import Json, dig_text
from auditctl.validators.shapes import UUID

if TYPE_CHECKING:
    from auditctl.kinds.journal.companions.resolutions import Seen
    from auditctl.kinds.journal.schema import InvocationFacts, Resolution


class Invocation:
    """The request that started a run. `signed` is what the journal records of it, and an empty journal has none."""

    def __init__(self, signed: Any) -> None:
        self._signed = signed
        self.scope, self.id = dig_text(signed, "scope"), dig_text(signed, "id")
        if self.scope is None or not UUID.holds(self.id):
            self.scope = self.id = None
        self.status = "unavailable"
        self.resolution: Resolution | None = None
        self.settled = False  # by a resolution whose signature was verified
        self._hash: str | None = None
        self._claim: Claim | None = None
        self._resolution: bytes | None = None
        self._receipts: list[tuple[str, Json, bytes]] = []  # the name, the publication and the content of each
        self._snapshot_hash: str | None = None
        self.is_held: bool | None = False  # by a running runtime; None if the system does not say

    def facts(self) -> InvocationFacts | None:
        """Return the fact `invocation`."""
        if self.id is None:
            return None
        return {
            "id": self.id,
            "scope": self.scope,
            "status": self.status,
            "resolution": self.resolution,
            "snapshot_hash": self._snapshot_hash,
        }

    def command(self) -> str | None:
        """Return the runtime's own command for looking into this invocation."""
        if self.id is None:
            return None
        return shlex.join(["symbi", "invocation", "inspect", "--scope", self.scope or "", "--id", self.id])

    def read(
        self, journal: Source, empty_run: str | None, publications: Sequence[Json], context: Context, out: Findings
    ) -> None:
        """Read the claim, the resolution and the receipts of these publications, if they are there.

        This comes before the test that the journal has not changed, so that a run which ends meanwhile is no fault.
        """
        name = ""
        try:
            if empty_run:
                self._hash = hash_for_run(journal, empty_run, context)
            elif self.scope is not None and self.id:
                self._hash = claim_hash(self.scope, self.id)
            folder = journal.related_folder("..", "invocations") if self._hash else None
            if folder is None:
                return
            if claim := folder.file(name := f"{self._hash}.jsonl"):
                self._claim = read_claim(claim)
                self.is_held = not self._claim.has_result and claim.locked()
                claim.release()
            self._resolution = _content(folder, name := f"{self._hash}.resolved.json")
            for intent in publications:
                name = receipt_name(self.scope or "", self.id or "", intent["publication_id"])
                if (receipt := _content(folder, name)) is not None:
                    self._receipts.append((name, intent, receipt))
        except Unreadable as refusal:
            member = f"../invocations/{name}".removesuffix("/")
            out.add(refusal.rule, f"a companion of this journal: {refusal.message}", member=member)

    def _member(self, ending: str) -> str:
        return f"../invocations/{self._hash}.{ending}" if self._hash else "../invocations"

    def check_claim(self, identity: Identity, key: Key | None, unfinished: bool, out: Findings) -> None:
        """Report a claim that is malformed, or that contradicts the journal."""
        claim, out = self._claim, out.within(member=self._member("jsonl"))
        if claim is None:
            return
        fault = claim.fault
        if fault is None and self.id:
            fault = self._disagreement(claim, identity, key)
        if fault:
            out.add(rules.CLAIM, f"the claim is not sound: {fault}")
            return
        self.scope, self.id = claim.lines[0]["scope"], claim.lines[0]["id"]
        if claim.has_result and not claim.torn:
            self.status = "recorded"
        else:
            self.status = "in_progress" if self.is_held else "unresolved"
        if claim.has_result and unfinished:
            out.add(rules.CLAIM_RESULT, "the claim has the run's result, but this journal does not show a finished run")

    def _disagreement(self, claim: Claim, identity: Identity, key: Key | None) -> str | None:
        first, reference = claim.lines[0], claim.reference
        claimed = {
            name: first[name] for name in ("id", "scope", "request_hash", "admission") if first.get(name) is not None
        }
        if python_form(claimed) != python_form(self._signed):
            return "it is not of the invocation that the journal signed"
        if reference is None:
            return "it lacks its second line, which the runtime writes before the journal's first record"
        named = name_identity(reference["path"].rpartition("/")[2]) or identity
        if {(first["agent_id"], first["run_id"]), (first["agent_id"], reference["run_id"]), named} != {identity}:
            return "it names another agent or run"
        if key and reference["public_key"] != key.material.hex():
            return "it names another key"
        return None

    def take_snapshot(self, journal: Source, restored: Restored) -> None:
        """Work out the hash by which an operator's review names the runtime's own claim and journal."""
        if self._claim is None or self.status == "unavailable":
            return
        snapshot = {
            **{name: self._claim.lines[0][name] for name in ("scope", "id", "request_hash", "agent_id")},
            "audit": self._claim.reference,
            "claim_sha256": self._claim.digests[1],
            "journal_sha256": restored.sha256() if restored.changes else journal.sha256(),
        }
        self._snapshot_hash = "sha256:" + python_digest(snapshot)

    def _seen(self, journal: Source, restored: Restored) -> Seen:
        from auditctl.kinds.journal.companions.resolutions import Seen, Unsound

        if self._claim is None or self.status == "unavailable":
            raise Unsound("there is no sound claim for it")
        return Seen(self._claim, (journal.sha256(), restored.sha256()))

    def check_resolution(self, journal: Source, restored: Restored, keys: list[Key], out: Findings) -> Key | None:
        """Report the resolution, if there is one. Return the key that signed it, if it is sound."""
        if self._resolution is None:
            return None
        from auditctl.kinds.journal.companions.resolutions import Unsound, check_resolution

        out = out.within(member=self._member("resolved.json"))
        try:
            seen = self._seen(journal, restored)
            self.resolution, signer = check_resolution(strict_object(self._resolution), seen, keys)
        except Unsound as fault:
            out.add(rules.RESOLUTION, f"the resolution is not sound: {fault}")
            return None
        self.status, self.settled = "reconciled", signer is not None
        who, outcome = self.resolution["operator_uid"], self.resolution["outcome"]
        out.add(rules.RECONCILED, f"the operator with uid {who} resolved the run as '{outcome}'{_unchecked(keys)}")
        return signer

    def check_receipts(self, journal: Source, restored: Restored, keys: list[Key], out: Findings) -> None:
        """Report each receipt with which an operator finished one of the run's publications."""
        for name, intent, data in self._receipts:
            from auditctl.kinds.journal.companions.resolutions import Unsound, check_receipt

            member = f"../invocations/{name}"
            try:
                who = check_receipt(strict_object(data), intent, self._seen(journal, restored), keys)
            except Unsound as fault:
                out.add(rules.PUBLICATION, f"the receipt for {intent['path']} is not sound: {fault}", member=member)
            else:
                message = f"the operator with uid {who} finished the publication of {intent['path']}{_unchecked(keys)}"
                out.add(rules.FILE_RECOVERED, message, member=member)


def _content(folder: Source, name: str) -> bytes | None:
    file = folder.file(name)
    if file is None:
        return None
    data = file.read(COMPANION_BYTES)
    file.release()
    return data


def _unchecked(keys: Sequence[Key]) -> str:
    return "" if keys else "; without the key, its signature was not checked"
