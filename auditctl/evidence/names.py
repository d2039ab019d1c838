"""What a file's name says about it, before the file is opened."""

import re
from functools import lru_cache
from typing import NamedTuple

# The endings of compressed files and archives that are not read, with the name of each format.
UNREAD_ENDINGS = {
    ".lz4": "LZ4",
    ".lz": "lzip",
    ".lzma": "LZMA",
    ".br": "Brotli",
    ".z": "Unix compress",
    ".7z": "7z",
    ".rar": "RAR",
}
_TAR_ENDINGS = (".tar", ".tgz", ".tbz", ".tbz2", ".txz", ".tzst")
_ARCHIVE_ENDINGS = (".zip", ".7z", ".rar", *_TAR_ENDINGS)
_ENDINGS = (".jsonl", ".json", ".ndjson", *_ARCHIVE_ENDINGS)
# A project can hold many databases, so only those with the name of a runtime's own are looked into.
_DATABASE = re.compile(r"(?:.*/)?opencode[^/]*\.db")
# One suffix that rotation or compression adds, such as .1, -20270116 or .gz.
_SUFFIX = re.compile(r"(?:[._-][0-9][0-9tz:]*|\.(?:gz|bz2|xz|zstd?|lz4?|lzma|br|z))\Z")
_MOST_SUFFIXES = 12
_SIDECARS = (".ds_store", "thumbs.db", ".directory")


class Name(NamedTuple):
    """A file's name in lower case, split into the name that it was written under and the suffixes added since."""

    bare: str
    suffixes: tuple[str, ...] = ()

    @property
    def is_searched(self) -> bool:
        """Whether a search takes notice of a file with this name."""
        return self.bare.endswith(_ENDINGS) or self.is_database

    @property
    def is_database(self) -> bool:
        """Whether it is the name of a database in which a runtime keeps its records."""
        return self.bare.endswith(".db") and _DATABASE.fullmatch(self.bare) is not None

    @property
    def is_archive(self) -> bool:
        """Whether it is the name of an archive."""
        return self.bare.endswith(_ARCHIVE_ENDINGS)

    @property
    def is_tar(self) -> bool:
        """Whether it is the name of a tar."""
        return self.bare.endswith(_TAR_ENDINGS)

    @property
    def is_usual(self) -> bool:
        """Whether producers and their users commonly keep evidence under such a name, with at most one compression."""
        is_usual = self.bare.endswith((".json", ".jsonl", ".ndjson", ".zip", ".tar", ".tgz")) or self.is_database
        return is_usual and self.suffixes in ((), (".gz",), (".zst",))

    @property
    def unread_wrapping(self) -> str | None:
        """The name of a compression that the file's name shows and that is not read, if there is one."""
        for ending in (self.bare[self.bare.rfind(".") :], *self.suffixes):
            if ending in UNREAD_ENDINGS:
                return UNREAD_ENDINGS[ending]
        return None


@lru_cache(maxsize=64)
def split_name(name: str) -> Name:
    """Take the suffixes of rotation and compression off a name. A name of no known ending is left whole."""
    bare = name.lower()
    suffixes: list[str] = []
    while not bare.endswith(_ENDINGS):
        suffix = _SUFFIX.search(bare[-32:])
        if suffix is None or len(suffixes) == _MOST_SUFFIXES:
            return Name(name.lower())
        suffixes.insert(0, suffix[0])
        bare = bare.removesuffix(suffix[0])
    return Name(bare, tuple(suffixes))


def has_suffixes(name: str) -> bool:
    """Whether a name shows that its file was rotated or compressed. This is quick for the usual names."""
    return not name.endswith(_ENDINGS) and bool(split_name(name).suffixes)


def is_searched(name: str) -> bool:
    """Whether a search takes notice of a file with this name. This is quick for the usual names."""
    return name.endswith(_ENDINGS) or split_name(name).is_searched


def is_sidecar(path: str) -> bool:
    """Whether a desktop put this file beside others to hold their metadata."""
    name = path.lower().rpartition("/")[2]
    # Windows keeps the colon of an alternate stream's name as U+F03A when it is copied into WSL.
    return name.startswith("._") or name in _SIDECARS or name.endswith((":zone.identifier", "\uf03azone.identifier"))
