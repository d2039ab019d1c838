"""Finds Lamport keys that signed more than once. This rests on results alone, so `merge` sees reuse across shares."""

from collections import defaultdict
from collections.abc import Sequence

from auditctl.kinds.shared.engine.detection import WRAPPED_IN
from auditctl.kinds.shared.engine.rules import EngineRules
from auditctl.model.amendments import Amendments
from auditctl.model.report import Result
from auditctl.validators.pointers import dig_text


def check_key_reuse(results: Sequence[Result], rules: EngineRules, out: Amendments) -> None:
    """Report each of the results whose one-time key also signed a different document of any kind, and distrust it."""
    own = [(result, *signed) for result in results if (signed := _signed(result))]
    if not own:
        return
    paths: defaultdict[str | None, dict[str, str]] = defaultdict(dict)  # by key and message, the first such file
    for result in sorted(out.all_results, key=lambda result: result.path):
        if signed := _signed(result):
            paths[signed[0]].setdefault(signed[1], result.path)
    for result, fingerprint, message in own:
        others = (path for other_message, path in paths[fingerprint].items() if other_message != message)
        if other := next(others, None):
            at = (*WRAPPED_IN.get(dig_text(result.facts, "form") or "", ()), "signature")
            out.on(result).add(rules.key_reuse, f"its Lamport key also signed a different document: {other}", at)
            out.distrust(result)


def _signed(result: Result) -> tuple[str | None, str] | None:
    # The facts may come from a stored report, so their types are not taken for granted.
    message = dig_text(result.facts, "signature", "message_sha256")
    return (dig_text(result.facts, "signature", "fingerprint"), message) if message else None
