"""The commands `catalog list`, `permits`, `diff` and `coverage`."""

from typing import Annotated

from auditctl.cli.command import Argument, Uses
from auditctl.cli.flags import (
    Output,
    ReportOutput,
)
from auditctl.cli.printing import print_report
from auditctl.cli.watching import watching
from auditctl.config.flags import Flag
from auditctl.config.options import Options, Text
from auditctl.inspection.single import Session
from auditctl.kinds.catalog.permits import Request, parse_request
from auditctl.model.errors import UsageError
from auditctl.workflows.catalog import CatalogQuestion

CatalogOptions = Annotated[Options, Uses(("policy", "allow", "strict", "now"))]
CatalogFile = Annotated[str, Argument("CATALOG", "An action catalog. Use - for standard input.")]
ExclusionsFile = Annotated[
    Text,
    Flag("--exclusions", "FILE", "The routes that the gate always refuses, with a method and a template on each line."),
]


def list_command(
    catalog: CatalogFile,
    options: CatalogOptions,
    output: ReportOutput,
    category: Annotated[Text, Flag("--category", "NAME", "List only the actions of this category.")] = None,
    agent_safe: Annotated[bool, Flag("--agent-safe", None, "List only the actions that an agent may use.")] = False,
    user_only: Annotated[bool, Flag("--user-only", None, "List only the actions that are for users.")] = False,
) -> int:
    """List the actions, and say who may use each one."""
    if agent_safe and user_only:
        raise UsageError("give --agent-safe or --user-only, not both")
    wanted = agent_safe if agent_safe or user_only else None
    return print_report(_question(options, output, catalog).actions(catalog, category, wanted), output)


def permits_command(
    catalog: CatalogFile,
    options: CatalogOptions,
    output: ReportOutput,
    method: Annotated[Text, Argument("[METHOD]", "An HTTP method, or WS for a WebSocket message.")] = None,
    path: Annotated[Text, Argument("[PATH]", "A concrete path or a template. After WS, the name of a message.")] = None,
    action: Annotated[Text, Flag("--action", "NAME", "Ask about this action, in place of METHOD and PATH.")] = None,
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
    question = _question(options, output, catalog, exclusions)
    return print_report(question.permits(catalog, asked, exclusions), output)


def diff_command(
    old: Annotated[str, Argument("OLD", "The catalog before the change.")],
    new: Annotated[str, Argument("NEW", "The catalog after the change.")],
    options: CatalogOptions,
    output: ReportOutput,
) -> int:
    """Compare two catalogs, and exit 2 if an agent can reach more than before."""
    return print_report(_question(options, output, old, new).diff(old, new), output)


def coverage_command(
    catalog: CatalogFile,
    openapi: Annotated[str, Flag("--openapi", "FILE", "The OpenAPI 3 document of the hub, as JSON.")],
    options: CatalogOptions,
    output: ReportOutput,
    exclusions: ExclusionsFile = None,
) -> int:
    """Find routes that write but are not in the catalog, and entries that have no route."""
    question = _question(options, output, catalog, openapi, exclusions)
    return print_report(question.coverage(catalog, openapi, exclusions), output)


def _question(options: Options, output: Output, *paths: str | None) -> CatalogQuestion:
    with watching(output) as observer:
        return CatalogQuestion(Session(options, observer, *paths))
