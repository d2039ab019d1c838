"""The format `sarif`, version 2.1.0."""

import re
from collections import Counter
from typing import Any
from urllib.parse import quote

from auditctl.model.report import Finding, Level, Result, Verdict
from auditctl.model.rules import Rule
from auditctl.reporters.common import place
from auditctl.reporters.coverage import coverage_lines
from auditctl.reporters.inert import inert
from auditctl.reporters.jsonout import dump
from auditctl.text.wording import count
from auditctl.validators.digests import sha256_hex
from auditctl.version import __version__
from auditctl.views.page import Page

_LEVELS = {Level.WARNING: "warning", Level.NOTE: "note"}


_MOST_RESULTS = 5000  # code scanning keeps no more of one run


def render(page: Page) -> str:
    """Return the report as a SARIF log with one run.

    Code scanning ignores suppressions and would show a waived finding as an open alert, so those are left out.
    """
    report = page.report
    indices = {code: index for index, code in enumerate(page.rules)}
    found = [(result, finding) for result in report.results for finding in result.findings if not finding.waived]
    found.sort(key=lambda pair: pair[1].level.rank)
    seen: Counter[str] = Counter()
    worst = sorted(report.results, key=lambda result: result.verdict.rank)[:_MOST_RESULTS]
    notes = [f"{label}: {text}" for label, text in coverage_lines(report)]
    if left_out := max(len(found) - _MOST_RESULTS, 0):
        notes.append(f"The {count(left_out, 'least serious finding')} had to be left out.")
    invocation = {
        "executionSuccessful": True,
        "exitCode": report.exit_code,
        "toolExecutionNotifications": [{"level": "note", "message": _message(text)} for text in notes],
    }
    run = {
        "tool": {
            "driver": {"name": "auditctl", "version": __version__, "rules": list(map(_rule, page.rules.values()))}
        },
        "invocations": [invocation],
        "artifacts": list({_uri(result.path)["uri"]: _artifact(result) for result in worst}.values()),
        "results": [
            _result(result, finding, indices) | {"partialFingerprints": _fingerprints(result, finding, seen)}
            for result, finding in found[:_MOST_RESULTS]
        ],
        "properties": {
            "verdict": report.verdict.value,
            "skipped": report.skipped,
            "left_out": left_out,
            "causes": [cause.to_json() for cause in report.causes[:_MOST_RESULTS]],
            **report.answers,
        },
    }
    return dump({"version": "2.1.0", "$schema": "https://json.schemastore.org/sarif-2.1.0.json", "runs": [run]})


def _fingerprints(result: Result, finding: Finding, seen: Counter[str]) -> dict[str, str]:
    """Identify an alert from run to run. The message is left out, because its wording may change."""
    where = finding.location
    parts = _uri(result.path)["uri"], finding.code, finding.subject, where.member, where.line, where.pointer
    digest = sha256_hex(ascii(parts).encode())[:32]
    seen[digest] += 1
    return {"primaryLocationLineHash": f"{digest}:{seen[digest]}"}


def _message(text: str) -> dict[str, str]:
    # A viewer makes a link of [text](target), and takes {0} for a placeholder.
    return {"text": re.sub(r"[\[\]]", r"\\\g<0>", inert(text)).replace("{", "{{").replace("}", "}}")}


def _rule(rule: Rule) -> dict[str, Any]:
    return {
        "id": rule.code,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": rule.summary},
        "help": {"text": rule.advice},
        "defaultConfiguration": {"level": _LEVELS.get(rule.level, "error")},
    }


def _uri(path: str) -> dict[str, str]:
    path = re.sub(r"(?:^|(?<=/))\./+", "", path) or "."
    if re.match(r"[A-Za-z]:/", path):  # a drive of Windows
        return {"uri": "file:///" + quote(path, safe="/:", errors="backslashreplace")}
    try:
        data = path.encode("utf-8", "surrogateescape")
    except UnicodeEncodeError:  # a stored report can hold surrogates that no file name gives
        data = path.encode("utf-8", "backslashreplace")
    return {"uri": "file://" + quote(data) if path.startswith("/") else quote(data)}


def _level(finding: Finding, strict: bool) -> str:
    if finding.verdict(strict) is not Verdict.PASS:
        return "error"
    return _LEVELS[finding.level]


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
    return {
        "ruleId": finding.code,
        "ruleIndex": indices[finding.code],
        "level": _level(finding, result.strict),
        "message": _message(text),
        "locations": [location],
        "properties": {"level": finding.level.value, "subject": finding.subject},
    }
