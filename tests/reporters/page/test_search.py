"""The search, the totals and the links of the pages. A field gives the answer of the filter of that name."""

import random
import shlex
from collections import Counter

import pytest

from tests.harness import FIXTURES, SIGNED, save
from tests.producers import claude_code, copilot, pi

AS_PAGE = "--format", "html", "--output", "page.html"
COMMANDS = [
    *("cat src/a.py", "sed -i s/a/b/ src/b.py", "rm -rf build", "rm ~/notes", "rm $OLD", "ls src", "touch 'a b.txt'"),
    *("git push -f", "git reset --hard", "pytest", "make", "eval $NEXT", 'curl "$URL"', "curl https://A.example.com"),
]
FILTERS = {
    "project": ["shop", "s*h", "/work/*"],
    "agent": ["Explore", "*"],
    "runtime": ["pi", "copilot"],
    "model": ["claude-*", "gpt-example-1"],
    "branch": ["main", "fix/*"],
    "tool": ["Bash", "[Bb]ash", "edit"],
    "file": ["./src/*", "*.py", "/work/shop/src/a.py", "src/b.py", "~/notes", "./a b.txt"],
    "host": ["*.example.com", "A.example.com", "other.org"],
    "does": ["write", "delete:home", "push", "read:project"],
    "risk": ["discard-work", "unreadable", "rewrite-remote"],
}


def save_sessions(choose):
    for seed in range(9):
        directory = choose.choice(["/work/shop", "/work/search"])
        first = claude_code.Session(seed * 100, directory=directory, branch=choose.choice(["main", "fix/a"]))
        family = [
            [first, first.delegate()],
            [pi.Session(seed * 100, directory)],
            [copilot.Session(seed * 100, directory)],
        ]
        for number, session in enumerate(family[seed % 3]):
            for command in choose.sample(COMMANDS, 4):
                choose.choice([session.bash, session.bash, session.refused])(command)
            save(f"in/{seed}-{number}.jsonl", session.write("src/c.py").data())


def listed(reader):
    """The key of each row, and whether it is only possible."""
    script = "rows => rows.map(row => [row.dataset.key, Boolean(row.querySelector('.possible'))])"
    return dict(reader.page.eval_on_selector_all("#rows .row", script))


@pytest.mark.parametrize("command", ["calls", "runs"])
def test_a_search_gives_the_answer_of_the_command_line(chromium, auditctl, command):
    choose = random.Random(command + chromium.page.scheme)
    save_sessions(choose)
    auditctl(command, "in", *AS_PAGE)
    filters = FILTERS | ({"program": ["git", "rm"]} if command == "calls" else {})
    found = 0
    for _ in range(40):
        pairs = [
            (field, choose.choice(filters[field])) for field in choose.choices(list(filters), k=choose.randint(1, 3))
        ]
        flags = [word for field, value in pairs for word in (f"--{field}".replace("program", "command"), value)]
        address = "#search=" + " ".join(f'{field}:"{value}"' for field, value in pairs)
        if command == "calls" and choose.random() < 0.3:
            flags, address = [*flags, "--since", "2027-01-17"], address + "&since=2027-01-17"
        rows = auditctl.json(command, "in", *flags).report[command]
        expected = {"/".join(filter(None, (row["run_id"], row.get("id")))): row["match"] == "possible" for row in rows}
        assert listed(chromium.open("page.html", address)) == expected, shlex.join(flags)
        found += bool(expected)
    assert found > 15


def test_the_word_write_finds_what_writes_finds(reader, pages, auditctl):
    expected = auditctl.json("calls", FIXTURES / "fleet", *SIGNED, "--writes").report["totals"]["calls"]
    for words in ("write", "is:write"):
        reader.open(pages("calls")).search(words)
        assert len(reader.column("Run")) == expected


def test_the_values_that_exist_are_offered_and_no_other_field(reader, pages, auditctl):
    reader.open(pages("team")).page.click("button.field:text-is('risk:')")
    offered = reader.page.eval_on_selector_all("#suggestions option", "all => all.map(one => one.value)")
    assert offered == ["risk:credentials", "risk:discard-work", "risk:rewrite-remote"]
    auditctl("merge", save("report.json", auditctl.json("inspect", FIXTURES / "team").out), *AS_PAGE)
    reader.open("page.html").search("risk:credentials")
    assert ("risk:" in reader.text("#fields"), "cannot search by risk" in reader.text("#shown")) == (False, True)


def test_a_run_over_midnight_is_found_on_both_days(reader, auditctl):
    session = claude_code.Session(89)
    for _ in range(120):
        session.bash("ls")
    save("in/late.jsonl", session.data())
    save("in/early.jsonl", claude_code.Session().bash("ls").data())
    for command in ("runs", "inspect"):
        auditctl(command, "in", *AS_PAGE)
        for address in ("#search=2027-01-16", "#since=2027-01-16"):
            assert list(listed(reader.open("page.html", address))) == [session.id]


def test_the_totals_and_the_charts_follow_the_filter(reader, pages, auditctl):
    reader.open(pages("runs")).page.click(".charts button:text-is('helpdesk')")
    flags = "runs", FIXTURES, *SIGNED, "--project", "helpdesk", "--by", "day"
    report = auditctl.json(*flags).report
    certain = [run for run in report["runs"] if run["match"] == "certain"]
    reader.page.select_option("#facet", "pass")
    passing = [run for run in certain if run["verdict"] in ("pass", "unproven")]
    assert f"tokens {sum(run['tokens']['used'] for run in passing):,}" in reader.text("#totals summary")
    by_day = Counter(run["started"][:10] for run in passing)
    assert f"2027-01-14 {by_day['2027-01-14']} " in reader.text(".charts table")


def test_a_call_that_did_nothing_or_cannot_be_read_is_marked(reader, auditctl):
    session = claude_code.Session().refused("rm a").call("Write", {"file_path": "b"}, "No.", is_error=True)
    auditctl("calls", save("run.jsonl", session.bash("eval $A").data()), *AS_PAGE)
    reader.open("page.html")
    assert (reader.column("Effect"), "wrote" in reader.text("#rows")) == (["denied", "failed", "may write"], False)
    assert reader.page.locator("main > .scripted .badge").all_text_contents() == ["denied", "failed", "unreadable"]


def test_a_cause_keeps_only_the_calls_that_it_is_about(reader, pages, auditctl):
    reader.open(pages("calls")).page.click("button.cause")
    assert set(reader.column("Result")) == {"UNKNOWN", "UNKNOWN (HTTP 503)"}
    policy = save("policy.toml", 'version = 1\n[transcript]\ndeny_effects = ["push"]\n')
    auditctl("calls", FIXTURES / "team", "--policy", policy, *AS_PAGE)
    reader.open("page.html").page.click("button.cause")
    assert ["git pushed" in words for words in reader.column("What it did")] == [True, True]


def test_a_risk_leads_to_its_call_in_its_run(reader, pages):
    reader.open(pages("risks")).open_row("discard-work")
    assert ("git discarded work" in reader.text(".marked"), "git reflog" in reader.text(".details")) == (True, True)
    assert reader.page.locator(".details .moment").count() == 13


def test_an_opened_run_starts_with_its_story_and_its_sub_agents(reader, pages):
    reader.open(pages("runs"), "#open=081511c7")
    assert reader.text("#rows .details").startswith("What the run did, with its sub-agents Changed 2 files")
    reader.page.click("#rows .details .tree .tree a")
    reader.page.wait_for_selector("#rows .details dd:text-is('Explore')")


@pytest.mark.parametrize(("command", "address"), [("runs", "#open={run}&call={call}"), ("calls", "#open={run}/{call}")])
def test_a_link_with_a_short_id_marks_a_call_past_the_2000th(reader, auditctl, command, address):
    session = pi.Session()
    for number in range(2100):
        session.bash(f"touch file{number}")
    auditctl(command, save("run.jsonl", session.data()), *AS_PAGE)
    reader.open("page.html", address.format(run=session.id[:8], call=session.records[-3]["message"]["toolCallId"]))
    assert "./file2098" in reader.text("#rows .marked")
    assert reader.is_in_view("#rows .marked" if command == "runs" else "#rows .details")
