"""The commands `catalog list`, `permits`, `diff` and `coverage`."""

from dataclasses import replace
from typing import Annotated

from auditctl.cli.flags import ReportOptions, ReportOutput, Text, argument, option
from auditctl.cli.printing import print_report
from auditctl.cli.query import Query, note_idle_flags, refuse_baseline
from auditctl.inspection.search import Target
from auditctl.kinds.base import Difference, Model
from auditctl.kinds.catalog.coverage import coverage
from auditctl.kinds.catalog.detect import CATALOG
from auditctl.kinds.catalog.diff import diff
from auditctl.kinds.catalog.exclusions import Exclusions
from auditctl.kinds.catalog.listing import list_actions
from auditctl.kinds.catalog.permits import Request, parse_request, permits
from auditctl.kinds.catalog.queries import EXCLUSIONS, OLD_CATALOG, OPENAPI, Asked, Question, SideInput
from auditctl.model.errors import UsageError
from auditctl.model.report import UNSOUND, Report, Result

CatalogFile = Annotated[str, argument("CATALOG", "An action catalog. Use - for standard input.")]
ExclusionsFile = Annotated[
    Text,
    option(
        "--exclusions", "FILE", "The routes that the gate always refuses, with a method and a template on each line."
    ),
]


class _CatalogQuery:
    """A question about one catalog, which is asked only if all its other inputs are sound."""

    def __init__(self, query: Query) -> None:
        refuse_baseline(query.context.options)
        note_idle_flags(query.context.options, CATALOG)
        self._query = query
        self._unsound: list[Result] = []

    def load(self, path: str | Target, side_input: SideInput[Model]) -> Model | None:
        """Load an input other than the catalog. If it is not sound, return None and keep its result."""
        result, model = self._query.read(path, side_input.detector, side_input)
        if model is None:
            self._unsound.append(replace(result, kind=result.kind or side_input.detector.name))
        return model

    def load_exclusions(self, path: str | None) -> Exclusions:
        """Load the exclusion list, if one was given."""
        return None if path is None else self.load(path, EXCLUSIONS)

    def ask(self, path: str | Target, question: Question) -> Report:
        """Return the answer about the catalog, or else the results of the inputs that are not sound."""
        result, answered = self._query.read(path, CATALOG, Asked(question))
        result = replace(result, kind=result.kind or CATALOG.name)
        if answered is None:
            self._unsound.append(result)
        self._unsound.sort(key=lambda unsound: self._query.paths.index(unsound.path))
        return self._query.report(*(self._unsound or [result]))

    def answer(self, path: str, question: Question) -> int:
        """Print what `ask` returns."""
        return print_report(self.ask(path, question), self._query.output)


def list_command(
    catalog: CatalogFile,
    options: ReportOptions,
    output: ReportOutput,
    category: Annotated[Text, option("--category", "NAME", "List only the actions of this category.")] = None,
    agent_safe: Annotated[bool, option("--agent-safe", None, "List only the actions that an agent may use.")] = False,
    user_only: Annotated[bool, option("--user-only", None, "List only the actions that are for users.")] = False,
) -> int:
    """List the actions, and say who may use each one."""
    if agent_safe and user_only:
        raise UsageError("give --agent-safe or --user-only, not both")
    wanted = agent_safe if agent_safe or user_only else None
    query = _CatalogQuery(Query(options, output, catalog))
    return query.answer(catalog, lambda loaded, out: list_actions(loaded, category, wanted, out))


def permits_command(
    catalog: CatalogFile,
    options: ReportOptions,
    output: ReportOutput,
    method: Annotated[Text, argument("[METHOD]", "An HTTP method, or WS for a WebSocket message.")] = None,
    path: Annotated[Text, argument("[PATH]", "A concrete path or a template. After WS, the name of a message.")] = None,
    action: Annotated[Text, option("--action", "NAME", "Ask about this action, in place of METHOD and PATH.")] = None,
    exclusions: ExclusionsFile = None,
) -> int:
    """Say whether an agent may make a request.

    The exit code is 0 if it is permitted and 2 if it is refused. The answer says whether the host would refuse it, or
    only the client.
    """
    asked: Request | str
    if method is not None and path is not None and action is None:
        asked = parse_request(method, path)
    elif method is None and action is not None:
        asked = action
    else:
        raise UsageError("give either METHOD and PATH, or --action NAME")
    query = _CatalogQuery(Query(options, output, catalog, exclusions))
    excluded = query.load_exclusions(exclusions)
    return query.answer(catalog, lambda loaded, out: permits(loaded, asked, excluded, out))


def diff_command(
    old: Annotated[str, argument("OLD", "The catalog before the change.")],
    new: Annotated[str, argument("NEW", "The catalog after the change.")],
    options: ReportOptions,
    output: ReportOutput,
) -> int:
    """Compare two catalogs, and exit 2 if an agent can reach more than before."""
    return print_report(compare(Query(options, output, old, new), old, new)[0], output)


def compare(opened: Query, old: str | Target, new: str | Target) -> tuple[Report, list[Difference] | None]:
    """Return the report of `catalog diff`, and its answer as a list of differences if both catalogs are sound."""
    query = _CatalogQuery(opened)
    before = query.load(old, OLD_CATALOG)
    report = query.ask(new, lambda after, out: None if before is None else diff(before, after, out))
    if report.verdict in UNSOUND:
        return report, None
    return report, [
        Difference(what, names, []) if what in ("removed", "narrowed") else Difference(what, [], names)
        for what, names in report.results[0].facts.items()
        if names
    ]


def coverage_command(
    catalog: CatalogFile,
    openapi: Annotated[str, option("--openapi", "FILE", "The OpenAPI 3 document of the hub, as JSON.")],
    options: ReportOptions,
    output: ReportOutput,
    exclusions: ExclusionsFile = None,
) -> int:
    """Find routes that write but are not in the catalog, and entries that have no route."""
    query = _CatalogQuery(Query(options, output, catalog, openapi, exclusions))
    operations = query.load(openapi, OPENAPI)
    excluded = query.load_exclusions(exclusions)
    return query.answer(
        catalog, lambda loaded, out: None if operations is None else coverage(loaded, operations, excluded, out)
    )
