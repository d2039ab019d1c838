"""Shows one run of a journal, or its whole family: `journal calls`, `timeline` and `tree`.

Choosing a run hides no fault and invents none. The checks that span files see the whole directory, and whatever might
change the answer is reported beside the chosen run.
"""

from collections.abc import Collection
from typing import NamedTuple

from auditctl.config.context import Context
from auditctl.evidence.names import split_name
from auditctl.inspection.plans import Gathered, Observer, Plan, carry_out, gather, plan
from auditctl.inspection.search import Target
from auditctl.inspection.single import examine_as
from auditctl.inspection.whole import Inspection, complete, nothing
from auditctl.kinds.journal import family, rules
from auditctl.kinds.journal.as_run import RUNTIME, outline_of
from auditctl.kinds.journal.detect import JOURNAL, name_identity
from auditctl.model.amendments import Amendments
from auditctl.model.errors import UsageError
from auditctl.model.report import UNSOUND, Result, Verdict
from auditctl.queries.select_run import Choice, select_run
from auditctl.runs.families import Families
from auditctl.runs.model import Recorded, Run


class _Survey(NamedTuple):
    """The journals of a directory, and which of them are reported."""

    gathered: Gathered
    chosen: list[Result]
    beside: list[Result]


def show_run(path: str, choice: Choice, context: Context, observer: Observer) -> Inspection:
    """Inspect one journal, or the one that is chosen in a directory."""
    work = plan([path], context, observer)
    if not work.directories and choice == Choice():
        return carry_out(work, context._replace(options=context.options._replace(kinds=[JOURNAL.name])))
    survey = _survey(work, choice, context)
    shown = _inspect_again(work, survey.chosen, context) or [nothing(path, choice.none_fits, context)]
    return _conclude(shown, work, survey, context)


def show_family(path: str, choice: Choice, context: Context, observer: Observer) -> tuple[Inspection, list[str]]:
    """Inspect a run and all its relatives. Their results come first, and the list has the name of each one's file."""
    context = context.needing(calls=True)._replace(searched=True, memo={})
    work = plan([path], context, observer)
    survey, start = None, next(iter(work.targets), None)
    if work.directories or choice != Choice():
        survey = _survey(work, choice, context, as_family=True)
        if not survey.chosen:
            return _conclude([nothing(path, choice.none_fits, context)], work, survey, context), []
        start = next((target for target in work.targets if target.source.path == survey.chosen[0].path), None)
    if start is None:
        raise UsageError("journal tree does not follow links inside an archive; unpack it first")
    first = examine_as(start, JOURNAL, JOURNAL.kind, context).result
    members = family.follow(
        start.source, first, lambda source: examine_as(Target(source), JOURNAL, JOURNAL.kind, _any_run(context)).result
    )
    amendments = Amendments(context.collector)
    family.check_family(members, amendments)
    if survey is None:
        return complete(list(members.values()), context, amendments=amendments), list(members)
    return _conclude(list(members.values()), work, survey, context, amendments), list(members)


def _any_run(context: Context) -> Context:
    """--run-id names one run, which no other journal can have."""
    return context._replace(trust=context.trust._replace(run_id=None))


def _survey(work: Plan, choice: Choice, context: Context, as_family: bool = False) -> _Survey:
    """Find out which runs there are, without the long lists that only the chosen one needs, and choose one."""
    options = context.options._replace(details=False, signatures="last")
    gathered = gather(work, _any_run(context)._replace(options=options).needing(timeline=False, calls=False))
    journals = list(filter(_may_be_a_journal, gathered.results))
    recorded = [Recorded(run, result) for result in journals for run in _runs_of(result, choice)]
    key = select_run(recorded, choice, as_family=as_family and choice == Choice())
    chosen = [result for run, result in recorded if run.key == key]
    if choice.prefix:
        beside = []
    elif choice.last:  # a journal whose time is unknown or unproven might be later
        dated = {result.path for run, result in recorded if run.started and result.verdict not in UNSOUND}
        beside = [result for result in journals if result.path not in dated]
    else:
        beside = journals
    if key and context.policy.sections:  # the policy holds for what a run delegated too
        below = Families(one.run for one in recorded).with_descendants(key)
        beside += [result for run, result in recorded if run.key in below and result.verdict is not Verdict.PASS]
    return _Survey(gathered, chosen, [*chosen, *beside, *(one for one in journals if one.has(rules.ROLLBACK.code))])


def _may_be_a_journal(result: Result) -> bool:
    if result.kind is not None:
        return result.kind == JOURNAL.name
    return result.verdict is Verdict.UNREADABLE and not split_name(result.path).bare.endswith(".json")


def _runs_of(result: Result, choice: Choice) -> list[Run]:
    """Return the run by which a journal is picked. One that cannot be read, or was swapped, has one in its name."""
    outline, named = outline_of(result), name_identity(result.path.rpartition("/")[2])
    runs = [outline.run] if outline else []
    key = named and (named.run_id or named.agent_id)
    if key and (not runs or (choice.prefix and key != runs[0].key)):
        runs.append(Run(RUNTIME, key, key, status=None))
    return runs


def _inspect_again(work: Plan, results: Collection[Result], context: Context) -> list[Result]:
    paths = {result.path for result in results}
    holders = {path.partition("!/")[0] for path in paths}  # an archive is inspected whole
    targets = [target for target in work.targets if target.source.path in paths or target.source.path in holders]
    again = gather(work._replace(targets=targets), context).results if targets else []
    return [result for result in again if result.path in paths]


def _conclude(
    shown: list[Result], work: Plan, survey: _Survey, context: Context, amendments: Amendments | None = None
) -> Inspection:
    """Check the shown results together with all the others, and then leave out the others that do not matter."""
    paths = {result.path for result in shown}
    shown = shown + _inspect_again(work, [one for one in survey.beside if one.path not in paths], _any_run(context))
    paths = {result.path for result in shown}
    others = [result for result in survey.gathered.results if result.path not in paths and result.kind == JOURNAL.name]
    whole = complete([*shown, *others], context, survey.gathered.coverage, amendments=amendments)
    return whole.narrowed_to([*whole.results[: len(shown)], *whole.results[len(shown) + len(others) :]])
