"""The commands `explain` and `schema`."""

from pkgutil import resolve_name
from typing import Annotated, Any, Literal

from auditctl.cli.command import Argument
from auditctl.cli.flags import Plain
from auditctl.cli.printing import drawing, print_json
from auditctl.config.flags import Flag, require_choice
from auditctl.config.options import Text
from auditctl.effects.model import RiskName
from auditctl.kinds import registry
from auditctl.model.report import Finding, Level, Verdict
from auditctl.model.rules import Rule
from auditctl.model.views import Fields


def explain_command(
    code: Annotated[Text, Argument("[CODE]", "A finding code, risk/NAME, or a prefix such as journal or risk.")] = None,
    format: Plain = "table",
) -> None:
    """Say what a finding or a risk means, and what to do about it.

    Without CODE, every finding code is listed.
    """
    family, _, name = (code or "").partition("/")
    if family == "risk" or (family in tuple(RiskName) and not name):
        _explain_risks(name if family == "risk" else family, format)
        return
    prefix = "" if code is None else code.rstrip("/") + "/"
    matching = [rule for rule in registry.all_rules() if rule.code.startswith(prefix)]
    if matching:
        _print_all(matching, format)
    else:
        _print_one(registry.require_rule(code or ""), format)


def _explain_risks(name: str, format: str) -> None:
    """Explain one risk, or list them all if there is no name."""
    from auditctl.runs.risk_guide import GUIDES

    if name:
        require_choice("explain risk/", name, tuple(RiskName))
    guides = {f"risk/{risk}": guide for risk, guide in GUIDES.items() if name in ("", risk)}
    if format == "json":
        entries = [{"code": code, **guide._asdict()} for code, guide in guides.items()]
        print_json(entries[0] if name else entries)
        return
    with drawing() as canvas:
        for code, guide in guides.items():
            if name:
                canvas.blocks([Fields(list(zip(("Means", "Severity", "Why", "Recover"), guide, strict=True)), code)])
            else:
                canvas.line((code, "bold"))
                canvas.paragraph(guide.summary, "    ")


def _as_json(rule: Rule) -> dict[str, Any]:
    return {**rule._asdict(), "level": rule.level.value, "waivable": rule.waivable}


def _print_all(matching: list[Rule], format: str) -> None:
    if format == "json":
        print_json([_as_json(rule) for rule in matching])
        return
    with drawing() as canvas:
        for rule in matching:
            canvas.line((rule.code, "bold"), (f"  {rule.level}", ""))
            canvas.paragraph(rule.summary, "    ")


def _print_one(rule: Rule, format: str) -> None:
    if format == "json":
        print_json(_as_json(rule))
        return
    verdict = Finding(rule.code, rule.level, "").verdict()
    if verdict is not Verdict.PASS:
        effect = f"gives the verdict {verdict} (exit {verdict.exit_code})"
    elif rule.level is Level.WARNING:
        effect = "leaves the verdict as it is, but gives attention under --strict"
    else:
        effect = "leaves the verdict as it is"
    rows = [("Means", rule.summary), ("Level", f"{rule.level}: {effect}"), ("Next", rule.advice)]
    if rule.waivable:
        rows.append(("Waive", f"--allow {rule.code}, or a [[waiver]] in a policy"))
    with drawing() as canvas:
        canvas.blocks([Fields(rows, rule.code)])


def schema_command(
    format: Annotated[
        Literal["table", "json"], Flag("--format", "FORMAT", "Either table or json. Both print JSON.")
    ] = "json",
) -> None:
    """Print the JSON Schema of the report, with the facts of each kind."""
    from auditctl.model.schema import report_schema
    from auditctl.runs.rows import ANSWERS

    facts = {name: resolve_name(detector.facts_type) for name, detector in registry.KINDS.items()}
    print_json(report_schema(facts, ANSWERS))
