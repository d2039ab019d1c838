import pytest
from playwright.sync_api import sync_playwright

from auditctl.cli.main import run
from tests.harness import FIXTURES, NOW, SIGNED
from tests.producers import journal
from tests.reporters.page.browsers import Reader, installed, launch, new_page

FLEET = FIXTURES / "fleet"
LONG_NAME = "an-agent-whose-name-never-ends-" * 5


@pytest.fixture(scope="package")
def playwright():
    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="package", params=["chromium-light", "chromium-dark", "firefox-dark"])
def window(request, playwright):
    name, scheme = request.param.split("-")
    if not installed(name):
        pytest.skip(f"{name} is not installed")
    browser = launch(playwright, name, scheme)
    page = new_page(browser, scheme)
    page.browser_name, page.scheme = name, scheme
    yield Reader(page)
    browser.close()


@pytest.fixture
def reader(window):
    window.page.set_viewport_size({"width": 1280, "height": 800})
    window.errors.clear()
    yield window
    assert window.errors == []


@pytest.fixture
def chromium(reader):
    if reader.page.browser_name != "chromium":
        pytest.skip("Playwright can do this only in Chromium")
    return reader


@pytest.fixture(scope="session")
def pages(tmp_path_factory):
    """Makes a page once, by its name."""
    folder = tmp_path_factory.mktemp("pages")
    commands = {
        "all": ("inspect", FIXTURES, "--transcripts", "--allow", "trust/unsigned"),
        "fleet": ("inspect", FLEET),
        "shop": ("inspect", FLEET / "shop"),
        "many": ("inspect", folder / "many"),
        "package": ("inspect", FIXTURES / "session.zip", "--allow", "trust/unsigned"),
        "journal": ("inspect", FIXTURES / "interrupted.jsonl"),
        "runs": ("runs", FIXTURES, "--allow", "trust/unsigned"),
        "calls": ("calls", FLEET),
        "team": ("calls", FIXTURES / "team", "--allow", "trust/unsigned"),
        "risks": ("risks", FIXTURES / "team", "--allow", "trust/unsigned"),
        "status": ("status", FLEET, "--since", "2020-01-01"),
    }

    def page(name):
        path = folder / f"{name}.html"
        if not path.exists():
            for seed in range(520 if name == "many" else 0):
                made = journal.Journal(LONG_NAME if seed == 7 else "support-agent", seed=seed)
                made.think().call("get_order", "GET https://shop.example.com/orders/1").end().write(folder / "many")
            run(list(map(str, (*commands[name], *SIGNED, *NOW, "--format", "html", "--output", path))))
        return path

    return page
