"""Reads the files of a backend, which workers may be changing. No link is followed and no lock is taken."""

from __future__ import annotations

from typing import Any, NamedTuple

from auditctl.evidence.jsontext import Parsed, parse_json
from auditctl.evidence.limits import MIB
from auditctl.evidence.names import is_sidecar
from auditctl.evidence.source import Form, Source
from auditctl.kinds.portfolio import rules
from auditctl.kinds.shared.documents import check_secrets, note_mark
from auditctl.model import rules as general
from auditctl.model.errors import Unreadable
from auditctl.model.findings import Findings
from auditctl.model.rules import Rule


class Loaded(NamedTuple):
    """A backend's file, read as JSON. If it is not JSON, `problem` says why."""

    parsed: Parsed
    problem: str | None = None

    @property
    def value(self) -> Any:
        """The file's JSON value."""
        return self.parsed.value


def load(file: Source | None, member: str, limit: int | None = None) -> Loaded | None:
    """Read a backend's file, or return None if it is absent.

    A file past `limit` raises Unreadable. Without a limit, a file of more than 1 MiB counts as not JSON.
    """
    if file is None:
        return None
    if file.form is not Form.FILE:
        return Loaded(Parsed(), f"it is {file.form.value}, not a regular file")
    try:
        return Loaded(parse_json(file.read_stored(limit or MIB)).strict())
    except Unreadable as refusal:
        if refusal.rule is general.MISSING:
            return None
        if refusal.rule is general.SYNTAX or (refusal.rule is general.LIMIT and limit is None):
            return Loaded(Parsed(), refusal.message)
        refusal.member = member
        raise


def check_json(loaded: Loaded, corrupt: Rule, out: Findings) -> bool:
    """Whether it is JSON. If so, a byte-order mark and any secrets in it are reported."""
    if loaded.problem:
        out.add(corrupt, loaded.problem)
        return False
    note_mark(loaded.parsed.mark, rules.BACKEND_ENCODING, out)
    check_secrets(loaded.value, rules.SECRET, out)
    return True


def listing(folder: Source | None) -> dict[str, Source]:
    """The entries of a directory inside the backend, by name."""
    if folder is None or folder.form is not Form.DIRECTORY:
        return {}
    try:
        return {name: entry for name, entry in folder.children().items() if not is_sidecar(name)}
    except Unreadable as refusal:
        if refusal.rule is general.MISSING:
            return {}
        refusal.member = folder.name
        raise
