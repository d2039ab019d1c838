"""The file that lists the routes which the gate always refuses."""

from __future__ import annotations

import io
import re

from auditctl.evidence import limits
from auditctl.evidence.source import Source
from auditctl.kinds.catalog import rules, templates
from auditctl.kinds.catalog.model import MUTATING, Route
from auditctl.model import rules as general
from auditctl.model.errors import Unreadable
from auditctl.model.findings import Findings
from auditctl.text.quoting import quote

HTTP_METHODS = ("GET", "HEAD", "OPTIONS", *MUTATING)
Exclusions = frozenset[Route] | None  # None if no list was given


def load_exclusions(source: Source, out: Findings) -> frozenset[Route]:
    """Read an exclusion list, which has a method and a route template on each line."""
    try:
        text = source.read(limits.SETTINGS_BYTES).decode("utf-8-sig")
    except UnicodeDecodeError:
        raise Unreadable(general.SYNTAX, "the exclusion list is not UTF-8 text", advice="Save it as UTF-8.") from None
    routes = set()
    for number, whole in enumerate(io.StringIO(text, newline="\n"), 1):
        line = whole.removesuffix("\n").removesuffix("\r").strip(" \t")
        if not line or line.startswith("#"):
            continue
        method, _, path = re.sub("[ \t]+", " ", line, count=1).partition(" ")
        if method not in HTTP_METHODS:
            out.add(
                rules.BAD_EXCLUSION, f"{quote(line)}: it does not start with an HTTP method in upper case", line=number
            )
        elif problem := templates.template_problem(path):
            out.add(rules.BAD_EXCLUSION, f"{quote(line)}: {problem}", line=number)
        routes.add(Route(path, method))
    return frozenset(routes)


def count_exclusions(excluded: Exclusions, out: Findings) -> int | None:
    """Return how many routes are excluded. If no list was given, add a note and return None."""
    if excluded is None:
        out.add(rules.NO_EXCLUSIONS, "without --exclusions, no route is taken as excluded")
        return None
    return len(excluded)
