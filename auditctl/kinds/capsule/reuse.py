"""A Lamport key may sign once. This reads Results alone, so `merge` sees reuse across shares too."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from auditctl.kinds.capsule import rules
from auditctl.model.findings import Findings
from auditctl.model.report import Authenticity, Result
from auditctl.validators.pointers import dig_text


def _signed(result: Result) -> tuple[str | None, str | None]:
    signature = result.facts.get("signature") if result.kind == "capsule" else None
    return dig_text(signature, "fingerprint"), dig_text(signature, "message_sha256")


def mark_key_reuse(results: Sequence[Result]) -> list[Result]:
    first_paths: defaultdict[str | None, dict[str, str]] = defaultdict(dict)  # by fingerprint and message
    for result in sorted(results, key=lambda result: result.path):
        fingerprint, message = _signed(result)
        if message:
            first_paths[fingerprint].setdefault(message, result.path)
    marked = []
    for result in results:
        fingerprint, message = _signed(result)
        others = (path for other, path in first_paths[fingerprint].items() if message and other != message)
        other_path = next(others, None)
        marked.append(result if other_path is None else _reused(result, other_path))
    return marked


def _reused(result: Result, other: str) -> Result:
    """A share may have marked it already, naming another file than the whole run would."""
    out = Findings()
    out.add(rules.KEY_REUSE, f"its Lamport key also signed a different capsule: {other}", ("signature",))
    findings = [finding for finding in result.findings if finding.code != rules.KEY_REUSE.code]
    return replace(result, findings=(*findings, *out.listed), authenticity=Authenticity.FAILED, signer=None)
