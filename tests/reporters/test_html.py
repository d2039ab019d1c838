"""The HTML report in a real browser."""

import re
from pathlib import Path

import pytest

from tests.harness import FIXTURES, NOW, SIGNED, needs, save
from tests.reporters.browser import chromium
from tests.reporters.hostile import save_hostile

pytestmark = needs("chromium")
ALL = "inspect", FIXTURES, *SIGNED, *NOW, "--allow", "trust/unsigned"
SHOWN = """[...document.querySelectorAll('#results tbody tr')]
    .filter(row => row.offsetHeight).map(row => row.cells[%d].innerText)"""


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("profile")) as opened:
        yield opened


@pytest.fixture
def show(auditctl, page):
    def open_report(*arguments, scheme="light"):
        auditctl(*arguments, "--format", "html", "--output", "report.html")
        page.open(Path("report.html"), scheme)

    return open_report


def test_the_table_can_be_sorted_and_filtered(show, page):
    show(*ALL)
    assert page.evaluate(SHOWN % 0)[0] == "INVALID"
    for direction in (False, True):
        page.evaluate("document.querySelectorAll('th button')[4].click()")
        kinds = page.evaluate(SHOWN % 4)
        assert kinds == sorted(kinds, reverse=direction)
    page.evaluate("document.getElementById('filter').focus()")
    page.send("Input.insertText", text="unknown-effect")
    assert page.evaluate(SHOWN % 1) == ["helpdesk", "helpdesk", "shop", "interrupted.jsonl"]


def test_timelines_and_the_family_are_drawn(show, page):
    for path, bars in (("run.jsonl", 8), ("projection.json", 4), ("session.zip", 7)):
        show("inspect", FIXTURES / path)
        assert page.evaluate("[...document.querySelectorAll('.bar')].filter(bar => bar.offsetWidth).length") == bars
    show("inspect", FIXTURES / "family", *SIGNED)
    assert page.evaluate("document.querySelectorAll('.tree .tree li').length") == 2


def test_it_loads_nothing_and_runs_nothing_from_evidence(show, page):
    show(*save_hostile())
    assert page.evaluate("[document.title, document.images.length]") == ["auditctl: unreadable", 0]
    assert "<img src=x" in page.evaluate("document.body.innerText")
    assert (len(page.seen("Network.requestWillBeSent")), page.seen("Log.entryAdded")) == (1, [])


def test_a_cause_filters_the_rows_by_keyboard(show, page):
    show("inspect", FIXTURES / "fleet", *SIGNED, *NOW)
    for key, code, text in (("Tab", 9, ""), ("Enter", 13, "\r")):
        page.send("Input.dispatchKeyEvent", type="keyDown", key=key, windowsVirtualKeyCode=code, text=text)
    assert page.evaluate("document.activeElement.getAttribute('aria-pressed')") == "true"
    assert len(page.evaluate(SHOWN % 0)) == int(page.evaluate("document.activeElement.lastChild.innerText")) < 22
    titles = page.evaluate("[...document.querySelectorAll('.charts h2')].map(title => title.innerText)")
    assert titles == ["Runs by day and status", "Tokens by agent (a lower bound)"]


def test_thousands_of_rows_come_a_page_at_a_time_and_fit_a_phone(show, page):
    show("inspect", "--files-from", save("list", f"{FIXTURES}/run.jsonl\n" * 150), *SIGNED)
    assert len(page.evaluate(SHOWN % 0)) == 100
    page.evaluate("document.getElementById('more').click()")
    assert len(page.evaluate(SHOWN % 0)) == 150
    page.send("Emulation.setDeviceMetricsOverride", width=375, height=700, deviceScaleFactor=1, mobile=False)
    show(*ALL)
    assert page.evaluate("document.documentElement.scrollWidth") <= 375
    page.send("Emulation.clearDeviceMetricsOverride")


def luminance(colour):
    channels = [int(value) / 255 for value in re.findall(r"\d+", colour)[:3]]
    linear = [value / 12.92 if value <= 0.04045 else ((value + 0.055) / 1.055) ** 2.4 for value in channels]
    return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]


COLOURS = """[...document.querySelectorAll('body, body *')].filter(element => element.innerText).map(element => {
    let behind = element;
    while (getComputedStyle(behind).backgroundColor === 'rgba(0, 0, 0, 0)') behind = behind.parentElement;
    return [getComputedStyle(element).color, getComputedStyle(behind).backgroundColor];
})"""


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_all_text_has_the_contrast_of_wcag_aa(show, page, scheme):
    show(*ALL, scheme=scheme)
    pairs = page.evaluate(COLOURS)
    assert (luminance(pairs[0][1]) < 0.1) == (scheme == "dark")
    for pair in set(map(tuple, pairs)):
        darker, lighter = sorted(map(luminance, pair))
        assert (lighter + 0.05) / (darker + 0.05) >= 4.5, pair
