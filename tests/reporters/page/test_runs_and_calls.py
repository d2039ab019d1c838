"""The pages of `runs`, `calls` and `status`."""

import csv
import io
import shlex

from auditctl.queries import calls
from auditctl.views import listings
from tests.harness import FIXTURES, SIGNED, save
from tests.reporters.page.conftest import FLEET

AS_PAGE = "--format", "html", "--output", "page.html"
# Playwright cannot follow a download in a stock Firefox, so this reads the file that the page hands to the browser.
SAVED = """async () => {
    let saved;
    URL.createObjectURL = (file) => { saved = file; return "#" };
    HTMLAnchorElement.prototype.click = () => {};
    document.getElementById("save").click();
    return saved.text();
}"""


def records(text):
    return list(csv.DictReader(io.StringIO(text)))


def test_the_ledger_is_saved_as_the_csv_that_the_command_prints(chromium, pages, auditctl):
    with chromium.open(pages("calls")).page.expect_download() as saving:
        chromium.page.click("#save")
    assert saving.value.suggested_filename == "calls.csv"
    assert saving.value.path().read_bytes().decode() == auditctl("calls", FLEET, *SIGNED, "--format", "csv").out


def test_the_ledger_is_saved_as_it_is_filtered_and_sorted(reader, pages):
    reader.open(pages("calls")).page.select_option("#facet", "write")
    for _ in range(2):
        reader.sort_by("Time")
    assert "UNKNOWN" in reader.column("Result")  # a write stays one when its outcome is unknown
    saved = records(reader.page.evaluate(SAVED))
    assert [row["run_id"][:8] for row in saved] == reader.column("Run")
    assert {row["access"] for row in saved} == {"write"}
    assert [row["time"] for row in saved] == sorted((row["time"] for row in saved), reverse=True)


def test_a_run_shows_its_calls_on_a_time_line_with_their_marks(reader, pages):
    def marks():
        return reader.page.locator(".details .timeline .badge").all_text_contents()

    reader.open(pages("runs")).open_row("194d10b2")
    assert marks() == ["denied", "write"]
    assert "delete_order DENIED by policy" in reader.text(".details .timeline")
    lefts = reader.page.eval_on_selector_all(".details .point", "points => points.map(point => point.offsetLeft)")
    assert lefts == sorted(set(lefts))
    reader.search("88ca38c5")
    reader.open_row("88ca38c5")
    assert marks() == ["unknown outcome", "write"]


def test_runs_are_found_by_what_they_did(reader, pages):
    reader.open(pages("runs")).search("desk.example.com")
    assert set(reader.column("Project/agent")) == {"helpdesk/triage"}
    reader.search("pytest")
    assert "8ade523f" in reader.column("Run")
    assert "194d10b2" not in reader.column("Run")


def test_the_calls_of_one_run_open_with_its_time_line(reader, auditctl):
    auditctl("calls", FIXTURES / "run.jsonl", *SIGNED, *AS_PAGE)
    assert reader.open("page.html").page.locator("main > .scripted .point").count() == 3


def test_a_file_with_no_run_is_not_passed_over(reader, auditctl):
    for command in ("runs", "calls", "status"):
        auditctl(command, FIXTURES / "run.jsonl", save("torn.jsonl.gz", b"\x1f\x8b\x08 torn"), *SIGNED, *AS_PAGE)
        reader.open("page.html")
        assert "torn.jsonl" in reader.text("details.result")


def test_the_day_leads_from_what_needs_a_person_to_the_run(reader, pages, auditctl):
    reader.open(pages("status"))
    assert reader.column("Standing")[:4] == ["needs you"] * 3 + ["failed"]
    _, *arguments = shlex.split(reader.copy(reader.page.locator(".cards .copy").first))
    assert "get_ticket" in auditctl(*arguments).out
    reader.page.click(".cards a")
    reader.page.wait_for_selector("#rows .details .timeline")
    assert (reader.focus, reader.is_in_view("#rows .details")) == ("41f59fdd", True)


def test_a_page_says_what_it_left_out(reader, auditctl, monkeypatch):
    monkeypatch.setattr(listings, "MOST_CALLS_DRAWN", 10)
    monkeypatch.setattr(calls, "MOST_CALLS_DRAWN", 10)
    auditctl("calls", FLEET, *SIGNED, *AS_PAGE)
    assert "This page lists the latest 10 of 28 calls, and saves only those." in reader.open("page.html").text()
    assert len(reader.column("Call")) == 10
