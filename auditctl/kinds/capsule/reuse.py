"""Finds Lamport keys that signed more than once. This rests on results alone, so `merge` sees reuse across shares."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from auditctl.kinds.capsule import rules
from auditctl.model.amendments import Amendments
from auditctl.model.report import Result
from auditctl.validators.pointers import dig_text


def check_key_reuse(results: Sequence[Result], out: Amendments) -> None:
    """Report each capsule whose one-time key also signed a different one, and distrust its signature."""
    signed: list[tuple[Result, str | None, str]] = []
    paths: defaultdict[str | None, dict[str, str]] = defaultdict(dict)  # by key and message, the first such file
    for result in sorted(results, key=lambda result: result.path):
        # The facts may come from a stored report, so their types are not taken for granted.
        fingerprint = dig_text(result.facts, "signature", "fingerprint")
        if message := dig_text(result.facts, "signature", "message_sha256"):
            signed.append((result, fingerprint, message))
            paths[fingerprint].setdefault(message, result.path)
    for result, fingerprint, message in signed:
        others = (path for other_message, path in paths[fingerprint].items() if other_message != message)
        if other := next(others, None):
            text = f"its Lamport key also signed a different capsule: {other}"
            out.on(result).add(rules.KEY_REUSE, text, ("signature",))
            out.distrust(result)
