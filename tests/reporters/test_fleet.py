"""Reports of many results: causes first, and within what each consumer takes."""

import json
import re
import shutil
from pathlib import Path

import pytest

from auditctl import Finding, Report, Result
from auditctl.kinds.registry import find_rule
from auditctl.reporters import github, markdown, sarif, table
from auditctl.reporters.canvas import Terminal
from auditctl.views import page as overview
from tests.harness import FIXTURES, SIGNED, save

FLEET = FIXTURES / "fleet"


def many_causes(number):
    """A report in which each result has a cause of its own, with long names."""
    rule = find_rule("policy/tool")
    return Report(
        tuple(
            Result(
                f"{'deep/' * 30}{n}-{'x' * 90}.jsonl",
                findings=(Finding(rule.code, rule.level, "m" * 900, f"{n} {rule.advice}", subject=f"{n}{'t' * 200}"),),
            )
            for n in range(number)
        )
    )


@pytest.mark.parametrize("number", [21, 300])
def test_a_long_table_fits_eighty_lines_of_eighty_columns(number):
    lines = table.render(overview.make_page(many_causes(number)), Terminal()).splitlines()
    assert (len(lines) <= 80, max(map(len, lines)) <= 80, "--details" in " ".join(lines)) == (True, True, True)


def test_each_format_keeps_within_its_consumers_limit_and_says_so():
    page = overview.make_page(many_causes(5100))
    summary = markdown.render(page)
    assert (len(summary.encode()) <= 1 << 20, "leaves out" in summary) == (True, True)
    (run,) = json.loads(sarif.render(page))["runs"]
    assert (len(run["results"]), run["properties"]["left_out"]) == (5000, 100)
    assert len({str(result["partialFingerprints"]) for result in run["results"]}) == 5000
    assert github.render(page).count("::error ") == 10


def test_shares_merge_to_the_causes_of_one_run(auditctl):
    flags = *SIGNED, "--policy", FIXTURES / "policy.toml"
    for index in (1, 2, 3):
        auditctl.json("inspect", FLEET, *flags, "--shard", f"{index}/3", "--output", f"{index}.json")
    whole = auditctl.json("inspect", FLEET, *flags).report["causes"]
    assert auditctl.json("merge", "1.json", "2.json", "3.json", *flags).report["causes"] == whole
    assert whole[0] == {"code": "policy/tool", "subject": "refund", "level": "attention", "results": 5}


def test_evidence_that_is_gone_leads(auditctl):
    shutil.copytree(FLEET, "fleet")
    auditctl("journal", "checkpoint", "fleet", *SIGNED, "--output", "seen.json")
    next(Path("fleet/shop").rglob("governed/*.jsonl")).unlink()
    shutil.copy(FIXTURES / "tampered.jsonl", "fleet")
    ran = auditctl("inspect", "fleet", *SIGNED, "--checkpoint", "seen.json")
    assert ran.flat.startswith("INVALID evidence is gone")
    assert ran.flat.index("[journal/missing]") < ran.flat.index("[journal/signature]")
    assert "21 of 22 present, 1 new" in ran.flat


def test_one_run_writes_several_formats_and_a_summary_for_the_log(auditctl):
    ran = auditctl("inspect", FLEET, *SIGNED, "--format", "junit", "--output", "a.xml", "--report", "json=a.json")
    assert (ran.out, ran.err.startswith("ATTENTION  22 journals"), "[journal/no-end]" in ran.err) == ("", True, True)
    assert json.loads(Path("a.json").read_bytes()) == auditctl.json("inspect", FLEET, *SIGNED).report
    copy = save("run.jsonl", (FIXTURES / "run.jsonl").read_bytes())
    for report in ("json=a.xml", "json=run.jsonl", "yaml=a.yaml", "json"):
        assert auditctl("inspect", copy, "--output", "a.xml", "--report", report).code == 64


def test_packed_results_give_the_same_report(auditctl, monkeypatch):
    commands = [("journal", "list", FLEET, *SIGNED, "--tool", "refund", "--format", form) for form in ("json", "table")]
    plain = [auditctl(*command) for command in commands]
    monkeypatch.setattr("auditctl.inspection.targets._WORTH_PACKING", 0)
    monkeypatch.setattr("auditctl.parallel.workers._WORTH_FORKING", 0)
    assert [auditctl(*command, "--jobs", 2) for command in commands] == plain


def test_a_package_reads_as_a_reply_and_an_invalid_one_as_unverified(auditctl):
    reply = auditctl("inspect", FIXTURES / "tickets/T4102.zip", "--format", "markdown").out
    assert re.findall(r"### (What.*)", reply) == ["What happened", "What to try", "What to send next"]
    assert ("the model's stream timed out" in reply, "unverified" in reply) == (True, False)
    edited = auditctl.json("inspect", FIXTURES / "tickets/T4107.zip")
    assert (edited.codes, edited.facts["turns"][0]["outcome"]) == (["package/member-unlisted"], "llm_stream_timeout")
    assert "unverified: the model's stream timed out" in auditctl("inspect", FIXTURES / "tickets/T4107.zip").flat


def test_reduce_takes_a_package(auditctl):
    assert len(auditctl("projection", "reduce", FIXTURES / "session.zip").report["runs"]) == 2
    assert auditctl("projection", "reduce", FIXTURES / "tickets/T4107.zip").code == 1
