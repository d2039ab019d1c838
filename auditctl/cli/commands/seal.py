"""The command `seal`."""

import getpass
import os
import re
import sys
from typing import TYPE_CHECKING, Annotated

from auditctl.cli.flags import BACKEND, DETAILS, JOURNALS, OUTPUT, REPORT, SEAL, SEARCH, Output, Text, argument, option
from auditctl.cli.output import complain, descriptor_of, require_new, write
from auditctl.cli.printing import print_report
from auditctl.cli.progress import progress_bar
from auditctl.cli.protection import protect
from auditctl.cli.searching import checked_plan
from auditctl.config.context import Context
from auditctl.config.options import Options
from auditctl.evidence.pipes import require_one_reader
from auditctl.inspection.settings import load_settings
from auditctl.model import rules, sealrules
from auditctl.model.errors import UsageError
from auditctl.model.report import Verdict
from auditctl.model.views import Layout
from auditctl.text.masking import mask
from auditctl.text.wording import count
from auditctl.validators import times

if TYPE_CHECKING:
    from auditctl.seals.holding import Seal
    from auditctl.seals.run import Witnessed

PASSPHRASE_VARIABLE = "AUDITCTL_PASSPHRASE"
_FORMATS = {name: flag for name, flag in OUTPUT.items() if name != "path"}


def seal_command(
    path: Annotated[str, argument("PATH", "The file or directory to seal.")],
    destination: Annotated[str, option("--output", "SEAL", "Write the seal to this file, which must not exist yet.")],
    options: Annotated[Options, DETAILS | BACKEND | SEAL | REPORT | SEARCH | JOURNALS],
    output: Annotated[Output, _FORMATS],
    signing_key: Annotated[
        Text,
        option(
            "--signing-key",
            "FILE",
            "Sign with this Ed25519 or P-256 private key, in PEM or OpenSSH form. "
            "A passphrase comes from $AUDITCTL_PASSPHRASE or a prompt.",
        ),
    ] = None,
    statement: Annotated[
        bool, option("--statement", None, "Write the bare statement instead, for cosign to sign.")
    ] = False,
) -> int:
    """Make a signed, dated record of the files and their verdicts.

    The report is printed, and the seal is written whatever the verdict. With --seal OLD, nothing is written unless
    that seal verifies and each of its files is unchanged or has grown.
    """
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

    from auditctl.config.trust import sealkeys
    from auditctl.seals.envelope import signed_bundle
    from auditctl.seals.run import carry_out_witnessed, witnessing

    if statement == (signing_key is not None):
        raise UsageError("give either --signing-key FILE or --statement")
    if descriptor_of(destination) == 1:
        raise UsageError("the report goes to standard output, so --output needs a file for the seal")
    require_new(destination)
    context, previous = witnessing([path], load_settings(options))
    require_one_reader([signing_key, *context.settings_paths])
    key = None if signing_key is None else sealkeys.read_private_key(signing_key, _passphrase)
    if isinstance(key, Ed25519PrivateKey):
        context = context._replace(trust=context.trust._replace(sealing_key=key.public_key().public_bytes_raw()))
    work = checked_plan([path], context, output)
    protect(output._replace(path=destination), [signing_key, *context.settings_paths], work.targets)
    with progress_bar() as progress:
        made = carry_out_witnessed(path, work, context._replace(compact=True), previous, progress, [signing_key])
    for result in made.report.results:
        if result.has(sealrules.OWN_KEY.code):
            raise UsageError(f"the signing key also signed {result.path}, and a runtime cannot witness itself")
    if objection := _objection(made):
        complain(f"no seal was written, because {objection}")
        # A job that was to make a seal must not look as if it had.
        return print_report(made.report, output, Layout(expanded=options.details)) or Verdict.UNREADABLE.exit_code
    payload = _payload(made, previous, context)
    write(payload if key is None else signed_bundle(payload, key), destination, replace=False)
    code = print_report(made.report, output, Layout(expanded=options.details))
    complain(f"{destination} {'lists' if statement else 'seals'} {count(len(made.subjects), 'file')}")
    return code


def _passphrase() -> bytes:
    if PASSPHRASE_VARIABLE in os.environ:
        return os.fsencode(os.environ[PASSPHRASE_VARIABLE])
    if sys.stdin is None or not sys.stdin.isatty():
        raise UsageError(f"the signing key has a passphrase; give it in ${PASSPHRASE_VARIABLE}")
    try:
        return getpass.getpass("Passphrase of the signing key: ").encode()
    except EOFError:
        raise UsageError("no passphrase was given") from None


def _objection(made: "Witnessed") -> str | None:
    """Say why no seal may be written, if there is a reason."""
    results, held = made.report.results, made.report.seal
    if made.unread or any(result.has(rules.ACCESS.code, rules.MISSING.code, rules.INTERNAL.code) for result in results):
        return "a file is missing or cannot be read"
    if not made.subjects:
        return "there is no file to seal"
    if any(
        mask(subject.name) != subject.name or re.search("[\ud800-\udfff]", subject.name) for subject in made.subjects
    ):
        return "a file's name holds a secret or is not Unicode, and a seal shows every name"
    if held and not held.verified:
        return "no trusted key vouches for the earlier seal"
    if held and held.unchanged + held.grown < held.subjects:
        return "a file of the earlier seal is changed or missing"
    return None


def _payload(made: "Witnessed", previous: "Seal | None", context: Context) -> bytes:
    from auditctl.seals.run import own_verdict
    from auditctl.seals.statement import Statement, write_statement

    sealed_at = times.iso(int(context.now_ms) * times.MILLISECOND)
    verdict = own_verdict(made.report.results)
    earlier = previous.payload_sha256 if previous else None
    return write_statement(Statement(made.subjects, sealed_at, verdict, context.policy.sha256, earlier))
