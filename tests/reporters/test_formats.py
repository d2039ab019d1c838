import json
import re
import unicodedata
from html.parser import HTMLParser

import jsonschema
import pytest
from junitparser import JUnitXml
from markdown_it import MarkdownIt

from tests.cli.test_commands import FORMATS
from tests.harness import FIXTURES, NOW, SIGNED, vectors
from tests.reporters.hostile import TEXT, save_hostile

ALL = "inspect", FIXTURES, "absent", *SIGNED, *NOW, "--allow", "trust/unsigned"


def elements(markup):
    found = set()

    class Collector(HTMLParser):
        def handle_starttag(self, tag, attributes):
            found.update([tag], (name for name, _ in attributes))

    Collector().feed(markup)
    return found


@pytest.mark.parametrize("form", FORMATS)
def test_no_control_or_log_command_gets_through(auditctl, form):
    arguments = save_hostile()
    for command in (arguments, arguments[:3]):
        printed = auditctl(*command, "--format", form).out
        assert "onerror" in printed
        assert not [c for c in printed.replace("\n", "") if unicodedata.category(c) in ("Cc", "Cf")]
        assert "##[" not in printed
        commands = [line for line in printed.splitlines() if line.lstrip().startswith("::")]
        assert not commands or (
            form == "github" and all(re.match(r"::\w+ file=[^:,]+(,line=\d+)?,title=[\w/-]+::", c) for c in commands)
        )


def test_colour_is_only_ever_ours(auditctl, monkeypatch):
    arguments = save_hostile()
    plain = auditctl(*arguments).out
    monkeypatch.setenv("FORCE_COLOR", "1")
    coloured = auditctl(*arguments).out
    assert (coloured != plain, "[/b][bold]" in plain) == (True, True)
    assert re.sub(r"\x1b\[[0-9;]*m", "", coloured).split() == plain.split()


def test_json_keeps_values_exact(auditctl):
    arguments = save_hostile()
    results = auditctl.json(*arguments).report["results"]
    assert TEXT in [result["facts"].get("agent_name") for result in results]
    assert [json.loads(line) for line in auditctl(*arguments, "--format", "jsonl").out.splitlines()] == results


def test_markdown_and_html_get_no_element_from_evidence(auditctl):
    arguments = save_hostile()
    rendered = MarkdownIt("commonmark").enable("table").render(auditctl(*arguments, "--format", "markdown").out)
    assert elements(rendered) <= {
        "h2",
        "h3",
        "h4",
        "p",
        "ul",
        "li",
        "strong",
        "table",
        "thead",
        "tbody",
        "tr",
        "th",
        "td",
    }
    assert not elements(auditctl(*arguments, "--format", "html").out) & {"img", "src", "onerror"}


def test_junit_is_read_by_a_junit_parser(auditctl):
    (suite,) = JUnitXml.fromstring(auditctl(*ALL, "--format", "junit").out.encode())
    results = auditctl.json(*ALL).report["results"]
    assert [(case.name, case.is_passed) for case in suite] == [
        (one["path"], one["verdict"] == "pass") for one in results
    ]
    assert (suite.tests, suite.failures + suite.errors) == (
        len(results),
        sum(one["verdict"] != "pass" for one in results),
    )
    (suite,) = JUnitXml.fromstring(auditctl(*save_hostile(), "--format", "junit").out.encode())
    assert any("]]></a>" in case.result[0].text for case in suite)


def test_sarif_has_help_and_a_place_for_each_finding(auditctl):
    (run,) = auditctl(*ALL, "--format", "sarif").report["runs"]
    assert sorted(result["ruleId"] for result in run["results"]) == sorted(
        code for code in auditctl.json(*ALL).codes if code != "trust/unsigned"
    )
    places = {}
    for result in run["results"]:
        rule = run["tool"]["driver"]["rules"][result["ruleIndex"]]
        assert (rule["id"], bool(rule["help"]["text"])) == (result["ruleId"], True)
        places[rule["id"]] = result["locations"][0]
    assert places["journal/signature"]["physicalLocation"]["region"]["startLine"] == 8
    assert places["projection/run-open"]["logicalLocations"][0]["fullyQualifiedName"] == "review.json#/auto_mode/runs/1"


def test_sarif_fits_the_published_schema(auditctl):
    schema = json.loads(vectors("sarif-2.1.0.schema.json"))
    for arguments in (ALL, save_hostile()):
        jsonschema.validate(auditctl(*arguments, "--format", "sarif").report, schema)


def test_github_annotates_the_line(auditctl, monkeypatch):
    monkeypatch.chdir(FIXTURES)
    first, last = auditctl("inspect", "tampered.jsonl", *SIGNED, "--format", "github").out.splitlines()
    assert first.startswith("::error file=tampered.jsonl,line=8,title=journal/signature::")
    assert last == "auditctl: invalid; broken at line 8; 7 records before it"
