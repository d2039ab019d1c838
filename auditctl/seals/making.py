"""Makes the seal of a file or a directory."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from auditctl.config.context import Context
from auditctl.config.options import Options
from auditctl.config.trust import sealkeys
from auditctl.config.trust.keys import Key, with_standing
from auditctl.evidence import limits
from auditctl.evidence.pipes import require_one_reader
from auditctl.inspection.plans import Observer, plan
from auditctl.inspection.settings import load_settings
from auditctl.inspection.whole import Inspection
from auditctl.model import rules, sealrules
from auditctl.model.errors import UsageError
from auditctl.seals.envelope import signed_bundle
from auditctl.seals.statement import Statement, Subject, write_statement
from auditctl.seals.witnessed import Witnessed, carry_out_witnessed, excused_codes, own_verdict, witnessing
from auditctl.text.masking import mask
from auditctl.text.quoting import quote
from auditctl.text.wording import size
from auditctl.validators import times

_MOST_FOR_COSIGN = 1024
_LARGEST_FOR_COSIGN = 128 * limits.MIB


class NewSeal(NamedTuple):
    """The inspection on which a seal rests, and either the seal's file or the reason why there is none."""

    inspection: Inspection
    data: bytes = b""
    files: int = 0
    objection: str | None = None
    notes: Sequence[str] = ()  # for whoever will check it with cosign


def make_seal(
    path: str, signing_key: str | None, passphrase: Callable[[], bytes], options: Options, observer: Observer
) -> NewSeal:
    """Inspect a path and seal it. Without a key, the data is the bare statement."""
    context, previous = witnessing([path], load_settings(options))
    require_one_reader([signing_key, *context.settings_paths])
    observer.check_inputs([signing_key], ())
    key, is_openssh = (None, False) if signing_key is None else sealkeys.read_private_key(signing_key, passphrase)
    if key:
        _require_good_standing(key, context)
    if isinstance(key, Ed25519PrivateKey):
        context = context._replace(trust=context.trust._replace(sealing_key=key.public_key().public_bytes_raw()))
    made = carry_out_witnessed(path, plan([path], context, observer), context, previous, [signing_key])
    results = made.inspection.results
    for result in results:
        if result.has(sealrules.OWN_KEY.code):
            raise UsageError(f"the signing key also signed {result.path}, and a runtime cannot witness itself")
    if objection := _objection(made):
        return NewSeal(made.inspection, objection=objection)
    statement = Statement(
        made.subjects,
        times.iso(int(context.now_ms) * times.MILLISECOND),
        own_verdict(results),
        context.policy.sha256,
        previous.payload_sha256 if previous else None,
        context.baseline.sha256 if context.baseline else None,
        excused_codes(results),
    )
    payload = write_statement(statement)
    notes = list(_notes_on_cosign(made.subjects, key if is_openssh else None))
    return NewSeal(made.inspection, signed_bundle(payload, key) if key else payload, len(made.subjects), notes=notes)


def _require_good_standing(key: sealkeys.PrivateKey, context: Context) -> None:
    """Raise UsageError if the trust file has revoked or retired the key, since nobody would accept its seal."""
    public = Key("seal", sealkeys.der_of(key.public_key()))
    standing = with_standing(public, public.id, context.trust.stored)
    if standing.revoked:
        raise UsageError(f"the trust file revokes the signing key, as '{standing.name}'; seal with another key")
    if standing.not_after is not None and standing.not_after < context.now_ms * times.MILLISECOND:
        when = times.iso(standing.not_after)[:10]
        raise UsageError(f"the trust file retired the signing key '{standing.name}' on {when}; seal with another key")


def _notes_on_cosign(subjects: Sequence[Subject], openssh_key: sealkeys.PrivateKey | None) -> Iterator[str]:
    """Say what it takes for cosign to check this seal, where the usual command would fail."""
    if len(subjects) > _MOST_FOR_COSIGN:
        yield (
            f"cosign refuses a seal of over {_MOST_FOR_COSIGN:,} files unless it is given --check-claims=false. It "
            "then checks only the signature, so check the files with sha256sum, as `man auditctl-seals` shows."
        )
    if large := [subject.name for subject in subjects if subject.size > _LARGEST_FOR_COSIGN]:
        yield (
            f"cosign refuses to read a file of over {size(_LARGEST_FOR_COSIGN)}, such as {quote(large[0])}. Give it "
            "--digest HEX --digestAlg sha256 in place of that file."
        )
    if openssh_key:
        pem = sealkeys.as_pem(openssh_key.public_key()).strip()
        yield f"cosign does not read a public key in OpenSSH form. Give it this key in PEM form:\n{pem}"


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
