"""Edits a TOML file of the user's, keeping its comments, its layout and its line ends."""

from collections.abc import Mapping
from typing import Any

import tomlkit

from auditctl.evidence.settings import setting_text

NEW_FILE = b"version = 1\n"


class Document:
    """A file that is known to be valid TOML. `root` can be changed as a dictionary can."""

    def __init__(self, data: bytes) -> None:
        text = setting_text(data, "the file")
        self._line_end = "\r\n" if "\r\n" in text else "\n"
        self.root: Any = tomlkit.parse(text.replace("\r\n", "\n"))

    @property
    def text(self) -> str:
        """The file as it now stands, with LF at the end of each line."""
        return tomlkit.dumps(self.root)

    def saved(self, text: str | None = None) -> bytes:
        """Return the file, or another text for it, with the line ends that it had."""
        return (self.text if text is None else text).replace("\n", self._line_end).encode()

    def is_inline(self, name: str) -> bool:
        """Whether the tables of this name are written as one list, and not each under a heading."""
        return isinstance(self.root.get(name), tomlkit.items.Array)

    def with_tables(self, name: str, *entries: Mapping[str, Any], comment: str = "") -> bytes:
        """Return the file with more tables of this name, in the style that the others have. A list takes no comment."""
        if not self.is_inline(name):
            added = "".join(f"\n[[{name}]]\n{tomlkit.dumps(entry)}" for entry in entries)
            return self.saved(self.text.rstrip("\n") + ("\n\n# " + comment if comment else "\n") + added)
        for entry in entries:
            inline = tomlkit.inline_table()
            inline.update(entry)
            self.root[name].append(inline)
        return self.saved()
