"""`catalog list`, `permits`, `diff` and `coverage`."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Annotated, Any

from auditctl.cli.flags import ReportFlags, Text, argument, option
from auditctl.cli.printing import print_report
from auditctl.cli.query import Asker, Read
from auditctl.config.context import Json, Outcome
from auditctl.kinds.catalog.coverage import coverage, load_operations
from auditctl.kinds.catalog.diff import diff
from auditctl.kinds.catalog.exclusions import load_exclusions
from auditctl.kinds.catalog.form import load_catalog
from auditctl.kinds.catalog.gate import gate
from auditctl.kinds.catalog.listing import list_actions
from auditctl.kinds.catalog.model import Catalog
from auditctl.kinds.catalog.permits import parse_request, permits
from auditctl.model.errors import UsageError
from auditctl.model.findings import Findings

CatalogFile = Annotated[str, argument("CATALOG", "An action catalog; - is standard input.")]
ExclusionsFile = Annotated[
    Text, option("--exclusions", "FILE", "The routes that the gate always refuses: a method and a template a line.")
]
_LOADERS: dict[str, Callable[..., Any]] = {
    "catalog": load_catalog,
    "openapi": load_operations,
    "catalog-exclusions": load_exclusions,
}


def _answer(
    flags: ReportFlags, inputs: Sequence[tuple[str | None, str]], question: Callable[..., Json], subject: int = 0
) -> int:
    """`inputs` are paths with their kinds, and the answer is about the catalog at `subject`.

    `question` is given the value of each input, and the findings. If an input is not sound, it is not asked.
    """
    asker = Asker(flags, *(path for path, _ in inputs))
    reads: dict[int, Read[Any]] = {}

    def answer(catalog: Catalog, out: Findings) -> Outcome:
        values = {index: read.value for index, read in reads.items()} | {subject: catalog}
        if None in values.values():
            return Outcome()
        gate(catalog, asker.context, out)
        return Outcome(question(*map(values.get, range(len(inputs))), out))

    for index, (path, kind) in sorted(enumerate(inputs), key=lambda item: item[0] == subject):
        if path is not None:
            result, value = asker.read(path, kind, _LOADERS[kind], answer if index == subject else None)
            reads[index] = Read(replace(result, kind=result.kind or kind), value)
    unsound = [read.result for _, read in sorted(reads.items()) if read.value is None]
    return print_report(asker.report(*(unsound or [reads[subject].result])), flags)


def list_command(
    catalog: CatalogFile,
    flags: ReportFlags,
    category: Annotated[Text, option("--category", "NAME", "Only the actions of this category.")] = None,
    agent_safe: Annotated[bool, option("--agent-safe", None, "Only the actions that an agent may use.")] = False,
    user_only: Annotated[bool, option("--user-only", None, "Only the actions that are for users.")] = False,
) -> int:
    """List the actions, and whom each is for."""
    if agent_safe and user_only:
        raise UsageError("give --agent-safe or --user-only, not both")
    wanted = agent_safe if agent_safe or user_only else None
    return _answer(flags, [(catalog, "catalog")], lambda loaded, out: list_actions(loaded, category, wanted, out))


def permits_command(
    catalog: CatalogFile,
    flags: ReportFlags,
    method: Annotated[Text, argument("[METHOD]", "An HTTP method, or WS.")] = None,
    path: Annotated[Text, argument("[PATH]", "A concrete path, a template, or with WS a message's name.")] = None,
    action: Annotated[Text, option("--action", "NAME", "Ask about an action, in place of METHOD and PATH.")] = None,
    exclusions: ExclusionsFile = None,
) -> int:
    """Say whether an agent may make a request.

    Permitted exits 0 and refused exits 2. The answer says whether the host or only the client would refuse.
    """
    if method is not None and path is not None and action is None:
        asked: Any = parse_request(method, path)
    elif method is None and action is not None:
        asked = action
    else:
        raise UsageError("give either METHOD and PATH, or --action NAME")
    inputs = (catalog, "catalog"), (exclusions, "catalog-exclusions")
    return _answer(flags, inputs, lambda loaded, excluded, out: permits(loaded, asked, excluded, out))


def diff_command(
    old: Annotated[str, argument("OLD", "The catalog before the change.")],
    new: Annotated[str, argument("NEW", "The catalog after it.")],
    flags: ReportFlags,
) -> int:
    """Compare two catalogs, and exit 2 if an agent's reach widens."""
    return _answer(flags, [(old, "catalog"), (new, "catalog")], diff, subject=1)


def coverage_command(
    catalog: CatalogFile,
    openapi: Annotated[str, option("--openapi", "FILE", "The hub's OpenAPI 3 document, as JSON.")],
    flags: ReportFlags,
    exclusions: ExclusionsFile = None,
) -> int:
    """Find writes that nobody decided on, and entries without a route."""
    return _answer(flags, [(catalog, "catalog"), (openapi, "openapi"), (exclusions, "catalog-exclusions")], coverage)
