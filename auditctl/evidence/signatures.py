"""Tells a zip or a tar by its first bytes, without loading the code that reads one."""

BLOCK = 512
_CHECKSUM = slice(148, 156)


def looks_like_zip(head: bytes) -> bool:
    """Whether content starts as a zip does."""
    return head.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def looks_like_tar(head: bytes) -> bool:
    """Whether content starts with a tar's header. The oldest dialect and a volume label have only their checksum."""
    if head[257:265].startswith((b"ustar\0", b"ustar  \0")):
        return True
    recorded = head[_CHECKSUM].strip(b" \0")
    if len(head) < BLOCK or b"\0" not in head[:BLOCK] or not recorded.isdigit():
        return False
    computed = sum(head[:BLOCK]) - sum(head[_CHECKSUM]) + 8 * ord(" ")
    return recorded.lstrip(b"0") == b"%o" % computed


def looks_like_database(head: bytes) -> bool:
    """Whether a file starts as an SQLite database does."""
    return head.startswith(b"SQLite format 3\0")
