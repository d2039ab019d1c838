"""Stage 1: the entries of a zip, or the files of a directory. Limits are judged before anything is inflated."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple
from unicodedata import normalize

from auditctl.evidence.limits import MIB
from auditctl.evidence.names import is_sidecar
from auditctl.evidence.source import Form, Source
from auditctl.evidence.zips import Entry, Zip
from auditctl.kinds.package import rules
from auditctl.model import rules as general
from auditctl.model.errors import Unreadable
from auditctl.model.findings import Findings
from auditctl.text.quoting import quote
from auditctl.text.wording import size


def safe_path(path: Any) -> str | None:
    """The path without empty and `.` segments, or None if it could lead outside."""
    if type(path) is not str or path.startswith("/") or "\\" in path or "\0" in path:
        return None
    steps = [step for step in path.split("/") if step not in ("", ".")]
    return None if ".." in steps else "/".join(steps) or None


def folded(name: str) -> str:
    """Two names collide if this is equal, as it is on some file systems."""
    return normalize("NFKC", name).casefold()


FILE_BYTES = 128 * MIB
ENTRIES = 4096
ENTRY_BYTES = 64 * MIB
TOTAL_BYTES = 256 * MIB
RATIO = 200
_TOO_LARGE = "OpenAI4S refuses it too. Ask for an export with fewer or smaller files in the workspace."


class Stored(NamedTuple):
    """One member of a package, not yet read. `load` can raise Damaged, and is never called if there is an objection."""

    name: str
    size: int
    load: Callable[[], bytes]
    objection: str | None = None


def is_clutter(path: str) -> bool:
    """Whether a desktop, and not the exporter, puts a file of this name into a directory."""
    return is_sidecar(path) or path.lower().rpartition("/")[2] == "desktop.ini"


def list_entries(source: Source) -> list[Stored]:
    """List the members of a zip or a directory, and raise Unreadable if they are past a limit."""
    entries = []
    total = 0
    for entry in _files(source) if source.form is Form.DIRECTORY else _zipped(source):
        entries.append(entry)
        total += entry.size
        if entry.size > ENTRY_BYTES:
            raise _limit(f"it has {entry.size:,} bytes; the limit is {size(ENTRY_BYTES)}", entry.name)
        if total > TOTAL_BYTES:
            raise _limit(f"its members add up to more than {size(TOTAL_BYTES)}")
    return entries


def _limit(message: str, member: str | None = None) -> Unreadable:
    return Unreadable(general.LIMIT, message, member=member, advice=_TOO_LARGE)


def require_few(number: int) -> None:
    """Raise Unreadable if a package has more members than OpenAI4S takes."""
    if number > ENTRIES:
        raise _limit(f"it has more than {ENTRIES:,} members")


def _zipped(source: Source) -> Iterator[Stored]:
    archive = Zip(source.read(FILE_BYTES), ENTRIES)
    for entry in archive.entries:
        if entry.size > RATIO * entry.compressed_size:
            message = f"{entry.compressed_size:,} bytes would inflate to {entry.size:,}; the limit is {RATIO} times"
            raise _limit(message, entry.name)
        yield Stored(entry.name, entry.size, partial(archive.inflate, entry), _objection(entry))


def _objection(entry: Entry) -> str | None:
    objections = (
        (entry.name.endswith("/"), "it is a directory entry"),
        (entry.link, "it is a symbolic link"),
        (entry.encrypted, "it is encrypted"),
        (not entry.supported, f"its compression method is {entry.method}; expected stored or deflated"),
    )
    return next((text for applies, text in objections if applies), None)


def _files(root: Source) -> Iterator[Stored]:
    pending, number = [("", root)], 0
    while pending:
        prefix, folder = pending.pop()
        for name, child in sorted(folder.children().items()):
            if child.form is Form.DIRECTORY:
                pending.append((f"{prefix}{name}/", child))
                continue
            number += not is_clutter(name)
            require_few(number)
            objection = None if child.form is Form.FILE else f"it is {child.form.value}"
            yield Stored(prefix + name, child.stored_size() or 0, partial(child.read_stored, ENTRY_BYTES), objection)


def usable_entries(entries: list[Stored], out: Findings) -> dict[str, Stored]:
    """Return the members by their normalised names, and report those that are unsafe or collide."""
    usable: dict[str, Stored] = {}
    seen: dict[str, str] = {}
    for entry in entries:
        name = safe_path(entry.name)
        if name is None or entry.objection:
            unsafe = "its name is empty, is absolute, or has a backslash, a NUL or a '..' segment"
            out.add(rules.ZIP_ENTRY, entry.objection or unsafe, member=entry.name)
        elif folded(name) in seen:
            out.add(rules.ZIP_DUPLICATE, f"its name collides with {quote(seen[folded(name)])}", member=entry.name)
        else:
            seen[folded(name)] = entry.name
            usable[name] = entry
    return usable
