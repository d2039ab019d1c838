"""Widens a policy by the least that sound evidence needs to meet it."""

import os
from collections.abc import Sequence
from difflib import unified_diff
from typing import NamedTuple

from auditctl.config.drafting import Widening
from auditctl.config.files import locked
from auditctl.config.needs import Keep
from auditctl.config.options import Options
from auditctl.config.widened import widened
from auditctl.evidence.settings import read_setting
from auditctl.inspection.plans import Observer
from auditctl.inspection.settings import load_settings
from auditctl.inspection.whole import Inspection
from auditctl.kinds.base import HasRuns
from auditctl.kinds.registry import KINDS
from auditctl.model.errors import UsageError
from auditctl.model.report import Location
from auditctl.model.rules import Rule
from auditctl.queries.inspect import inspect_paths
from auditctl.runs.learning import widen
from auditctl.runs.model import Recorded
from auditctl.text.masking import mask
from auditctl.workflows import policy_file


class Update(NamedTuple):
    """The evidence under the new policy, and how that differs from the old. Evidence that is not sound has no diff."""

    inspection: Inspection
    diff: str | None = None
    left_out: int = 0  # the names that look like secrets, and that the policy therefore still lacks


def update_policy(paths: Sequence[str], options: Options, observer: Observer, write: bool) -> Update:
    """Work out the new policy, and judge the evidence by it. With `write`, it replaces the old one."""
    path = policy_file.path_to_edit(options)
    if any(one == "-" or _is_a_stream(one) for one in (*paths, *options.settings_paths)):
        raise UsageError("policy update reads its inputs twice, so it cannot take one from a pipe; save it first")
    old = read_setting(path, "the policy")
    options = options._replace(policy=path)
    before = inspect_paths(paths, load_settings(options, policy_data=old).needing(keep=Keep.WORDS), observer)
    if not before.is_sound:
        return Update(before)
    wanted = _widenings(before)
    secret = {text for one in wanted for text in (one.name, one.table[-1]) if mask(text) != text}
    kept = [one for one in wanted if not secret & {one.name, one.table[-1]}]
    if not kept:
        return Update(before, "", len(secret))
    new = widened(old, kept)
    after = inspect_paths(paths, load_settings(options, policy_data=new), observer)
    if not after.is_sound:  # the evidence has changed in the meantime
        return Update(after)
    if write:
        with locked(path):
            if read_setting(path, "the policy") != old:
                raise UsageError(f"the policy {path} was changed while the evidence was read; run this again")
            policy_file.save(new, path)
    return Update(after, _diff(old, new, path), len(secret))


def _is_a_stream(path: str) -> bool:
    return os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)


def _widenings(inspection: Inspection) -> list[Widening]:
    context, recorded = inspection.context, inspection.recorded()

    def is_waived(one: Recorded, rule: Rule, subject: str | None) -> bool:
        same = (found for found in one.result.findings if (found.code, found.subject) == (rule.code, subject))
        if listed := next(same, None):
            return listed.waived
        find_exemption = context.exemptions(one.result.path, one.result.sha256)
        return bool(find_exemption and find_exemption(rule.code, subject, Location))

    widenings = []
    for name, section in context.policy.sections.items():
        own = [one for one in recorded if KINDS[one.result.kind or ""].section_name == name]
        if isinstance(kind := KINDS[name].kind, HasRuns):
            widenings += widen(name, section, own, kind.counts_descendants, is_waived)
    return widenings


def _diff(old: bytes, new: bytes, path: str) -> str:
    before, after = ([line.decode() for line in data.splitlines(keepends=True)] for data in (old, new))
    lines = unified_diff(before, after, path, path)
    return "".join(
        mask(line) if line.endswith("\n") else f"{mask(line)}\n\\ No newline at end of file\n" for line in lines
    )
