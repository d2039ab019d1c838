"""A journal's links to its children, its parent and its budget's root. A path in a record is never opened."""

import re
from typing import Any, Literal, NamedTuple

from auditctl.kinds.journal.read.events import REFERENCE
from auditctl.text.quoting import quote
from auditctl.validators.shapes import UUID

Role = Literal["child", "parent", "budget root"]
_PATH = r"(?s)(.*)/\.symbiont/governed/([^/.]*)\.([^/.]*)\.jsonl"


class Link(NamedTuple):
    """A sound link to another journal of the same project."""

    role: Role
    line: int
    agent_id: str
    run_id: str

    @property
    def file_name(self) -> str:
        """The name of the journal that the link leads to."""
        return f"{self.agent_id}.{self.run_id}.jsonl"


class Links:
    """The links of one journal. All must name the same project and key, or they are not followed."""

    def __init__(self, key: str | None) -> None:
        self.sound: list[Link] = []
        self.faults: list[tuple[int, str]] = []
        self.claimed_key: str | None = None
        self._key = key
        self._directory: str | None = None

    def add(self, role: Role, reference: Any, line: int, agent_id: str | None = None) -> Link | None:
        """Record a link, and return it if it may be followed."""
        found = self._read(reference, agent_id)
        if isinstance(found, str):
            self.faults.append((line, f"the link to the {role} {found}"))
            return None
        self.sound.append(Link(role, line, *found))
        return self.sound[-1]

    def claim(self, public_key: str) -> None:
        """Remember the first public key that the journal names for itself."""
        if self.claimed_key is None:
            self.claimed_key = public_key

    def _read(self, reference: Any, agent_id: str | None) -> tuple[str, str] | str:
        if not REFERENCE.holds(reference):
            return "is not a run_id, a path and a public_key"
        self.claim(reference["public_key"])
        if self._key is None:
            self._key = reference["public_key"]
        path = re.fullmatch(_PATH, reference["path"])
        if not path or not UUID.holds(path[2]) or path[3] != reference["run_id"] or agent_id not in (None, path[2]):
            return f"has the path {quote(reference['path'], 200)}, not that run's journal in .symbiont/governed"
        if self._directory is None:
            self._directory = path[1]
        if path[1] != self._directory:
            return f"leads to the project {quote(path[1])}, and an earlier one to {quote(self._directory)}"
        if reference["public_key"] != self._key:
            return f"names the key {quote(reference['public_key'], 16)}, not {quote(self._key, 16)}"
        return path[2], path[3]
