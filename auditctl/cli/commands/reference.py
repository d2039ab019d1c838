"""`explain` and `schema`."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from auditctl.cli.flags import Plain, PlainFormat, complete_code, option
from auditctl.cli.printing import print_drawing, print_json
from auditctl.kinds import registry
from auditctl.model.report import Finding, Level
from auditctl.model.rules import Rule
from auditctl.model.views import Fields

if TYPE_CHECKING:
    from auditctl.reporters.canvas import Canvas


def explain_command(
    code: Annotated[
        str | None,
        typer.Argument(
            metavar="[CODE]",
            help="A finding code, or a prefix such as journal.",
            autocompletion=complete_code,
            show_default=False,
        ),
    ] = None,
    format: Plain = PlainFormat.TABLE,
) -> None:
    """Say what a finding means, and what to do about it.

    Without CODE, list every code.
    """
    several = [rule for rule in registry.all_rules() if code is None or rule.code.startswith(code.rstrip("/") + "/")]
    rules = several or [registry.require_rule(code or "")]
    if format is PlainFormat.JSON:
        print_json(list(map(_as_json, rules)) if several else _as_json(rules[0]))
    else:
        print_drawing(lambda canvas: _draw_all(canvas, rules) if several else _draw_one(canvas, rules[0]))


def _as_json(rule: Rule) -> dict[str, Any]:
    return {**rule._asdict(), "level": rule.level.value, "waivable": rule.waivable}


def _draw_all(canvas: "Canvas", rules: list[Rule]) -> None:
    for rule in rules:
        canvas.line((rule.code, "bold"), (f"  {rule.level}", ""))
        canvas.paragraph(rule.summary, "    ")


def _draw_one(canvas: "Canvas", rule: Rule) -> None:
    verdict = Finding(rule.code, rule.level, "").verdict()
    effect = (
        f"gives the verdict {verdict} (exit {verdict.exit_code})"
        if verdict.exit_code
        else "leaves the verdict as it is"
    )
    effect += ", but gives attention under --strict" if rule.level is Level.WARNING else ""
    waiver = f"--allow {rule.code}, or a [[waiver]] in a policy" if rule.waivable else None
    rows = [("Means", rule.summary), ("Level", f"{rule.level}: {effect}"), ("Next", rule.advice), ("Waive", waiver)]
    canvas.blocks([Fields(rows, rule.code)])


def schema_command(
    format: Annotated[PlainFormat, option("--format", "FORMAT", "table or json; both print JSON.")] = PlainFormat.JSON,
) -> None:
    """Print the JSON Schema of the report."""
    from auditctl.model.schema import report_schema

    print_json(report_schema(registry.KINDS))
