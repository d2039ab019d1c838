import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.harness import any_edit, assert_found, cases, check, codes, save
from tests.producers.catalog import catalog, entry, openapi
from tests.producers.common import DROP, edited

A = "/listActions"
NOTES = "/api/notes/{sContainerId}"
SHADOW = entry("preview-site", "POST /api/site/{sContainerId}/publish")


def test_a_sound_catalog_says_what_an_agent_may_do():
    result = check(catalog())
    assert (result.verdict, result.findings) == ("pass", ())
    assert [result.facts[key] for key in ("agent_safe", "user_only", "http_routes", "ws_routes")] == [4, 2, 5, 1]
    assert check(catalog(SHADOW)).facts["unenforced"] == ["publish-site"]


@cases(
    [
        ("missing-field", f"{A}/0", {f"{A}/0/bAgentSafe": DROP}),
        ("wrong-type", f"{A}/0/saQueryFields/0", {f"{A}/0/saQueryFields": [1]}),
        ("wrong-type", "/sSchemaVersion", {"/sSchemaVersion": 1.0}),
        ("bad-name", f"{A}/0/sName", {f"{A}/0/sName": "-x"}),
        ("duplicate-name", f"{A}/1/sName", {f"{A}/1/sName": "list-notes"}),
        ("bad-method", f"{A}/0/sMethod", {f"{A}/0/sMethod": "get"}),
        ("bad-path", f"{A}/5/sPath", {f"{A}/5/sPath": "/run"}),
        *(
            ("bad-path", f"{A}/0", {f"{A}/0/sPath": path})
            for path in ("a", "/a?", "/{a}{b}", "/{a}/{a}", "/{a:path}/b", "/{a:x}")
        ),
    ]
)
def test_errors(code, place, edits):
    result = check(edited(catalog(), edits))
    assert_found(result, code, place)
    assert (result.verdict, codes(result), result.facts) == ("invalid", {code}, {})


@cases(
    [
        ("user-only-shadowed", f"{A}/4", {f"{A}/-": SHADOW}),
        ("user-only-websocket", f"{A}/5", {f"{A}/5/bAgentSafe": False}),
        ("flag-reads-as-true", f"{A}/4", {f"{A}/4/bAgentSafe": "false"}),
        ("flag-not-boolean", f"{A}/4", {f"{A}/4/bAgentSafe": []}),
        ("route-spelling", f"{A}/6", {f"{A}/-": entry("x", "POST /api/notes/{sOther}", False)}),
        ("no-container-segment", f"{A}/0", {f"{A}/0/sPath": "/api/notes"}),
        ("query-field-in-body", f"{A}/1", {f"{A}/1/saQueryFields": ["sTag"]}),
        ("unfilled-placeholder", f"{A}/0", {f"{A}/0/sPath": NOTES + "/{iPage:int}"}),
        ("unusual-method", f"{A}/1", {f"{A}/1/sMethod": "PATCH"}),
        ("empty", A, {A: []}),
        ("unknown-field", f"{A}/0/bSafe", {f"{A}/0/bSafe": True}),
    ]
)
def test_hazards(code, place, edits):
    result = check(edited(catalog(), edits))
    assert_found(result, code, place)
    assert (result.verdict, codes(result)) == ("pass", {code})


def test_a_repeated_flag_is_an_error():
    text = json.dumps(catalog()).replace('"bAgentSafe": false', '"bAgentSafe": false, "bAgentSafe": true', 1)
    assert_found(check(text), "duplicate-key", f"{A}/2/bAgentSafe")


@pytest.mark.parametrize(
    ("question", "reason", "enforced_by"),
    [
        ("post /api/notes/c1?x=1", "agent-safe", None),
        ("GET /api/files/c1/a%2Fb/c", "agent-safe", None),
        ("GET /api/unlisted/c1", "read-default", None),
        ("WS runChecks", "agent-safe", None),
        ("DELETE /api/notes/c1/7", "user-only", "server"),
        ("DELETE /api/notes/c1/a%2Fb", "uncatalogued", "server"),
        ("POST /api/notes/{sOther}", "uncatalogued", "server"),
        ("WS other", "uncatalogued", "client"),
        ("GET /api/files/c1/secrets", "ambiguous", None),
        ("GET /api/files/{sContainerId}/secrets", "excluded", "server"),
        ("--action add-note", "agent-safe", None),
        ("--action publish-site", "user-only", "client"),
        ("--action add-notes", "unknown-action", "client"),
    ],
)
def test_permits(auditctl, question, reason, enforced_by):
    excluded = save("excluded.txt", "# the control plane\r\n GET\t/api/files/{sContainerId}/secrets\r\n")
    command = "catalog", "permits", save("catalog.json", catalog(SHADOW)), *question.split(), "--exclusions", excluded
    ran, permitted = auditctl.json(*command), reason in ("agent-safe", "read-default")
    assert (ran.facts["reason"], ran.facts["enforced_by"], ran.code) == (reason, enforced_by, 0 if permitted else 2)
    assert ("is permitted" if permitted else "is refused") in auditctl(*command).flat


@pytest.mark.parametrize("question", ["", "GET", "GET /a --action b", "FETCH /a", "WS /a", "GET a", "GET /{a"])
def test_a_malformed_question_is_a_usage_error(auditctl, question):
    assert auditctl("catalog", "permits", save("catalog.json", catalog()), *question.split()).code == 64


def test_nothing_is_answered_from_a_bad_input(auditctl):
    files = "--openapi", save("api.json", {"swagger": "2.0"}), "--exclusions", save("excluded.txt", "\npost /a\n")
    ran = auditctl.json("catalog", "coverage", save("catalog.json", catalog()), *files)
    assert [(result["kind"], result["facts"]) for result in ran.report["results"]] == [
        ("openapi", {}),
        ("catalog-exclusions", {}),
    ]
    assert (ran.code, ran.codes) == (1, ["catalog/bad-openapi", "catalog/bad-exclusion"])
    ran = auditctl.json("catalog", "diff", "absent.json", "api.json")
    assert (ran.code, ran.codes) == (4, ["input/missing", "input/unexpected-kind"])


def test_coverage(auditctl):
    document = openapi(catalog(), f"PUT {NOTES}", "GET /api/logs/{sContainerId}")
    document["paths"][NOTES]["parameters"] = [{"in": "query", "name": "sSince"}]
    excluded = save("excluded.txt", f"GET {NOTES}\nPUT /gone\n")
    files = (
        save("catalog.json", catalog(entry("old", "GET /api/old/{sContainerId}"))),
        "--openapi",
        save("api.json", document),
    )
    ran = auditctl.json("catalog", "coverage", *files, "--exclusions", excluded)
    assert (ran.code, ran.facts["uncovered"], ran.facts["no_route"]) == (2, [{"method": "PUT", "path": NOTES}], ["old"])
    assert (ran.facts["overridden"], len(ran.facts["stale_exclusions"]), len(ran.facts["unlisted_reads"])) == (
        ["list-notes"],
        1,
        1,
    )
    assert ran.facts["undeclared_query_fields"] == [{"name": "add-note", "fields": ["sSince"]}]
    assert "3 of 4 writes decided" in auditctl("catalog", "coverage", *files).out


def test_list(auditctl):
    path = save("catalog.json", catalog(SHADOW))
    actions = auditctl.json("catalog", "list", path, "--user-only").facts["actions"]
    assert [(action["name"], action["open"]) for action in actions] == [("delete-note", False), ("publish-site", True)]
    assert "Did you mean 'files'?" in auditctl("catalog", "list", path, "--category", "file").flat
    assert auditctl("catalog", "list", path, "--user-only", "--agent-safe").code == 64


def test_diff_reports_changes_by_name(auditctl):
    newer = edited(catalog(), {f"{A}/2/bAgentSafe": 1, f"{A}/5/bAgentSafe": False, f"{A}/0/saQueryFields/-": "sSince"})
    files = save("old.json", catalog()), save("new.json", newer)
    ran = auditctl.json("catalog", "diff", *files)
    assert ran.codes == ["catalog/reach-widened", "catalog/promoted", "catalog/demotion-not-enforced"]
    assert ran.facts["changed"] == [{"name": name, "fields": ["bAgentSafe"]} for name in ("delete-note", "run-checks")]
    assert auditctl("catalog", "diff", *files).out.startswith("ATTENTION  an agent's reach widens by 1 route")


ROUTES = ["GET /api/a/{sContainerId}", "POST /api/a/{sContainerId}", "HEAD /api/b/{sContainerId}", "WS run"]
CATALOGS = st.lists(st.tuples(st.sampled_from(ROUTES), st.booleans()), max_size=5)


def reachable(entries, route):
    """The gate's table, written out again."""
    flags = [safe for listed, safe in entries if listed == route]
    return bool(flags) if route.startswith("WS") else any(flags) if flags else not route.startswith("POST")


@given(CATALOGS, CATALOGS)
def test_every_widening_shows_and_a_catalog_equals_itself(auditctl, old, new):
    for name, entries in (("old.json", old), ("new.json", new)):
        save(name, {**catalog(), "listActions": [entry(f"a{number}", *item) for number, item in enumerate(entries)]})
    ran = auditctl.json("catalog", "diff", "old.json", "new.json")
    widened = {route for route in ROUTES if reachable(new, route) and not reachable(old, route)}
    assert ({f"{route['method']} {route['path']}" for route in ran.facts["widened"]}, ran.code) == (
        widened,
        2 if widened else 0,
    )
    assert not any(auditctl.json("catalog", "diff", "new.json", "new.json").facts.values())


@given(any_edit(catalog()))
def test_an_edited_catalog_has_facts_exactly_when_it_passes(document):
    result = check(document)
    assert bool(result.facts) == (result.verdict == "pass")
