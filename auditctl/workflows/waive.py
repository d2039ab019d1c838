"""Records in the policy that a person has looked into one file or run."""

import getpass
import re
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from auditctl.config.drafting import toml_string
from auditctl.config.files import locked
from auditctl.config.needs import Keep
from auditctl.config.options import Options
from auditctl.config.policy import REASON_PLACEHOLDER, Waiver
from auditctl.config.tomledit import Document
from auditctl.inspection.plans import Observer
from auditctl.inspection.settings import checked_policy, load_settings
from auditctl.inspection.whole import Inspection
from auditctl.kinds.registry import check_waivable
from auditctl.model.errors import UsageError
from auditctl.model.report import Finding, Result, Verdict
from auditctl.queries.inspect import inspect_paths, paths_for_runs
from auditctl.queries.select_run import Choice, select_run
from auditctl.text.masking import mask
from auditctl.text.wording import count, listing
from auditctl.validators import times
from auditctl.validators.digests import sha256_hex
from auditctl.workflows import policy_file


class Request(NamedTuple):
    """What is to be waived, and why. Without codes, it is all that needs attention."""

    reason: str
    prefix: str | None = None
    codes: Sequence[str] = ()
    expires: str | None = None
    by: str | None = None


class Waived(NamedTuple):
    """The waivers that were added to a policy, and the codes that still need attention."""

    policy: str
    added: Sequence[Waiver]
    remaining: Sequence[str]


class _Chosen(NamedTuple):
    result: Result
    run_id: str | None = None  # if the file has other runs too


def waive(paths: Sequence[str], request: Request, options: Options, observer: Observer) -> Waived:
    """Add a waiver for each code and subject that needs attention, or raise UsageError and add none."""
    policy = policy_file.path_to_edit(options)
    choice = Choice.of(request.prefix, False)
    options = options._replace(policy=policy, transcripts=True)
    context = load_settings(options, policy_data=policy_file.content_or_new(policy))
    context = context.needing(keep=Keep.COUNTS, only_runs=choice.prefix is not None, flags_high_risks=True)
    template = _template(request, context.now_ms)
    chosen = _choose(inspect_paths(paths_for_runs(paths, options), context, observer), choice)
    _require_attention([one.result for one in chosen], request.codes)
    wanted = {waiver: one.result for one in chosen for waiver in _waivers(one, template, request.codes)}
    added = []
    if wanted:
        with locked(policy):
            data = policy_file.content_or_new(policy)  # another person may have added some in the meantime
            present = checked_policy(data, policy).waivers
            added = [one for one, result in wanted.items() if not _is_covered(one, result, present, context.now_ms)]
            if added:
                # A digest tells a reader of the policy nothing, so a comment names the file.
                comment = f"For {toml_string(mask(wanted[added[0]].path))}"
                policy_file.save(Document(data).with_tables("waiver", *map(_entry, added), comment=comment), policy)
    codes = dict.fromkeys(finding.code for one in chosen for finding in _own(one))
    return Waived(policy, added, [code for code in codes if request.codes and code not in request.codes])


def _template(request: Request, now_ms: float) -> Waiver:
    """Return what all the new waivers have in common."""
    if request.reason.strip() in ("", REASON_PLACEHOLDER):
        raise UsageError("--reason must say, in your own words, why the findings are acceptable")
    if request.by is not None and not request.by.strip():
        raise UsageError("--by must name the person who looked into the findings")
    for code in request.codes:
        check_waivable(code)
    expires: date | None = None
    if request.expires is not None:
        try:
            expires = times.parse_moment(request.expires)
        except ValueError:
            raise UsageError("--expires takes a date or a time, such as 2027-01-31 or 2027-01-31T09:00:00Z") from None
    by = request.by or _login_name()
    template = Waiver("", "*", _storable(request.reason), expires, by=by and _storable(by), day=times.date_of(now_ms))
    if template.expired(now_ms):
        raise UsageError(f"--expires {request.expires} has passed, so the waiver would waive nothing")
    return template


def _login_name() -> str | None:
    try:
        return getpass.getuser()
    except (OSError, KeyError, ImportError):  # a container's user may have no name
        return None


def _storable(text: str) -> str:
    return mask(text).encode(errors="replace").decode()


def _choose(inspection: Inspection, choice: Choice) -> list[_Chosen]:
    """Return the one file that was inspected, or each copy of the chosen run."""
    files = [result for result in inspection.results if not result.about_all]
    if choice.prefix is None:
        if len(files) != 1:
            raise UsageError(f"there are {count(len(files), 'file')} here; name one, or pick a run with --run")
        return [_Chosen(files[0])]
    recorded = inspection.recorded()
    key = select_run(recorded, choice, as_family=True)
    if key is None:
        _require_attention([result for result in files if len(files) == 1 and result.verdict is not Verdict.PASS], ())
        raise UsageError(choice.none_fits)
    return [
        _Chosen(result, run.key if len(inspection.runs[result.path]) > 1 else None)
        for run, result in recorded
        if run.key == key
    ]


def _require_attention(results: Sequence[Result], codes: Sequence[str]) -> None:
    """Raise UsageError unless the files need attention, or did until they were waived."""
    for result in results:
        if result.verdict not in (Verdict.ATTENTION, Verdict.PASS):
            cause = next(one for one in result.findings if one.verdict() is result.verdict)
            raise UsageError(
                f"{result.path} is {result.verdict} ({cause.code}: {cause.message}), and only a file that needs "
                f"attention can be waived. {cause.advice}"
            )
    found = {one.code for result in results for one in result.findings if one.waiver or one in result.deciding()}
    if results and not found:
        raise UsageError(f"{results[0].path} passes, so there is nothing to waive")
    if absent := [code for code in codes if code not in found]:
        raise UsageError(f"--code: no {absent[0]} needs attention here; the findings are {listing(sorted(found))}")


def _own(chosen: _Chosen) -> list[Finding]:
    """Return what keeps a file or a run from passing. A finding about no run in particular concerns them all."""
    findings = chosen.result.deciding()
    return [one for one in findings if chosen.run_id is None or one.run_id in (None, chosen.run_id)]


def _waivers(chosen: _Chosen, template: Waiver, codes: Sequence[str]) -> list[Waiver]:
    result = chosen.result
    findings = [finding for finding in _own(chosen) if not codes or finding.code in codes]
    if findings and result.sha256 is None:
        raise UsageError(f"{result.path} is not one file, so a waiver cannot be bound to its digest; write one by hand")
    # All empty files have one digest, so such a waiver must name its file too.
    path = "*" + _glob(result.path.rpartition("/")[2]) if result.sha256 == sha256_hex(b"") else "*"
    waivers = [
        template._replace(code=finding.code, path=path, subject=_subject(finding, result), sha256=result.sha256)
        for finding in findings
    ]
    whole = {waiver.code for waiver in waivers if waiver.subject is None}
    waivers = [waiver for waiver in dict.fromkeys(waivers) if waiver.subject is None or waiver.code not in whole]
    if chosen.run_id is not None:
        _refuse_shared(waivers, chosen)
    return waivers


def _subject(finding: Finding, result: Result) -> str | None:
    """Return the glob for a finding's subject, or None if the waiver has to cover its whole code in this file.

    That is so if the report does not list every subject, or if the subject cannot be written to a policy.
    """
    subject = finding.subject
    if not subject or finding.code in result.omitted or not subject.isprintable() or mask(subject) != subject:
        return None
    return _glob(subject)


def _glob(name: str) -> str:
    return re.sub(r"[*?[]", r"[\g<0>]", name).encode(errors="replace").decode()


def _refuse_shared(waivers: Sequence[Waiver], chosen: _Chosen) -> None:
    """A waiver is bound to a file, so it would settle another run of that file which nobody has looked into."""
    result = chosen.result
    others = [finding for finding in result.deciding() if finding.run_id != chosen.run_id]
    shared = [one.code for one in others if any(own.fits(one.code, one.subject, result.sha256) for own in waivers)]
    shared += [finding.code for finding in result.deciding() if finding.code in result.omitted]
    if shared:
        raise UsageError(
            f"another run in {result.path} shares the finding {shared[0]}, and a waiver would cover both; "
            "when you have looked into them all, waive the file without --run"
        )


def _is_covered(wanted: Waiver, result: Result, present: Sequence[Waiver], now_ms: float) -> bool:
    scope = wanted.code, wanted.subject, wanted.sha256
    return any((one.code, one.subject, one.sha256) == scope and one.covers(result.path, now_ms) for one in present)


def _entry(waiver: Waiver) -> dict[str, object]:
    members = {
        "code": waiver.code,
        "subject": waiver.subject,
        "path": None if waiver.path == "*" else waiver.path,
        "sha256": waiver.sha256,
        "reason": waiver.reason,
        "by": waiver.by,
        "date": waiver.day,
        "expires": waiver.expires,
    }
    return {name: value for name, value in members.items() if value is not None}
