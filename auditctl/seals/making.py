"""Makes the seal of a file or a directory."""

import re
from collections.abc import Callable
from typing import NamedTuple

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from auditctl.config.options import Options
from auditctl.config.trust import sealkeys
from auditctl.evidence.pipes import require_one_reader
from auditctl.inspection.run import Observer, plan
from auditctl.inspection.settings import load_settings
from auditctl.inspection.whole_run import Inspection
from auditctl.model import rules, sealrules
from auditctl.model.errors import UsageError
from auditctl.seals.envelope import signed_bundle
from auditctl.seals.run import Witnessed, carry_out_witnessed, own_verdict, witnessing
from auditctl.seals.statement import Statement, write_statement
from auditctl.text.masking import mask
from auditctl.validators import times


class NewSeal(NamedTuple):
    """The inspection on which a seal rests, and either the seal's file or the reason why there is none."""

    inspection: Inspection
    data: bytes = b""
    files: int = 0
    objection: str | None = None


def make_seal(
    path: str, signing_key: str | None, passphrase: Callable[[], bytes], options: Options, observer: Observer
) -> NewSeal:
    """Inspect a path and seal it. Without a key, the data is the bare statement."""
    context, previous = witnessing([path], load_settings(options))
    require_one_reader([signing_key, *context.settings_paths])
    observer.check_inputs([signing_key], ())
    key = None if signing_key is None else sealkeys.read_private_key(signing_key, passphrase)
    if isinstance(key, Ed25519PrivateKey):
        context = context._replace(trust=context.trust._replace(sealing_key=key.public_key().public_bytes_raw()))
    made = carry_out_witnessed(path, plan([path], context, observer), context, previous, [signing_key])
    results = made.inspection.results
    for result in results:
        if result.has(sealrules.OWN_KEY.code):
            raise UsageError(f"the signing key also signed {result.path}, and a runtime cannot witness itself")
    if objection := _objection(made):
        return NewSeal(made.inspection, objection=objection)
    sealed_at = times.iso(int(context.now_ms) * times.MILLISECOND)
    earlier = previous.payload_sha256 if previous else None
    payload = write_statement(Statement(made.subjects, sealed_at, own_verdict(results), context.policy.sha256, earlier))
    return NewSeal(made.inspection, payload if key is None else signed_bundle(payload, key), len(made.subjects))


def _objection(made: Witnessed) -> str | None:
    """Say why no seal may be written, if there is a reason."""
    results, held = made.inspection.results, made.inspection.seal
    if made.unread or any(result.has(rules.ACCESS.code, rules.MISSING.code, rules.INTERNAL.code) for result in results):
        return "a file is missing or cannot be read"
    if not made.subjects:
        return "there is no file to seal"
    if any(mask(one.name) != one.name or re.search("[\ud800-\udfff]", one.name) for one in made.subjects):
        return "a file's name holds a secret or is not Unicode, and a seal shows every name"
    if held and not held.verified:
        return "no trusted key vouches for the earlier seal"
    if held and held.unchanged + held.grown < held.subjects:
        return "a file of the earlier seal is changed or missing"
    return None
