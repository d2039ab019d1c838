"""Writes the parts of the manual that the code already knows, and makes the roff pages from the Markdown.

Run `python -m tests.tools.manual`. It needs pandoc.
"""

import hashlib
import re
import subprocess
from pathlib import Path

from tests.tools.reference import PARTS

FOLDER = Path(__file__).parents[2] / "man"
PAGES = sorted(FOLDER.glob("*.md"))
DATE = "2026-12-31"


def regenerated(page):
    """The page's Markdown, with each part between a `generated` comment and its `end` written anew."""

    def fill(match):
        name, *arguments = match[2].split()
        return "\n\n".join((match[1], *PARTS[name](*arguments), match[3]))

    return re.sub(r"(?ms)^(<!-- generated: ([\w ]+) -->)$.*?^(<!-- end -->)$", fill, page.read_text("utf-8"))


def section_of(page):
    return re.match(r"# [\w-]+\((\d)\)", page.read_text("utf-8"))[1]


def roff_path(page):
    return FOLDER / "roff" / f"{page.stem}.{section_of(page)}"


def stamp(page):
    """A comment in the roff page by which drift shows, even where pandoc is not installed."""
    return f'.\\" Made from {page.name}, SHA-256 {hashlib.sha256(page.read_bytes()).hexdigest()}\n'


def roff(page):
    body = page.read_text("utf-8").partition("\n")[2]
    body = re.sub(r"(?m)^## .*", lambda heading: heading[0].upper(), body)
    fields = {"title": page.stem.upper(), "section": section_of(page), "date": DATE, "header": "auditctl manual"}
    command = ["pandoc", "--from=gfm", "--to=man", "--standalone", "--shift-heading-level-by=-1"]
    command += [f"--variable={name}:{value}" for name, value in fields.items()]
    made = subprocess.run(command, input=body, capture_output=True, encoding="utf-8", check=True).stdout
    # Pandoc sets code in fonts that only some formatters have. Bold and roman are what a terminal shows in any case.
    made = re.sub(r'(?ms)^\.\\" Define V font.*?(?=^\.TH)', "", made)
    made = re.sub(r"(?m)^(\.S[HS] .*\n)\.PP\n", r"\1", made)  # a heading starts a paragraph by itself
    return re.sub(r"\\f\[VB?I?\]", r"\\f[B]", made).replace("\\f[C]", "\\f[R]") + stamp(page)


if __name__ == "__main__":
    for path in PAGES:
        path.write_text(regenerated(path), "utf-8")
        roff_path(path).write_text(roff(path), "utf-8")
