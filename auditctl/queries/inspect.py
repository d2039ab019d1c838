"""Is this evidence sound? Every question about many files starts here."""

import os
from collections.abc import Sequence

from auditctl.config.context import Context
from auditctl.config.needs import Keep
from auditctl.config.options import Options
from auditctl.inspection.plans import Observer, carry_out, plan
from auditctl.inspection.settings import load_settings
from auditctl.inspection.whole import Inspection
from auditctl.kinds.registry import companion_of
from auditctl.model.errors import UsageError

PATH_VARIABLE = "AUDITCTL_PATH"
# The options that a question about runs takes. Those that belong to other kinds are left out.
OPTIONS_FOR_RUNS = (
    *("public_keys", "seal_keys", "trust", "signers", "run_id", "signatures"),
    *("policy", "max_risk", "checkpoint", "seal", "baseline", "allow", "strict", "storage", "now"),
    *("local", "files_from", "kinds", "exclude", "shard", "jobs", "details", "show_text"),
)
_MOST_DRAWN = 50  # a page of up to this many files draws every record of theirs
_MOST_KEPT = 10_000  # a page of up to this many can be searched by what their calls did


def inspect_paths(paths: Sequence[str], context: Context, observer: Observer, *, for_page: bool = False) -> Inspection:
    """Search and inspect the paths, and hold them to the seal if the options name one.

    With `for_page`, the runs are kept for an HTML page, and a few files are described in full for their time lines.
    """
    if context.options.seal is not None:
        from auditctl.seals.witnessed import carry_out_witnessed, witnessing

        context, seal = witnessing(paths, context)
    work = plan(paths, context, observer)
    if for_page:
        files = sum(not companion_of(target.source) for target in work.targets)
        context = context.needing(keep=Keep.EFFECTS if files <= _MOST_KEPT else Keep.NOTHING)
        context = in_full_for_page(context) if files <= _MOST_DRAWN else context
    if context.options.seal is not None:
        return carry_out_witnessed(paths[0], work, context, seal).inspection
    return carry_out(work, context)


def in_full_for_page(context: Context) -> Context:
    """Return a context under which the facts have all that a page draws. Other formats leave the added ones out."""
    of_details = () if context.options.details else ("effects", "permissions", *["calls"] * (not context.needs.calls))
    added = (*of_details, *["timeline"] * (not context.needs.timeline))
    return context._replace(options=context.options._replace(details=True)).needing(timeline=True, page_facts=added)


def settings_for_runs(options: Options, keep: Keep) -> Context:
    """Return the context of a question about runs, which reads only the kinds that record some."""
    context = load_settings(options._replace(signatures=options.signatures or "last"))
    return context.needing(keep=keep, only_runs=True, looks_for_secrets=False)


def paths_for_runs(paths: Sequence[str], options: Options) -> Sequence[str]:
    """Return the paths that were given, or else those of $AUDITCTL_PATH."""
    if paths or options.files_from or options.local:
        return paths
    listed = [path for path in os.environ.get(PATH_VARIABLE, "").split(os.pathsep) if path]
    if not listed:
        raise UsageError(
            f"give a PATH to search, or --local for your own agents' transcripts, or list folders in ${PATH_VARIABLE}"
        )
    return listed
