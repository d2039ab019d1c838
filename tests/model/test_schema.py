"""The facts that the kinds give are those that their types declare, and mypy holds the code to those types."""

import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest

from auditctl.kinds.registry import KINDS
from tests.harness import FIXTURES, ROOT, SIGNED, save
from tests.producers import catalog, routing

CATALOG = FIXTURES / "catalog.json"
COMMANDS = [
    ("inspect", FIXTURES),
    ("inspect", FIXTURES, *SIGNED, "--details", "--show-text", "--hmac-key-file", FIXTURES / "capsule.key"),
    ("inspect", "chain.json", "cut.json"),
    ("journal", "timeline", FIXTURES / "run.jsonl"),
    ("projection", "timeline", FIXTURES / "projection.json"),
    ("projection", "timeline", FIXTURES / "session.zip"),
    ("capsule", "challenge", FIXTURES / "capsule.json", "--against", FIXTURES / "capsule.json"),
    ("catalog", "list", CATALOG),
    ("catalog", "permits", CATALOG, "POST", "/api/notes/c1"),
    ("catalog", "diff", CATALOG, FIXTURES / "catalog-next.json"),
    ("catalog", "coverage", CATALOG, "--openapi", "openapi.json"),
]


def closed(schema):
    """The schema allows members that later releases add. This release must have none that it does not declare."""
    for name, definition in schema["$defs"].items():
        if name[0].isupper():
            definition["additionalProperties"] = False
    return schema


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: " ".join(Path(word).name[:16] for word in command))
def test_every_report_fits_the_schema(auditctl, command):
    save("openapi.json", catalog.openapi(catalog.catalog()))
    save("chain.json", routing.chain("shadow", "start"))
    save("cut.json", {**routing.decision(), "candidates": None})
    report = auditctl.json(*command).report
    assert all(result["facts"] for result in report["results"])
    jsonschema.validate(report, closed(auditctl("schema").report))


@pytest.mark.parametrize("kind", KINDS)
def test_the_schema_refuses_a_report_that_lacks_a_fact(auditctl, kind):
    report = auditctl.json("inspect", FIXTURES, "--transcripts").report
    facts = next(result["facts"] for result in report["results"] if result["kind"] == kind)
    del facts[next(iter(facts))]
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(report, auditctl("schema").report)


BREAKS = {
    "kinds/journal/facts.py": ('"tail_bytes":', '"tail_byte":'),
    "kinds/journal/view.py": ('facts["agent_name"]', 'facts["agent_nam"]'),
    "kinds/package/turns.py": ('"cells": kinds.count("code")', '"cells": "code"'),
    "kinds/capsule/view.py": ("['migration_score']", "['score']"),
    "kinds/catalog/kind.py": ("return catalog_facts(model)", "return model"),
    "kinds/routing/kind.py": ("def view(self, facts: RoutingFacts, result: Result)", "def view(self, result: Result)"),
    "inspection/examine.py": ("checker.gate(model, demands, context, out)", "checker.gate(model, context, out)"),
}


def test_a_misspelt_fact_or_a_wrong_call_fails_mypy():
    pytest.importorskip("mypy")
    shadows = []
    for name, (right, wrong) in BREAKS.items():
        source = (ROOT / "auditctl" / name).read_text("utf-8")
        assert right in source
        shadows += ["--shadow-file", f"auditctl/{name}", save(name, source.replace(right, wrong, 1)).resolve()]
    command = [sys.executable, "-m", "mypy", "--cache-dir", Path("cache").resolve(), *shadows]
    errors = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout.splitlines()
    assert {line.partition(":")[0] for line in errors if ": error:" in line} == {f"auditctl/{name}" for name in BREAKS}
