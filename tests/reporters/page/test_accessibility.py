"""The checks of axe-core, on every sort of page."""

import pytest

from tests.reporters.page.browsers import axe_script

VIOLATIONS = """async () => (await axe.run()).violations.map(
    (rule) => `${rule.id}: ${rule.nodes[0].html} ${rule.nodes[0].failureSummary}`
)"""


def test_the_page_follows_the_colour_scheme(reader, pages):
    background = reader.open(pages("journal")).page.evaluate("getComputedStyle(document.body).backgroundColor")
    assert (background == "rgb(255, 255, 255)") == (reader.page.scheme == "light")


@pytest.mark.skipif(not axe_script(), reason="axe-core is not on $NODE_PATH")
@pytest.mark.parametrize(
    ("name", "width"),
    [
        ("fleet", 1280),
        ("shop", 375),
        ("package", 1280),
        ("journal", 375),
        ("runs", 1280),
        ("calls", 1280),
        ("risks", 1280),
        ("status", 375),
    ],
)
def test_axe_finds_no_violation(reader, pages, name, width):
    reader.page.set_viewport_size({"width": width, "height": 800})
    reader.open(pages(name))
    if reader.page.locator("#rows").count():
        reader.page.locator(".link a").first.click()
    reader.page.evaluate(axe_script() + ";0")
    assert reader.page.evaluate(VIOLATIONS) == []
