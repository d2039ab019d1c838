"""Joins the page's styles and scripts, which are kept in small files so that they can be read and linted."""

import re
from base64 import b64encode
from functools import cache
from hashlib import sha256
from importlib.resources import files

_STYLES = ("theme", "blocks", "causes", "listing", "narrow", "print")
# Each script comes after those that it imports.
_SCRIPTS = (
    *("elements", "address", "search", "rows", "timeline", "table", "totals", "suggestions"),
    *("save", "copy", "print", "listing", "controls", "main"),
)


def _joined(folder: str, names: tuple[str, ...], suffix: str) -> str:
    return "".join(files(__package__).joinpath(folder, name + suffix).read_text("utf-8") for name in names)


def styles() -> str:
    """Return the style sheet."""
    return _joined("styles", _STYLES, ".css")


@cache
def script() -> str:
    """Return the modules as one, without the statements by which they import from each other."""
    return re.sub(r"(?m)^import [^;]*;\n|^export ", "", _joined("scripts", _SCRIPTS, ".js"))


def security_policy() -> str:
    """Return the content security policy, which lets the page load nothing and run only that script."""
    digest = b64encode(sha256(script().encode()).digest()).decode()
    return (
        f"default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{digest}'; "
        "base-uri 'none'; form-action 'none'"
    )
