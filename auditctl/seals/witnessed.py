"""Runs an inspection that is held to a seal, or from which a seal is made."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import filterfalse
from typing import NamedTuple

from auditctl.config.context import Context
from auditctl.evidence.witness import WitnessedDisk
from auditctl.inspection.plans import Plan, conclude_inspection, gather
from auditctl.inspection.whole import Inspection
from auditctl.kinds.registry import KINDS
from auditctl.model import sealrules as rules
from auditctl.model.amendments import Amendments
from auditctl.model.errors import UsageError
from auditctl.model.report import HeldTo, Result, Verdict, worst
from auditctl.model.seals import SealOutcome
from auditctl.seals.comparison import Comparison, Seal, earlier_contents, open_seal
from auditctl.seals.growth import keep_sealed_breaches
from auditctl.seals.inventory import Inventory
from auditctl.seals.statement import Subject


class Witnessed(NamedTuple):
    """What such an inspection found, and what a new seal would say."""

    inspection: Inspection
    subjects: list[Subject]
    unread: list[str]  # the files that should be subjects, but could not be read


def witnessing(paths: Sequence[str], context: Context) -> tuple[Context, Seal | None]:
    """Check that the paths suit a seal, read the one that was given, and return a context that notes each reading."""
    options = context.options
    if len(paths) != 1 or options.files_from or options.shard is not None:
        raise UsageError("a seal is of one PATH, so it takes no second one, no --files-from and no --shard")
    path = paths[0]
    if path == "-" or (os.path.exists(path) and not os.path.isdir(path) and not os.path.isfile(path)):
        raise UsageError("a seal is of a file or a directory, not of standard input or a pipe")
    seal = None if options.seal is None else open_seal(options.seal, context)
    sealed_kinds = {subject.kind for subject in seal.statement.subjects} if seal and seal.statement else set()
    if any(detector.how_to_ask and name in sealed_kinds for name, detector in KINDS.items()):
        context = context._replace(options=options._replace(transcripts=True))
    return context._replace(disk=WitnessedDisk(seal and earlier_contents(seal, path))), seal


def carry_out_witnessed(
    path: str,
    work: Plan,
    context: Context,
    seal: Seal | None,
    kept_out: Sequence[str | None] = (),
) -> Witnessed:
    """Inspect the path, and hold it to the seal if there is one. `kept_out` are files that are never sealed."""
    gathered = gather(work, context)
    secrets = *context.options.hmac_key_files, *context.trust.files[1:]
    inventory = Inventory(path, work, gathered.parts, context, (context.options.seal, *secrets, *kept_out))
    out, outcome = Amendments(context.collector), None
    if seal is None:
        for name in filterfalse(inventory.holds_a_seal, inventory.others()):
            out.on_file(path, None).add(
                rules.UNCOVERED, "it is not evidence, so the seal does not list it", member=name
            )
    else:
        out.by_file[seal.path, seal.sha256] = seal.findings
        outcome = SealOutcome(seal.sha256)
        if seal.statement:
            comparison = Comparison(seal, seal.statement, inventory, out)
            outcome = comparison.check()
            for basis, subject in comparison.grown:
                keep_sealed_breaches(basis, subject, context, out)
            for result in comparison.sealed if seal.key else ():
                if result.kind and not KINDS[result.kind].signed:
                    out.vouch(result, outcome.signer)
        out.held_to.append(HeldTo("seal", seal.path, seal.sha256, str(outcome)))
    inspection = conclude_inspection(work, gathered, context, out)._replace(seal=outcome)
    final = {id(before): after for before, after in zip(gathered.results, inspection.results, strict=False)}
    return Witnessed(inspection, _subjects(inventory, final), inventory.unread())


def _subjects(inventory: Inventory, final: Mapping[int, Result]) -> list[Subject]:
    subjects: dict[str, Subject] = {}
    for basis in sorted(inventory.bases, key=lambda basis: not basis.results):
        results = [final[id(result)] for result in basis.results]
        for name, reading in basis.readings.items():
            if reading is None:
                continue
            subject = Subject(inventory.spelling_of(name), reading.sha256, reading.size)
            if name == basis.own and results:
                is_archive = basis.results[0].path != basis.target.source.path
                subjects[name] = subject._replace(
                    kind=None if is_archive else results[0].kind,
                    verdict=own_verdict(results),
                    waived=excused_codes(results),
                )
            else:
                subjects.setdefault(name, subject)
    return list(subjects.values())


def own_verdict(results: Iterable[Result]) -> Verdict:
    """Return the verdict of the evidence itself, whatever an earlier seal had to say about it."""
    return worst(
        finding.verdict(result.strict)
        for result in results
        for finding in result.findings
        if not finding.code.startswith("seal/")
    )


def excused_codes(results: Iterable[Result]) -> list[str]:
    """Return the codes of the findings that would count against the evidence if they were not waived."""
    codes = {
        finding.code
        for result in results
        for finding in result.findings
        if finding.waived and replace(finding, waived=False).verdict(result.strict) is not Verdict.PASS
    }
    return sorted(code for code in codes if not code.startswith("seal/"))
