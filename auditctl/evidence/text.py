"""Text as people save it."""

import codecs

_MARKS = ((codecs.BOM_UTF8, "UTF-8"), (codecs.BOM_UTF16_LE, "UTF-16LE"), (codecs.BOM_UTF16_BE, "UTF-16BE"))


def to_utf8(data: bytes, errors: str = "strict") -> tuple[bytes, str | None]:
    """The bytes as UTF-8 without a byte-order mark, and the encoding that a mark named."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            rest = data[len(mark) :]
            return (rest if encoding == "UTF-8" else rest.decode(encoding, errors).encode()), encoding
    return data, None


def wide_encoding(data: bytes) -> str | None:
    """Names an encoding that is not read, so that a message can: UTF-32, or UTF-16 without a mark."""
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "UTF-32"
    head = data[:64]
    if len(head) >= 4 and any(not head[half::2].strip(b"\0") and b"\0" not in head[1 - half :: 2] for half in (0, 1)):
        return "UTF-16 without a byte-order mark"
    return None
