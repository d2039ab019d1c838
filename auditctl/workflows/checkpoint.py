"""Takes a checkpoint of journals."""

from collections.abc import Sequence
from contextlib import suppress

from auditctl.config.context import SettingsFile
from auditctl.config.options import Options
from auditctl.evidence import limits
from auditctl.evidence.settings import read_setting
from auditctl.inspection.plans import Observer
from auditctl.inspection.settings import load_settings
from auditctl.inspection.whole import Inspection, nothing
from auditctl.kinds.journal import checkpoint
from auditctl.kinds.journal.results import facts_of
from auditctl.model.errors import UsageError
from auditctl.model.report import Verdict
from auditctl.queries.inspect import inspect_paths
from auditctl.text.wording import count, listing
from auditctl.validators.digests import sha256_hex
from auditctl.validators.pointers import Json


def inspect_journals(paths: Sequence[str], options: Options, observer: Observer) -> Inspection:
    """Inspect what a checkpoint is to record. Without any journal, that does not pass."""
    inspection = inspect_paths(paths, load_settings(options), observer)
    if inspection.verdict is Verdict.UNREADABLE or any(map(facts_of, inspection.results)):
        return inspection
    none = nothing((*options.files_from, *paths)[0], "there is no journal to record", inspection.context)
    return inspection._replace(results=[*inspection.results, none])


def new_checkpoint(inspection: Inspection, replaced: str | None) -> tuple[Json, list[str]]:
    """Return the checkpoint of a sound inspection, and what its maker must be told about it."""
    held_to = inspection.context.checkpoint
    entries, missing = checkpoint.next_entries(inspection.results, held_to)
    notes = []
    if missing:
        names = listing((entry.identity.file_name for entry in missing), 3)
        gone = f"{count(len(missing), 'journal is', 'journals are')} gone since the old checkpoint ({names})"
        if missing[0] in entries:
            notes.append(f"{gone}. The new one still demands each; to give them up, pass --allow journal/missing")
        else:
            notes.append(f"{gone}. That was waived, so the new one no longer lists any of them")
    if replaced is not None:
        with suppress(UsageError):  # it is not a checkpoint
            data = read_setting(replaced, "the checkpoint", limits.FILE_BYTES)
            old = SettingsFile(replaced, sha256_hex(data), data)
            if lost := checkpoint.lost_entries(old, [*entries, *missing], held_to):
                lead = f"{replaced} was replaced, and {count(lost, 'entry', 'entries')} of it lost"
                notes.append(f"{lead}. To roll a checkpoint forward, give it as --checkpoint too")
    return checkpoint.document(entries), notes
