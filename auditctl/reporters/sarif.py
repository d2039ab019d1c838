"""The format `sarif`, version 2.1.0."""

from __future__ import annotations

import re
from typing import Any
from urllib.parse import quote

from auditctl import __version__
from auditctl.model.report import Finding, Level, Result, Verdict
from auditctl.model.rules import Rule
from auditctl.model.views import Page
from auditctl.reporters.common import place
from auditctl.reporters.inert import inert
from auditctl.reporters.jsonout import dump

_LEVELS = {Level.WARNING: "warning", Level.NOTE: "note"}


def render(page: Page) -> str:
    """Return the report as a SARIF log with one run."""
    report = page.report
    indices = {code: index for index, code in enumerate(page.rules)}
    run = {
        "tool": {
            "driver": {"name": "auditctl", "version": __version__, "rules": list(map(_rule, page.rules.values()))}
        },
        "invocations": [{"executionSuccessful": True, "exitCode": report.exit_code}],
        "artifacts": list({result.path: _artifact(result) for result in report.results}.values()),
        "results": [_result(result, finding, indices) for result in report.results for finding in result.findings],
        "properties": {"verdict": report.verdict.value, "skipped": report.skipped},
    }
    return dump({"version": "2.1.0", "$schema": "https://json.schemastore.org/sarif-2.1.0.json", "runs": [run]})


def _rule(rule: Rule) -> dict[str, Any]:
    return {
        "id": rule.code,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": rule.summary},
        "help": {"text": rule.advice},
        "defaultConfiguration": {"level": _LEVELS.get(rule.level, "error")},
    }


def _uri(path: str) -> dict[str, str]:
    try:
        data = path.encode("utf-8", "surrogateescape")
    except UnicodeEncodeError:  # a stored report can hold surrogates that no file name gives
        data = path.encode("utf-8", "backslashreplace")
    return {"uri": "file://" + quote(data) if path.startswith("/") else quote(data)}


def _level(finding: Finding, strict: bool) -> str:
    if finding.verdict(strict) is not Verdict.PASS:
        return "error"
    return "note" if finding.waived else _LEVELS[finding.level]


def _artifact(result: Result) -> dict[str, Any]:
    properties = {"kind": result.kind, "verdict": result.verdict.value, "authenticity": result.authenticity.value}
    return {"location": _uri(result.path), "properties": properties | {"omitted": result.omitted}}


def _result(result: Result, finding: Finding, indices: dict[str, int]) -> dict[str, Any]:
    where = finding.location
    # Code scanning shows nothing without a region. A member's line is not a line of the file that holds it.
    line = where.line if where.line and not where.member else 1
    location: dict[str, Any] = {
        "physicalLocation": {"artifactLocation": _uri(result.path), "region": {"startLine": line}}
    }
    if where.pointer is not None or where.member:
        name = "#".join(part for part in (where.member, where.pointer) if part is not None)
        location["logicalLocations"] = [{"fullyQualifiedName": name, "kind": "element"}]
    text = f"{finding.message}{f' ({place(where)})' if place(where) else ''}. {finding.advice}"
    entry = {
        "ruleId": finding.code,
        "ruleIndex": indices[finding.code],
        "level": _level(finding, result.strict),
        "message": {"text": re.sub(r"[\[\]]", r"\\\g<0>", inert(text))},  # a viewer makes a link of [text](target)
        "locations": [location],
        "properties": {"level": finding.level.value},
    }
    return entry | {"suppressions": [{"kind": "external"}]} if finding.waived else entry
