"""The page of many results, used as people use it."""

import shlex
import subprocess
from pathlib import Path

import pytest

from tests.harness import FIXTURES, NOW, SIGNED, needs, save
from tests.producers import journal
from tests.reporters.hostile import save_hostile
from tests.reporters.page.browsers import installed
from tests.reporters.page.conftest import LONG_NAME

IN_DOUBT = ["41f59fdd", "a3278d49", "fa1a838d"]
AS_PAGE = "--format", "html", "--output", "page.html"


def test_printing_gives_every_result_or_the_filtered_ones_in_full(reader, pages):
    reader.open(pages("fleet")).print()
    assert reader.text("#rows").count("Authenticity: verified") == 22
    reader.page.evaluate("dispatchEvent(new Event('afterprint'))")
    assert "Authenticity" not in reader.text("#rows")
    reader.page.select_option("#facet", "attention")
    reader.print()
    assert reader.text("#rows").count("Authenticity: verified") == 3
    assert reader.text("#shown") == "3 of 22 results, by the verdict “attention”."


@needs("pdftotext")
def test_a_real_pdf_has_every_result(chromium, pages):
    chromium.open(pages("all"))
    results = len(chromium.column("Verdict"))
    chromium.page.pdf(path="report.pdf")
    text = subprocess.run(["pdftotext", "report.pdf", "-"], capture_output=True, text=True, check=True).stdout
    assert text.count("Authenticity:") == results > 50
    assert "Copy the reply" not in text


@needs("pdftotext")
def test_the_browsers_own_print_is_whole_with_headers_and_unbroken_ids(chromium, auditctl):
    auditctl("inspect", FIXTURES / "fleet", FIXTURES / "run.jsonl", *SIGNED, *AS_PAGE)
    flags = "--headless", "--no-sandbox", "--no-pdf-header-footer", "--user-data-dir=profile", "--print-to-pdf=a.pdf"
    subprocess.run([installed("chromium"), *flags, Path("page.html").resolve().as_uri()], check=True, timeout=120)
    text = subprocess.run(["pdftotext", "a.pdf", "-"], capture_output=True, text=True, check=True).stdout
    sheets = text.split("\f")[1:-1]
    assert (text.count("Authenticity:"), len(sheets) > 15) == (23, True)
    assert ["Summary" in sheet for sheet in sheets[:-1]] == [True] * len(sheets[:-1])
    for result in auditctl.json("inspect", FIXTURES / "fleet", *SIGNED).report["results"]:
        assert (text.count(result["facts"]["run_id"]) >= 2, result["sha256"] in text) == (True, True)


@pytest.mark.parametrize("others", [0, 60])
def test_a_parent_agrees_with_journal_tree_at_any_size(reader, auditctl, others):
    parent, child, *_ = family = journal.family()
    for run in (*family, *(journal.Journal(seed=100 + seed).think().end() for seed in range(others))):
        save(f"in/{run.file_name}", run.data())
    save(f"in/{child.file_name}", child.data().replace(b'"iteration":0', b'"iteration":7', 1))
    tree = auditctl("journal", "tree", f"in/{parent.file_name}", *SIGNED)
    auditctl("inspect", "in", *SIGNED, *AS_PAGE)
    reader.open("page.html", f"#open={parent.run_id[:8]}&search={parent.run_id[:8]}")
    assert (tree.code, "its family is INVALID" in reader.text("#rows")) == (1, True)
    assert "not known to be safe" in reader.text("#rows .details dt:text-is('Retry') + dd")
    assert child.run_id[:8] in reader.text("main > .tree")


def test_tokens_and_models_are_each_runs_own(reader, pages, auditctl):
    runs = auditctl.json("runs", FIXTURES / "fleet", *SIGNED).report["runs"]
    reader.open(pages("fleet"))
    shown = dict(zip(reader.column("Run"), reader.column("Tokens"), strict=True))
    assert shown == {run["run_id"][:8]: f"{run['tokens']['used']:,}" for run in runs}
    for search in ("model:example-model", "example-model"):
        reader.search(search)
        assert set(reader.column("Run")) >= {run["run_id"][:8] for run in runs if "example-model" in run["models"]}


def test_another_report_changes_neither_the_page_nor_itself(reader, auditctl):
    inspect = "inspect", FIXTURES / "run.jsonl", FIXTURES / "session.zip", *NOW
    auditctl(*inspect, *AS_PAGE)
    alone = Path("page.html").read_bytes()
    auditctl(*inspect, *AS_PAGE, "--report", "json=report.json")
    assert (Path("page.html").read_bytes(), Path("report.json").read_text("utf-8")) == (
        alone,
        auditctl.json(*inspect).out,
    )


def test_a_package_that_cannot_be_read_gets_a_reply_too(reader, auditctl):
    auditctl("inspect", save("ticket.zip", (FIXTURES / "session.zip").read_bytes()[:900]), *AS_PAGE)
    assert "we could not read it" in reader.open("page.html").text(".reply")


def test_going_back_restores_the_scroll_position(reader, pages):
    reader.open(pages("many")).page.evaluate("scrollTo(0, 2500)")
    reader.page.evaluate("document.getElementById('next').click()")
    assert reader.page.evaluate("scrollY") < 1000
    reader.go_back()
    assert reader.page.evaluate("Math.round(scrollY)") == 2500


def test_a_charts_headers_stay_on_one_line_on_a_phone(reader, pages):
    reader.page.set_viewport_size({"width": 320, "height": 700})
    heights = reader.open(pages("fleet")).page.eval_on_selector_all(".charts th", "all => all.map(o => o.offsetHeight)")
    assert 0 < max(heights) < 35


def test_a_search_finds_what_the_rows_do_not_show(reader, pages):
    reader.open(pages("fleet"))
    for words, agents in (("refund", {"support"}), ("desk.example.com", {"triage"}), ("EXAMPLE-SMALL", {"triage"})):
        reader.search(words)
        assert set(reader.column("Agent")) == agents
    reader.search("2027-01-13")
    assert len(reader.column("Run")) == 6
    for words in ('"a request\'s outcome is unknown"', "outcome is unknown", "journal/unknown-effect"):
        reader.search(words)
        assert reader.column("Run") == IN_DOUBT
    reader.search("no such thing")
    assert reader.text("#shown") == "0 of 22 results, by the search “no such thing”."


def test_a_copied_link_opens_the_same_result_in_a_later_report(reader, pages):
    reader.open(pages("shop")).open_row("4f8941bb")
    link = reader.copy(reader.page.locator(".details .copy", has_text="Cop").last)
    reader.open(pages("all"), link[link.index("#") :])
    assert (reader.focus, reader.is_in_view("#rows .details")) == ("fleet/shop", True)
    assert "4f8941bb" in reader.text("#rows .details")
    reader.open(pages("many"), link[link.index("#") :])
    assert reader.text("#notice").startswith("This report has no result 4f8941bb-")


def test_a_link_reaches_a_result_on_a_later_page_and_behind_a_filter(reader, pages):
    run_id = journal.Journal(seed=3).run_id
    reader.open(pages("many"), f"#search=nothing&sort=Run&open={run_id}")
    assert (reader.focus, reader.is_in_view("#rows .details")) == (run_id[:8], True)
    assert "were cleared" in reader.text("#notice")


def test_the_view_survives_a_reload_a_shared_address_and_going_back(reader, pages):
    def view():
        controls = [reader.page.input_value(name) for name in ("#search", "#facet")]
        return controls, reader.column("Run"), reader.page.locator("#rows .details").count()

    reader.open(pages("fleet"))
    whole = view()
    reader.page.locator("#search").press_sequentially("desk")
    searched = view()
    reader.page.select_option("#facet", "pass")
    reader.sort_by("Run")
    reader.open_row("68370746")
    chosen, fragment = view(), reader.fragment
    assert (chosen[0], len(chosen[1]), chosen[2]) == (["desk", "pass"], 6, 1)
    for _ in range(3):
        reader.go_back()
    assert view() == searched
    reader.go_back()
    assert view() == whole
    reader.open(pages("fleet"), fragment)
    assert view() == chosen
    reader.page.evaluate("window.isStale = true; setTimeout(() => location.reload())")
    reader.page.wait_for_function("() => !window.isStale && document.querySelector('.has-script')")
    assert view() == chosen


def test_a_cause_is_a_visible_filter_that_can_be_cleared(reader, pages):
    reader.open(pages("fleet")).page.click("button.cause")
    assert reader.column("Run") == IN_DOUBT
    assert (reader.focus, reader.is_in_view("#chosen-cause")) == ("chosen-cause", True)
    assert "a request's outcome is unknown" in reader.text("#chosen-cause")
    reader.page.keyboard.press("Enter")
    assert (len(reader.column("Run")), reader.focus, reader.fragment) == (22, "search", "")


def test_a_result_past_the_first_500_says_how_to_get_its_details(reader, pages, auditctl):
    reader.open(pages("many"), "#page=6").page.locator(".link a").last.click()
    assert "only the worst 500 results show what their files say" in reader.text("#rows .details")
    program, *arguments = shlex.split(reader.text(".details .command code"))
    assert (program, "get_order" in auditctl(*arguments, *SIGNED).out) == ("auditctl", True)


def test_the_reply_to_a_customer_can_be_copied(reader, pages):
    reply = reader.open(pages("package")).copy(reader.page.locator(".reply .copy"))
    assert reply.startswith("What happened\nIn turn 2 of 2")
    assert ("What to send next" in reply, "auditctl" in reply, "SHA-256" in reply) == (True, False, False)


def test_a_command_names_its_file_and_can_be_pasted(reader, auditctl):
    parent = journal.Journal().think()
    parent.delegate("helper")
    lines = parent.data().splitlines(keepends=True)
    started = next(number for number, line in enumerate(lines) if b"DelegationStarted" in line)
    save("it's here/run.jsonl", b"".join(lines[: started + 1]))
    auditctl("inspect", "it's here/run.jsonl", *SIGNED, *AS_PAGE)
    command = reader.open("page.html").copy(reader.page.locator(".command:has-text('auditctl') .copy"))
    assert shlex.split(command) == ["auditctl", "journal", "tree", "it's here/run.jsonl"]
    assert "FILE" not in reader.text()


def test_a_keyboard_reaches_the_results_in_two_keys_and_keeps_its_place(reader, pages):
    keyboard = reader.open(pages("many")).page.keyboard
    reader.page.focus("#skip-to-rows")
    assert reader.page.evaluate("document.querySelector('a, button, input, summary').id") == "skip-to-rows"
    keyboard.press("Enter")
    first = reader.column("Run")[0]
    assert reader.focus == first
    for details in (1, 0):
        keyboard.press("Enter")
        assert (reader.focus, reader.page.locator("#rows .details").count()) == (first, details)
    reader.page.focus("#rows th.link button")
    keyboard.press("Enter")
    assert reader.focus == "Run"
    reader.page.focus("#next")
    keyboard.press("Enter")
    assert (reader.focus, reader.text("#shown")) == (reader.column("Run")[0], "520 results. Showing 101 to 200.")


@pytest.mark.parametrize("width", [320, 800, 1160])
def test_a_narrow_screen_keeps_each_summary_and_does_not_scroll_sideways(reader, pages, width):
    reader.page.set_viewport_size({"width": width, "height": 700})
    for name in ("all", "many", "package", "runs", "calls", "risks", "status"):
        reader.open(pages(name)).print()
        assert reader.page.evaluate("document.documentElement.scrollWidth") <= width, name
    assert "broken at line 8" in reader.open(pages("all")).text("#rows .row")


def test_rows_have_time_status_and_tokens_and_sort_by_what_they_are(reader, pages):
    reader.open(pages("fleet"))
    assert [reader.column(name)[0] for name in ("Time (UTC)", "Status", "Tokens")] == [
        "2027-01-15 07:06",
        "unknown effects",
        "560",
    ]
    reader.sort_by("Run")
    assert reader.column("Run") == sorted(reader.column("Run"))
    for descending in (False, True):
        reader.sort_by("Tokens")
        amounts = [int(text.replace(",", "")) for text in reader.column("Tokens")]
        assert amounts == sorted(amounts, reverse=descending)


def test_a_node_of_the_family_leads_to_its_run(reader, pages):
    reader.open(pages("fleet")).page.click(".tree .tree a")
    reader.page.wait_for_selector("#rows .details")
    assert (reader.focus, reader.is_in_view("#rows .details")) == ("3bfbe317", True)
    reader.page.click("#rows .details dt:text-is('Parent') + dd a")
    reader.page.wait_for_selector("#rows .details dd:has-text('planner')")
    assert reader.focus == "cbd3f606"


def test_the_charts_show_the_newest_day_and_survive_a_long_name(reader, pages):
    assert reader.open(pages("fleet")).text(".charts tbody td") == "2027-01-15"
    reader.open(pages("many"))
    assert LONG_NAME in reader.text(".charts")
    widths = reader.page.eval_on_selector_all(".chart", "cells => cells.map(cell => cell.offsetWidth)")
    assert min(widths) > 100
    assert reader.page.eval_on_selector_all(".charts > div", "all => all.every(o => o.scrollWidth <= o.clientWidth)")


def test_every_table_has_a_title_every_finding_advice_and_no_backtick_shows(reader, pages):
    reader.open(pages("all")).print()
    untitled = "tables => tables.filter(table => !table.getAttribute('aria-label')).map(table => table.textContent)"
    assert reader.page.eval_on_selector_all("table", untitled) == []
    findings = reader.page.locator(".details .cards li")
    assert findings.count() == findings.filter(has_text="Next:").count() > 20
    assert "`" not in reader.text()


def test_time_lines_are_drawn_for_a_few_files(reader, auditctl):
    for path, bars in (("run.jsonl", 8), ("projection.json", 4), ("session.zip", 7)):
        auditctl("inspect", FIXTURES / path, *NOW, *AS_PAGE)
        assert reader.open("page.html").page.locator(".bar:visible").count() == bars


@pytest.mark.parametrize("command", ["inspect", "runs", "calls", "risks", "show", "status"])
def test_nothing_from_evidence_is_loaded_or_run(reader, auditctl, command):
    arguments = save_hostile()
    auditctl(*(arguments if command == "inspect" else (command, "in")), *AS_PAGE)
    reader.open("page.html").print()
    assert "<img src=x onerror=" in reader.text()
    assert reader.page.title().startswith("auditctl: ")
    assert reader.page.evaluate("[document.images.length, performance.getEntriesByType('resource').length]") == [0, 0]


def test_without_scripts_the_first_results_are_there_in_full(chromium, pages):
    context = chromium.page.context.browser.new_context(java_script_enabled=False)
    page = context.new_page()
    page.goto(Path(pages("many")).as_uri())
    assert page.inner_text("body").count("Authenticity: verified") == 100
    assert page.inner_text("#shown").startswith("The first 100 of 520 results.")
    assert not page.is_visible("#search")
    context.close()
