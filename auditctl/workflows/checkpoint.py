"""Takes a checkpoint of journals."""

from collections.abc import Sequence
from contextlib import suppress

from auditctl.config.context import SettingsFile
from auditctl.config.options import Options
from auditctl.evidence import limits
from auditctl.evidence.settings import read_setting
from auditctl.inspection.run import Observer
from auditctl.inspection.settings import load_settings
from auditctl.inspection.whole_run import Inspection, nothing
from auditctl.kinds.journal import checkpoint
from auditctl.kinds.journal.results import facts_of
from auditctl.model.errors import UsageError
from auditctl.model.report import Verdict
from auditctl.queries.inspect import inspect_paths
from auditctl.validators.digests import sha256_hex
from auditctl.validators.pointers import Json


def inspect_journals(paths: Sequence[str], options: Options, observer: Observer) -> Inspection:
    """Inspect what a checkpoint is to record. Without any journal, that does not pass."""
    inspection = inspect_paths(paths, load_settings(options), observer)
    if inspection.verdict is Verdict.UNREADABLE or any(map(facts_of, inspection.results)):
        return inspection
    none = nothing((*options.files_from, *paths)[0], "there is no journal to record", inspection.context)
    return inspection._replace(results=[*inspection.results, none])


def new_checkpoint(inspection: Inspection, replaced: str | None) -> tuple[Json, int]:
    """Return the checkpoint of a sound inspection, and how many entries of the file that it replaces would be lost."""
    held_to = inspection.context.checkpoint
    entries = checkpoint.next_entries(inspection.results, held_to)
    lost = 0
    if replaced is not None:
        with suppress(UsageError):  # it is not a checkpoint
            data = read_setting(replaced, "the checkpoint", limits.FILE_BYTES)
            lost = checkpoint.lost_entries(SettingsFile(replaced, sha256_hex(data), data), entries, held_to)
    return checkpoint.document(entries), lost
