"""Is this evidence sound? Every question about many files starts here."""

import os
from collections.abc import Sequence

from auditctl.config.context import Context
from auditctl.config.needs import Keep
from auditctl.config.options import Options
from auditctl.inspection.run import Observer, carry_out, plan
from auditctl.inspection.settings import load_settings
from auditctl.inspection.whole_run import Inspection
from auditctl.kinds.registry import companion_of
from auditctl.model.errors import UsageError

PATH_VARIABLE = "AUDITCTL_PATH"
# The options that a question about runs takes. Those that belong to other kinds are left out.
OPTIONS_FOR_RUNS = (
    *("public_keys", "seal_keys", "trust", "signers", "run_id", "signatures"),
    *("policy", "max_risk", "checkpoint", "seal", "baseline", "allow", "strict", "storage", "now"),
    *("local", "files_from", "kinds", "exclude", "shard", "jobs", "details", "show_text"),
)
_MOST_DRAWN = 50  # an HTML report of up to this many files draws their timelines without being asked


def inspect_paths(paths: Sequence[str], context: Context, observer: Observer, *, for_page: bool = False) -> Inspection:
    """Search and inspect the paths, and hold them to the seal if the options name one.

    With `for_page`, a few files are described in full, because an HTML page draws their timelines.
    """
    if context.options.seal is not None:
        from auditctl.seals.run import carry_out_witnessed, witnessing

        context, seal = witnessing(paths, context)
        return carry_out_witnessed(paths[0], plan(paths, context, observer), context, seal).inspection
    work = plan(paths, context, observer)
    if for_page and sum(not companion_of(target.source) for target in work.targets) <= _MOST_DRAWN:
        context = context._replace(options=context.options._replace(details=True)).needing(timeline=True)
    return carry_out(work, context)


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
