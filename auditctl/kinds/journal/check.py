"""Checks one journal.

- Signatures are verified over the stored bytes, under one key that the caller gave.
- Facts describe only the records before the break, and nothing is concluded from a broken journal.
- `--signatures last` is a shortcut to a sound result only: any error is found again with every signature verified.
"""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from auditctl.config.context import Context
from auditctl.config.trust.keys import Key
from auditctl.evidence.compression import not_read, wrapping_of
from auditctl.evidence.limits import HEAD_BYTES
from auditctl.evidence.source import Source
from auditctl.evidence.text import to_utf8
from auditctl.evidence.transit import is_error_reply, stand_in
from auditctl.kinds.base import Outcome
from auditctl.kinds.journal import rules
from auditctl.kinds.journal.companions.invocation import Invocation
from auditctl.kinds.journal.detect import JOURNAL, journal_name
from auditctl.kinds.journal.identity import Identity
from auditctl.kinds.journal.read import records, signatures
from auditctl.kinds.journal.read.lines import STORED_BYTES, Restored, restore
from auditctl.kinds.journal.replay import outcome
from auditctl.kinds.journal.replay.history import History, Replayed, replay
from auditctl.model import rules as general
from auditctl.model.errors import Unreadable
from auditctl.model.findings import Findings
from auditctl.model.report import Authenticity, FollowUp
from auditctl.text.wording import count
from auditctl.validators.pointers import dig

# Faults of what a record says. The others are faults of the signed chain itself.
_CONTENT_FAULTS = (rules.START, rules.AFTER_END, rules.EFFECT, rules.APPROVAL, rules.LEDGER)
_NEED_A_LOOK = {rule.code for rule in rules.SETTLED_BY_RESOLUTION if rule is not rules.STOPPED}


class Journal(NamedTuple):
    """What the check of a journal found. `run` holds the records before the break, and after one `ending` is None."""

    path: str
    run: History
    identity: Identity | None
    key: Key | None
    head: str | None
    tail_bytes: int
    signatures_checked: int
    break_line: int | None
    ending: outcome.Ending | None
    invocation: Invocation
    modified_ms: float | None  # of a file without records


def check_journal(source: Source, context: Context, out: Findings) -> Outcome[Journal]:
    """Verify a journal, replay its run, and compare it with its companions and the checkpoint."""
    try:
        data = source.read(STORED_BYTES)
        _refuse_stand_in(data)
        restored = restore(data, records.is_record)
        if data and not restored.lines:
            why = "; its line ends were changed to CR alone" if b'"}\r{' in data else ""
            raise Unreadable(rules.NO_RECORDS, f"it has {count(len(data), 'byte')}, and no complete record{why}")
        if context.options.signatures == "last" and (quick := _by_last_signature(source, restored, context, out)):
            return quick
        key, replayed = _replay_verified(restored, context)
        return _check(source, restored, key, replayed, context, out, every_signature=True)
    except Unreadable as refusal:
        out.add_refusal(refusal)
        return Outcome(None, Authenticity.UNSIGNED if context.trust.has_key("ed25519") else Authenticity.NO_KEY)


def _refuse_stand_in(data: bytes) -> None:
    """Raise Unreadable if the file is what a failed transfer leaves, so that this is not called tampering."""
    if data.startswith(b'{"payload":'):
        return
    head = to_utf8(data[:HEAD_BYTES], "replace")[0]
    if JOURNAL.signs.text(head):
        return
    if wrapping := wrapping_of(data):
        raise not_read(f"{wrapping} inside another compression")
    text = head[:5000].decode("utf-8", "replace")
    damage = JOURNAL.traces.transit(head)
    if damage is None and b"previous_hash" not in head:
        what = stand_in(text) or ("a server's error reply, saved in its place" if is_error_reply(text) else None)
        damage = what and f"it has a journal's name, but is {what}"
    if damage:
        raise Unreadable(general.DAMAGED, damage)


def _replay_verified(restored: Restored, context: Context) -> tuple[Key | None, Replayed]:
    """Other cores verify while this one replays. A bad signature means another replay, which stops at it."""
    lines = restored.lines
    key, verified = signatures.find_key(lines, context.trust.candidates("ed25519")) if lines else (None, None)

    def replay_up_to(unsigned: int | None) -> Replayed:
        payloads = records.payloads(lines, unsigned, restored.fragment)
        return replay(restored, payloads, key.material.hex() if key else None, context)

    if key is None:
        return None, replay_up_to(None)
    replayed = None
    with signatures.first_unsigned(lines, key, verified, context.jobs) as first_unsigned:
        with suppress(Unreadable):  # raised again below, unless a bad signature comes before its cause
            replayed = replay_up_to(None)
        # Nothing after a break is believed, so its signatures need not be verified.
        unsigned = first_unsigned(replayed.fault.index + 1 if replayed and replayed.fault else len(lines))
    if replayed is None or unsigned is not None:
        replayed = replay_up_to(unsigned)
    return key, replayed


def _by_last_signature(source: Source, restored: Restored, context: Context, out: Findings) -> Outcome[Journal] | None:
    """Return the outcome if the journal is sound by its last signature alone, and otherwise report nothing."""
    keys, lines = context.trust.candidates("ed25519"), restored.lines
    if not lines:
        return None
    key = keys[0] if len(keys) == 1 else signatures.find_key(lines, keys)[0]
    if key is None or not signatures.is_signed(lines[-1], key):
        return None
    trial = out.trial()
    try:
        with records.payloads_with_help(lines, restored.fragment, context.jobs) as payloads:
            replayed = replay(restored, payloads, key.material.hex(), context)
        found = _check(source, restored, key, replayed, context, trial, every_signature=False)
    except Unreadable:
        return None
    if trial.errors:
        return None
    out.accept(trial)
    return found


def _check(
    source: Source,
    restored: Restored,
    key: Key | None,
    replayed: Replayed,
    context: Context,
    out: Findings,
    *,
    every_signature: bool,
) -> Outcome[Journal]:
    run, fault = replayed
    sound = len(run.timestamps)
    identity = _identity(source, run, restored)
    if context.trust.sealing_key:
        _refuse_own_witness(restored, key, context.trust.sealing_key)
    if fault:
        from auditctl.kinds.journal.read.diagnosis import describe

        out.add(fault.rule, describe(fault, restored, key), fault.at, line=restored.numbers[fault.index])
    authenticity = _authenticity(restored, run, key, context, out)
    if authenticity is Authenticity.VERIFIED and fault and fault.rule not in _CONTENT_FAULTS:
        authenticity = Authenticity.FAILED
    if identity:
        _check_identity(source, identity, context, out)
        if context.checkpoint:
            from auditctl.kinds.journal.checkpoint import check_rollback

            check_rollback(context.checkpoint, identity, restored.lines[:sound], out)
    _check_copy(source, restored, context, out)

    invocation = Invocation(dig(run.started, "execution_context", "invocation"))
    ending = None if fault else outcome.ending(run, restored)
    if ending and identity:
        invocation.read(source, None if restored.lines else identity.run_id, run.publications, context, out)
    changed = source.changed()
    if changed:
        out.add(rules.CHANGED, "the file's size or time changed while it was read")
    if ending and identity:
        invocation.check_claim(identity, key, ending.requires_reconciliation and not changed, out)
        if not changed:
            invocation.take_snapshot(source, restored)
            invocation.check_receipts(source, restored, [key] if key else [], out)
            _check_resolution(source, restored, invocation, key, context, out)
        _report_run(source, restored, run, invocation, context, out)

    verified = sound if every_signature else 1
    journal = Journal(
        source.path,
        run,
        identity,
        key,
        head=records.line_hash(restored.lines[sound - 1]) if sound else None,
        tail_bytes=0 if fault else len(restored.fragment),
        signatures_checked=verified if key else 0,
        break_line=restored.numbers[fault.index] if fault else None,
        ending=ending,
        invocation=invocation,
        modified_ms=None if restored.lines else source.modified_ms(),
    )
    return Outcome(journal, authenticity, key.name if key else None)


def _refuse_own_witness(restored: Restored, key: Key | None, sealing_key: bytes) -> None:
    if key is None and restored.lines:
        key = signatures.find_key(restored.lines, [Key("ed25519", sealing_key)])[0]
    if key and key.material == sealing_key:
        from auditctl.model.sealrules import OWN_KEY

        raise Unreadable(OWN_KEY, "the signing key also signed this journal")


def _identity(source: Source, run: History, restored: Restored) -> Identity | None:
    if run.first:
        return Identity(run.first["entry"]["agent_id"], run.first.get("run_id"))
    return None if restored.lines else journal_name(source)


def _authenticity(restored: Restored, run: History, key: Key | None, context: Context, out: Findings) -> Authenticity:
    if key:
        key.judge(run.timestamps[-1] if run.timestamps else None, out, run.line or None)
        return Authenticity.VERIFIED
    if not context.trust.has_key("ed25519"):
        out.add(rules.NO_KEY, "no key was given, so the signatures were not checked and all that is shown is a claim")
        return Authenticity.NO_KEY
    if not restored.lines:
        return Authenticity.UNSIGNED
    # Where neither line is a record there is no signature to blame a key for, and the break says all.
    if records.is_framed(restored.lines[0]) or records.is_framed(restored.lines[-1]):
        given = [f"{known.name or known.material.hex()[:16]}" for known in context.trust.candidates("ed25519")]
        tried = f"the key {given[0]} verifies" if len(given) == 1 else f"the {len(given)} keys verify"
        out.add(rules.UNTRUSTED_KEY, f"{tried} neither the first record nor the last", line=restored.numbers[0])
    return Authenticity.FAILED


def _check_identity(source: Source, identity: Identity, context: Context, out: Findings) -> None:
    wanted, named = context.trust.run_id, journal_name(source)
    if wanted and wanted != identity.run_id:
        found = identity.run_id or "a journal of version 1, which has no run id"
        out.add(rules.RUN_ID, f"expected the run {wanted}, found {found}", line=1)
    if named and named != identity:
        own = identity.file_name
        out.add(rules.NAME, f"the file is named for another agent or run; its records are those of {own}", line=1)


def _check_copy(source: Source, restored: Restored, context: Context, out: Findings) -> None:
    if restored.changes:
        out.add(
            rules.ENCODING, f"this copy has {' and '.join(restored.changes)}; it was restored before it was checked"
        )
    if context.options.storage and (exposure := source.exposure()):
        out.add(rules.STORAGE, exposure)


def _check_resolution(
    source: Source, restored: Restored, invocation: Invocation, key: Key | None, context: Context, out: Findings
) -> None:
    if restored.lines:
        invocation.check_resolution(source, restored, [key] if key else [], out)
    elif signer := invocation.check_resolution(source, restored, context.trust.candidates("ed25519"), out):
        signer.judge(dig(invocation.resolution, "recorded_at"), out)


def _report_run(
    source: Source, restored: Restored, run: History, invocation: Invocation, context: Context, out: Findings
) -> None:
    if restored.lines:
        is_live = None if invocation.is_held is None else invocation.status == "in_progress"
        outcome.report_ending(run, restored, is_live, context, out)
    else:
        out.add(rules.EMPTY, "the file has no bytes, so nothing shows what this run did")
    outcome.report_calls(run, out)
    outcome.report_spending(run, out)
    for line, message in run.links.faults:
        out.add(rules.LINK, message, line=line)
    if context.searched:
        for link in {link.file_name: link for link in reversed(run.links.sound)}.values():
            if source.related(link.file_name) is None:
                out.add(
                    rules.MISSING, f"the journal of the {link.role}, {link.file_name}, is not there", line=link.line
                )
    _advise(invocation, out)


def _advise(invocation: Invocation, out: Findings) -> None:
    """Fit the advice about an unfinished run to what its claim and its resolution show."""
    if invocation.status == "reconciled":
        out.advise(_NEED_A_LOOK, f"An operator has looked into this and signed a resolution. {rules.RECONCILED.advice}")
    elif invocation.status == "in_progress":
        advice = "The runtime is still working on this run. Wait for it, or stop it if it has been silent for too long."
        out.advise(_NEED_A_LOOK, advice)
    elif any(finding.code in _NEED_A_LOOK for finding in out.listed) and (command := invocation.command()):
        if invocation.status == "unresolved" and invocation.is_held is False:
            out.advise([rules.NO_END.code], "No process holds this run's claim. Check its side effects before a retry.")
        more = FollowUp("Then, in the project, run", command)
        out.amend(_NEED_A_LOOK, lambda found: replace(found, advice=f"{found.advice} {more}", follow_up=more))
