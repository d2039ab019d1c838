"""Shared steps of the commands that ask a question of their own about the files that they name."""

from __future__ import annotations

from auditctl.cli.flags import Output
from auditctl.cli.output import complain
from auditctl.cli.protection import protect
from auditctl.config.options import Options
from auditctl.evidence.pipes import require_one_reader
from auditctl.inspection.across import complete
from auditctl.inspection.examine import Examined
from auditctl.inspection.query import examine_as
from auditctl.inspection.search import Target, locate
from auditctl.inspection.settings import load_settings
from auditctl.kinds.base import Checker, Model
from auditctl.kinds.detector import Detector
from auditctl.model.errors import UsageError
from auditctl.model.report import Report, Result, Verdict


class Query:
    """One run of such a command. Keys in the environment demand no signature here: the command names the kind."""

    def __init__(self, options: Options, output: Output, *paths: str | None) -> None:
        self.context = load_settings(options)._replace(unsigned_is_fine=True)
        self.paths, self.output = paths, output
        require_one_reader([*paths, *self.context.settings_paths])
        protect(output, (*paths, *self.context.settings_paths))

    def read(self, path: str | Target, detector: Detector, checker: Checker[Model]) -> Examined[Model]:
        """Load one file. If it is not sound, the model is None and the result has the findings."""
        target = locate(path, self.context) if isinstance(path, str) else path
        result, model = examine_as(target, detector, checker, self.context)
        return Examined(result, None if result.verdict is Verdict.INVALID else model)

    def report(self, *results: Result) -> Report:
        """Return the report of these results, with the findings about the run as a whole."""
        return complete(results, self.context)


def note_idle_flags(options: Options, detector: Detector) -> None:
    """Say which of the given flags have nothing to act on in a question about this kind.

    They are not refused, because scripts give every command the same flags.
    """
    if not detector.signed and (
        options.public_keys or options.hmac_key_files or options.fingerprints or options.trust or options.signers
    ):
        complain(f"a {detector.name} is not signed, so the keys that were given verified nothing")
    if options.show_text:
        complain("--show-text adds nothing to this command's answer")


def refuse_baseline(options: Options) -> None:
    """Raise UsageError if a baseline was given to a command whose findings rest on more than one input."""
    if options.baseline is not None:
        raise UsageError(
            "--baseline knows a finding by one file's digest, and this answer rests on more than that file"
        )
