"""The verdict's derivation, the public API, and what later releases must still read."""

import itertools
import json

import jsonschema
import pytest

import auditctl as api
from auditctl import Finding, Level, Report, Result
from tests.harness import FIXTURES, NOW, SIGNED, check
from tests.producers import catalog, journal

WORST_FIRST = [
    ("error", "invalid", 1),
    ("unreadable",) * 2 + (4,),
    ("unproven",) * 2 + (3,),
    ("attention",) * 2 + (2,),
    ("warning", "pass", 0),
    ("note", "pass", 0),
]


def result_of(*levels, waived=False, **more):
    return Result("a", findings=tuple(Finding("a/b", Level(level), "", waived=waived) for level in levels), **more)


@pytest.mark.parametrize(("worse", "better"), list(itertools.combinations_with_replacement(WORST_FIRST, 2)))
def test_the_worst_verdict_stands_for_one_file_and_for_many(worse, better):
    for levels in ((worse[0], better[0]), (better[0], worse[0])):
        for report in (Report((result_of(*levels),)), Report(tuple(map(result_of, levels)))):
            assert (report.verdict, report.to_json()["verdict"], report.exit_code) == (worse[1], worse[1], worse[2])


def test_strict_raises_warnings_alone_and_a_waiver_lifts_them():
    assert [result_of(row[0], strict=True).verdict for row in WORST_FIRST] == [
        *(row[1] for row in WORST_FIRST[:4]),
        "attention",
        "pass",
    ]
    assert result_of("attention", "warning", waived=True, strict=True).verdict == "pass"
    assert Finding("a/b", Level.ERROR, "").verdict() == "invalid"
    assert (Finding("a/b", Level.WARNING, "").verdict(), result_of("warning").verdict) == ("pass", "pass")


def test_only_a_hundred_findings_of_a_code_are_listed():
    result = check({**catalog.catalog(), "listActions": [7] * 250})
    assert (len(result.findings), result.omitted, result.verdict) == (100, {"catalog/wrong-type": 150}, "invalid")


def test_the_function_gives_the_commands_report(auditctl):
    report = api.inspect(FIXTURES, public_keys=journal.KEY, now=1_800_014_400_000)
    assert json.loads(json.dumps(report.to_json())) == auditctl.json("inspect", FIXTURES, *SIGNED, *NOW).report
    assert (report.exit_code, api.inspect([]).verdict) == (1, "unreadable")
    with pytest.raises(ValueError, match="small order"):
        api.inspect(FIXTURES, public_keys="0" * 64)


def test_the_public_api_is_small():
    assert set(api.__all__) == {
        "calls",
        "risks",
        "runs",
        "show",
        "inspect",
        "Authenticity",
        "Finding",
        "Level",
        "Location",
        "Report",
        "Result",
        "Shard",
        "Verdict",
    }


def test_reports_fit_their_schema(auditctl):
    schema = auditctl("schema").report
    report = auditctl.json("inspect", FIXTURES, "absent", "--shard", "1/1", "--policy", FIXTURES / "policy.toml").report
    jsonschema.validate(report, schema)
    report["results"][0]["verdict"] = "fine"
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(report, schema)
