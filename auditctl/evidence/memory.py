"""Evidence held in memory: the members of an archive, or bytes that a caller has."""

from __future__ import annotations

import io
from collections.abc import Callable, Mapping
from typing import IO

from auditctl.evidence.source import Form, Source
from auditctl.model import rules
from auditctl.model.errors import Unreadable
from auditctl.text.quoting import quote

_DEEPEST = 256


class InMemory(Source):
    """A file or directory that is not on disk. `load` gives a file's bytes when they are wanted."""

    def __init__(
        self,
        path: str,
        form: Form = Form.DIRECTORY,
        load: Callable[[], bytes] = bytes,
        length: int | None = None,
        folder: InMemory | None = None,
    ) -> None:
        super().__init__(path, form)
        self._load, self._length, self._folder = load, length, folder
        self._children: dict[str, InMemory] = {}
        self._renamed: Mapping[str, str] | None = None
        self.archived = folder is not None

    def _open(self) -> IO[bytes]:
        if self.form is not Form.FILE:
            raise Unreadable(rules.ACCESS, f"it is {self.form.value}, not a regular file")
        return io.BytesIO(self._load())

    def stored_size(self) -> int | None:
        return self._length

    def parent(self) -> Source | None:
        return self._folder

    def children(self) -> dict[str, Source]:
        return dict(self._children)

    def child(self, name: str) -> Source | None:
        return self._children.get(name)

    def _renamed_files(self) -> Mapping[str, str]:
        if self._renamed is None:
            self._renamed = super()._renamed_files()
        return self._renamed

    def place(self, name: str, form: Form, load: Callable[[], bytes] = bytes, length: int = 0) -> int:
        """Add a member under this directory. Returns how many directories had to be made for it."""
        steps = [step for step in name.split("/") if step not in ("", ".")]
        if len(steps) > _DEEPEST:
            raise Unreadable(rules.LIMIT, f"a member lies more than {_DEEPEST} directories deep")
        folder, made = self, 0
        for depth, step in enumerate(steps, 1):
            wanted = form if depth == len(steps) else Form.DIRECTORY
            there = folder._children.get(step)
            if there is None:
                there = folder._children[step] = InMemory(f"{folder.path}/{step}", wanted, load, length, folder)
                made += depth < len(steps)
            elif not (wanted is there.form is Form.DIRECTORY):
                message = f"two members are named {quote('/'.join(steps[:depth]), 200)}, so one would hide the other"
                raise Unreadable(rules.SYNTAX, message, advice="Make the archive again from the project's directory.")
            folder = there
        return made


def from_bytes(path: str, data: bytes) -> Source:
    """Return a file with these bytes and no neighbours."""
    return InMemory(path, Form.FILE, lambda: data, len(data))
