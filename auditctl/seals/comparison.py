"""Holds the files under a path to a seal."""

import os
from collections import Counter
from typing import Literal, NamedTuple

from auditctl.config.context import Context
from auditctl.config.trust.keys import Key
from auditctl.evidence import limits
from auditctl.evidence.disk import Reading
from auditctl.evidence.settings import read_setting
from auditctl.evidence.source import Form
from auditctl.kinds.registry import KINDS
from auditctl.model import sealrules as rules
from auditctl.model.amendments import Amendments
from auditctl.model.findings import Findings
from auditctl.model.report import Result
from auditctl.model.seals import SealOutcome
from auditctl.seals.envelope import PAYLOAD_TYPE, read_envelope, signer_of
from auditctl.seals.inventory import Basis, Inventory, is_member
from auditctl.seals.statement import Statement, Subject, Unsound, composed, read_statement
from auditctl.text.quoting import named, quote
from auditctl.text.wording import count
from auditctl.validators.digests import sha256_hex

State = Literal["unchanged", "grown", "changed", "unsealed"]


class Seal(NamedTuple):
    """A seal that has been read. Without a statement, nothing in it may be used."""

    path: str
    sha256: str
    payload_sha256: str
    statement: Statement | None
    key: Key | None  # the trusted key in good standing that signed it
    findings: Findings  # about the seal as a whole


def open_seal(path: str, context: Context) -> Seal:
    """Read a seal and verify its signature. Raise UsageError if it is no seal at all."""
    data = read_setting(path, "the seal", limits.REPORT_BYTES)
    envelope, out = read_envelope(data, path), context.collector(path)
    seal = Seal(path, sha256_hex(data), sha256_hex(envelope.payload), None, None, out)
    key = signer_of(envelope, context.trust.candidates("seal"))
    if key is None and context.trust.has_key("seal"):
        out.add(rules.SIGNATURE, f"no given key verifies any of its {count(len(envelope.signatures), 'signature')}")
        return seal
    if key is None:
        out.add(rules.NO_KEY, "no seal key was given, so nothing shows who made this seal")
    try:
        if envelope.payload_type != PAYLOAD_TYPE:
            raise Unsound(f"expected the payload type {PAYLOAD_TYPE}, found {quote(envelope.payload_type)}")
        statement = read_statement(envelope.payload)
    except Unsound as fault:
        out.add(rules.STATEMENT, str(fault))
        return seal
    if key:
        key.judge(statement.sealed_at, out)
    return seal._replace(statement=statement, key=None if out.errors else key)


def earlier_contents(seal: Seal, path: str) -> dict[str, list[tuple[int, str]]]:
    """Return the sizes and digests that the seal gives each path. These paths are compared, and never opened."""
    earlier: dict[str, list[tuple[int, str]]] = {}
    is_directory = os.path.isdir(path)
    for subject in seal.statement.subjects if seal.statement else ():
        place = os.path.join(path, subject.name) if is_directory else path
        if is_directory or subject.name.rpartition("/")[2] == os.path.basename(path):
            earlier.setdefault(os.path.normpath(place), []).append((subject.size, subject.sha256))
    return earlier


class Comparison:
    """Compares an inventory with a sound statement, and reports each difference."""

    def __init__(self, seal: Seal, statement: Statement, inventory: Inventory, out: Amendments) -> None:
        self._seal, self._inventory, self._out = seal, inventory, out
        self._total = len(statement.subjects)
        self._subjects = {composed(subject.name): subject for subject in statement.subjects}
        if not inventory.is_directory:
            self._subjects = self._subject_of_the_file(statement)
        self._states: dict[str, State] = {}
        self._missing = set(filter(self._is_missing, self._subjects)) if inventory.is_directory else set()
        self.sealed: list[Result] = []  # the results whose files all match
        self.grown: list[tuple[Basis, Subject]] = []

    def _subject_of_the_file(self, statement: Statement) -> dict[str, Subject]:
        """A file may be renamed, but not passed off as another: its name decides first, and only then its digest."""
        for name in self._inventory.files:
            reading = self._inventory.reading_of(name)
            named = [one for one in statement.subjects if composed(one.name).rpartition("/")[2] == name]
            same = [one for one in named or statement.subjects if reading and one.sha256 == reading.sha256]
            alike = [one for one in named if reading and one.sha256 in reading.resembles]
            if candidates := same or alike or named:
                return {name: candidates[0]}
        return {}

    def _is_missing(self, name: str) -> bool:
        source = self._inventory.files.get(name)
        return source is None or source.form is not Form.FILE or name in self._inventory.partly_excluded

    def check(self) -> SealOutcome:
        """Report every difference, and return how the seal held."""
        inventory, whole = self._inventory, self._seal.findings
        for basis in sorted(inventory.bases, key=lambda basis: not basis.results):
            self._check_basis(basis)
        for name in inventory.others():
            if name in self._subjects and name not in self._missing:
                self._compare(name, inventory.reading_of(name), False, whole.within(member=name))
            elif name not in self._subjects and not inventory.holds_a_seal(name):
                what = inventory.files[name].form.value
                whole.add(rules.UNCOVERED, f"it is {what} that the seal does not list", member=name)
        for name in sorted(self._missing):
            whole.add(rules.MISSING, f"it was sealed, and {self._why_missing(name)}", member=name)
        if not inventory.is_directory and (rest := self._total - len(self._subjects)):
            whole.add(rules.PARTIAL, f"the seal lists {count(rest, 'other file')}, which went unchecked")
        states = Counter(self._states.values())
        return SealOutcome(
            self._seal.sha256,
            self._seal.key.name if self._seal.key else None,
            self._seal.statement.sealed_at if self._seal.statement else None,
            self._total,
            states["unchanged"],
            states["grown"],
            states["changed"],
            len(self._missing),
            self._seal.key is not None,
            self._seal.key.id if self._seal.key else None,
        )

    def _why_missing(self, name: str) -> str:
        if name in self._inventory.partly_excluded:
            return "--exclude leaves out a member of it"
        source = self._inventory.files.get(name)
        return f"is {source.form.value} now" if source else "is not there now, or --exclude leaves it out"

    def _check_basis(self, basis: Basis) -> None:
        if not basis.results:  # a companion, which its evidence may have answered for already
            for name in basis.readings.keys() - self._states.keys():
                self._compare(name, basis.readings[name], False, self._seal.findings.within(member=name))
            return
        detector = KINDS.get(basis.results[0].kind or "")
        is_one_file = basis.results[0].path == basis.target.source.path
        subject = self._subjects.get(basis.own)
        # Only a file of a kind that is appended to can grow, and its companions only together with it.
        may_grow = bool(
            detector and is_one_file and subject and subject.kind == detector.name and detector.files.may_grow("")
        )
        states = []
        for name, reading in basis.readings.items():
            is_own = name == basis.own
            grows = may_grow and (
                is_own or (self._states.get(basis.own) == "grown" and bool(detector and detector.files.may_grow(name)))
            )
            for result in basis.results:
                out = self._out.on(result).within(member=None if is_own else name)
                states.append(self._compare(name, reading, grows, out))
        if subject and self._states.get(basis.own) == "grown":
            self.grown.append((basis, subject))
        owner = basis.target.detector
        lacks_member = owner and any(is_member(name, basis.own, owner) for name in self._missing)
        if states and set(states) == {"unchanged"} and not lacks_member and basis.own not in self._missing:
            self.sealed += basis.results

    def _compare(self, name: str, reading: Reading | None, may_grow: bool, out: Findings) -> State:
        subject = self._subjects.get(name)
        state: State
        if subject is None:
            state = "unsealed"
            out.add(rules.UNSEALED, "the seal does not list this file")
        elif reading and (reading.sha256, reading.size) == (subject.sha256, subject.size):
            state = "unchanged"
        elif reading and may_grow and reading.resembles.get(subject.sha256) == "grown":
            state = "grown"
            out.add(
                rules.GROWN,
                f"its first {subject.size:,} bytes are as sealed, and {reading.size - subject.size:,} follow",
            )
        else:
            state = "changed"
            out.add(rules.CHANGED, _difference(subject, reading))
        if name not in self._missing and self._states.get(name) != "changed":
            self._states[name] = state
        return state


def _difference(subject: Subject, reading: Reading | None) -> str:
    if reading is None:
        return "it cannot be read, so nothing shows that it is as it was sealed"
    if reading.resembles.get(subject.sha256) == "line ends":
        return "only its line ends differ from what was sealed, as after a transfer in text mode or a checkout by Git"
    then = f"{count(subject.size, 'byte')} with the SHA-256 {subject.sha256[:12]}"
    recorded = f", with the verdict {named(subject.verdict)}" if subject.verdict else ""
    return f"it was sealed as {then}{recorded}; it has {reading.size:,} with {reading.sha256[:12]} now"
