"""Starts the browsers that are installed here, through Playwright, and reads what a page shows."""

import os
import shutil
from pathlib import Path

PROGRAMS = {"chromium": ("chromium", "chromium-browser", "google-chrome"), "firefox": ("firefox", "firefox-esr")}


def installed(name):
    return next(filter(None, map(shutil.which, PROGRAMS[name])), None)


def launch(playwright, name, scheme="light"):
    if name == "chromium":
        return playwright.chromium.launch(executable_path=installed(name))
    # A stock Firefox is driven through WebDriver BiDi, which cannot emulate a colour scheme, so a preference sets it.
    preferences = {"layout.css.prefers-color-scheme.content-override": 0 if scheme == "dark" else 1}
    return playwright.firefox.launch(
        channel="moz-firefox", executable_path=installed(name), firefox_user_prefs=preferences
    )


def new_page(browser, scheme="light"):
    return browser.new_page(color_scheme=scheme if browser.browser_type.name == "chromium" else "null")


def axe_script():
    """The source of axe-core, if `npm install axe-core` has put it on $NODE_PATH."""
    candidates = (Path(folder, "axe-core/axe.min.js") for folder in os.environ.get("NODE_PATH", "").split(os.pathsep))
    return next((path.read_text("utf-8") for path in candidates if path.is_file()), None)


class Reader:
    """A person at a page."""

    def __init__(self, page):
        self.page, self.errors = page, []
        page.set_default_timeout(15_000)
        page.on("pageerror", lambda error: self.errors.append(str(error)))

    def open(self, path, fragment=""):
        self.page.goto("about:blank")
        self.page.goto(Path(path).resolve().as_uri() + fragment)
        return self

    def column(self, name):
        cells = f'#rows .row > td[data-label="{name}"]'
        return self.page.eval_on_selector_all(cells, "cells => cells.map(cell => cell.textContent)")

    def search(self, words):
        self.page.fill("#search", words)

    def sort_by(self, name):
        self.page.locator("#rows th button", has_text=name).first.click()

    def open_row(self, text):
        self.page.locator("#rows .row", has_text=text).first.locator(".link a").click()

    def text(self, selector="body"):
        return " ".join(self.page.inner_text(selector).split())

    def is_in_view(self, selector):
        script = "one => { const top = one.getBoundingClientRect().top; return top > -1 && top < innerHeight }"
        return self.page.eval_on_selector(selector, script)

    def go_back(self):
        self.page.evaluate("new Promise(done => { addEventListener('popstate', () => done()); history.back() })")

    def print(self):
        """What the browser does when its print dialog opens."""
        self.page.evaluate("dispatchEvent(new Event('beforeprint'))")

    def copy(self, button):
        """Presses a button, and returns what it put on the clipboard, by pasting that."""
        button.click()
        button.and_(self.page.get_by_text("Copied")).wait_for()
        self.page.evaluate("document.body.appendChild(document.createElement('textarea')).focus()")
        self.page.keyboard.press("ControlOrMeta+v")
        self.page.wait_for_function("() => document.activeElement.value")
        return self.page.evaluate("(area => { area.remove(); return area.value })(document.activeElement)")

    @property
    def fragment(self):
        return self.page.evaluate("location.hash")

    @property
    def focus(self):
        return self.page.evaluate("document.activeElement.id || document.activeElement.textContent")
