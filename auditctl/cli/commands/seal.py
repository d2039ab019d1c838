"""The command `seal`."""

import getpass
import os
import sys
from typing import Annotated

from auditctl.cli.command import Argument, Uses
from auditctl.cli.flags import (
    JOURNALS,
    REPORT,
    SEAL,
    Output,
)
from auditctl.cli.output import complain, descriptor_of, require_new, write
from auditctl.cli.printing import print_report
from auditctl.cli.watching import watching
from auditctl.config.flags import Flag
from auditctl.config.options import Options, Text
from auditctl.model.errors import UsageError
from auditctl.model.report import Verdict
from auditctl.text.wording import count
from auditctl.views.layout import Layout

PASSPHRASE_VARIABLE = "AUDITCTL_PASSPHRASE"
_SELECTION = ("kinds", "transcripts", "exclude", "jobs", "backend")


def seal_command(
    path: Annotated[str, Argument("PATH", "The file or directory to seal.")],
    destination: Annotated[str, Flag("--output", "SEAL", "Write the seal to this file, which must not exist yet.")],
    options: Annotated[Options, Uses((*REPORT, *JOURNALS, *SEAL, *_SELECTION, "max_risk", "details"))],
    output: Annotated[Output, Uses(("format", "reports"))],
    signing_key: Annotated[
        Text,
        Flag(
            "--signing-key",
            "FILE",
            "Sign with this Ed25519 or P-256 private key, in PEM or OpenSSH form. "
            "A passphrase comes from $AUDITCTL_PASSPHRASE or a prompt.",
        ),
    ] = None,
    statement: Annotated[
        bool, Flag("--statement", None, "Write the bare statement instead, for cosign to sign.")
    ] = False,
) -> int:
    """Make a signed, dated record of the files and their verdicts.

    The report is printed, and the seal is written whatever the verdict. With --seal OLD, nothing is written unless
    that seal verifies and each of its files is unchanged or has grown.
    """
    from auditctl.seals.making import make_seal

    if statement == (signing_key is not None):
        raise UsageError("give either --signing-key FILE or --statement")
    if descriptor_of(destination) == 1:
        raise UsageError("the report goes to standard output, so --output needs a file for the seal")
    require_new(destination)
    with watching(output, output._replace(path=destination)) as observer:
        made = make_seal(path, signing_key, _passphrase, options, observer)
    if made.objection:
        complain(f"no seal was written, because {made.objection}")
        # A job that was to make a seal must not look as if it had.
        return print_report(made.inspection, output, Layout(expanded=options.details)) or Verdict.UNREADABLE.exit_code
    write(made.data, destination, replace=False)
    code = print_report(made.inspection, output, Layout(expanded=options.details))
    complain(f"{destination} {'lists' if statement else 'seals'} {count(made.files, 'file')}")
    for note in made.notes:
        complain(*note.split("\n", 1))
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
