"""Recognises what a failed download or checkout leaves in a file's place."""

import re

_HTTP_ERROR = (
    r"(?i)(?:HTTP/[0-9.]+ |error:? )?[45][0-9][0-9]\b"
    r"|not found|forbidden|unauthori[sz]ed|access denied|bad (?:gateway|request)|internal server error"
    r"|service unavailable|gateway time-?out|too many requests|upstream connect error"
)
_ERROR_MEMBER = r'(?i)"(?:errors?|message|detail)"\s*:'


def stand_in(text: str) -> str | None:
    """Say what a file is, if its first characters are those of a Git LFS pointer or of a server's error page."""
    start = text[:1000].lstrip()
    if start.startswith("version https://git-lfs"):
        return "a Git LFS pointer, so the file itself was not fetched; run `git lfs pull`"
    if start.startswith("<"):
        return "HTML or XML, perhaps an error page saved in its place"
    if re.match(_HTTP_ERROR, start):
        return "a server's error message, saved in its place"
    return None


def is_error_reply(text: str) -> bool:
    """Whether a text is a short JSON object of the sort with which an API refuses a request."""
    return len(text) < 4000 and text.lstrip().startswith("{") and re.search(_ERROR_MEMBER, text) is not None
