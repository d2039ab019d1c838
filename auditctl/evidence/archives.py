"""A zip or tar as a directory in memory."""

import posixpath
from collections.abc import Callable
from functools import partial

from auditctl.evidence import limits
from auditctl.evidence.compression import not_read
from auditctl.evidence.memory import InMemory
from auditctl.evidence.source import Form, Source
from auditctl.evidence.zips import Damaged, Entry, Zip
from auditctl.model import rules
from auditctl.model.errors import Unreadable
from auditctl.text.wording import size

_LONGEST_NAME = 4096


class Unpacked:
    """The members of an archive as a directory.

    Its root has the path `ARCHIVE!`, so a member's reads `ARCHIVE!/MEMBER`.
    """

    def __init__(self, path: str) -> None:
        self.root = InMemory(path + "!")
        self.names: list[str] = []
        self._entries = self._implied = self._bytes = self._name_bytes = 0

    def plain_names(self) -> set[str]:
        """Return the members' names without any empty or `.` step."""
        return {"/".join(step for step in name.split("/") if step not in ("", ".")) for name in self.names}

    def add(self, name: str, form: Form, load: Callable[[], bytes], length: int) -> None:
        """Add a member, and raise Unreadable if that takes the archive past a limit."""
        if len(name) > _LONGEST_NAME:
            raise Unreadable(rules.LIMIT, f"a member's name is longer than {_LONGEST_NAME:,} characters")
        made = self.root.place(name, form, load, length)
        self.names.append(name)
        self._entries += 1
        self._implied += made
        self._bytes += length
        self._name_bytes += len(name) * (made + 1)
        if max(self._entries, self._implied) > limits.ARCHIVE_ENTRIES:
            raise Unreadable(rules.LIMIT, f"the archive has more than {limits.ARCHIVE_ENTRIES:,} entries")
        if self._bytes > limits.ARCHIVE_BYTES:
            raise Unreadable(rules.LIMIT, f"the archive unpacks to more than {size(limits.ARCHIVE_BYTES)}")
        if self._name_bytes > limits.FILE_BYTES:
            raise Unreadable(rules.LIMIT, f"the archive's paths add up to more than {size(limits.FILE_BYTES)}")


def unpack_zip(path: str, archive: Zip) -> Unpacked:
    """Return a zip as a directory. Each member is inflated only when it is read."""
    unpacked = Unpacked(path)
    for entry in archive.entries:
        name = entry.name.replace("\\", "/")
        form = Form.DIRECTORY if name.endswith("/") else Form.LINK if entry.link else Form.FILE
        unpacked.add(name, form, partial(_inflate, archive, entry), entry.size)
    return unpacked


def _inflate(archive: Zip, entry: Entry) -> bytes:
    if entry.size > limits.MEMBER_BYTES:
        raise Unreadable(rules.LIMIT, f"the member is larger than the limit of {size(limits.MEMBER_BYTES)}")
    if wrapping := entry.unread_wrapping:
        raise not_read(wrapping)
    try:
        return archive.inflate(entry)
    except Damaged as error:
        raise Unreadable(rules.SYNTAX, f"the zip's member cannot be read: {error}") from None


def unpack_tar(source: Source, keep: Callable[[str], bool]) -> Unpacked:
    """Read a tar into a directory in memory. A member's content is dropped unless `keep` wants its name."""
    from auditctl.evidence.tars import members

    unpacked = Unpacked(source.path)
    contents: dict[str, bytes] = {}
    with source.stream() as stream:
        for member in members(stream, keep):
            content = member.content if member.same_as is None else contents.get(posixpath.normpath(member.same_as))
            if content is None:
                unpacked.add(member.name, Form.LINK, bytes, 0)
            else:
                contents[posixpath.normpath(member.name)] = content
                unpacked.add(member.name, member.form, partial(bytes, content), len(content))
    return unpacked
