"""Finds the private parts of URLs: the user, the query, and a segment of the path that is a credential."""

from collections.abc import Iterator

from auditctl.text.secrets import compiled

# A password may hold a raw / ? or #, so after `user:` and anything but a port, the user part runs to the first @.
_URL_USER = r"://(?:([^\s/?#]*)@|([^\s/?#:\[]*+:(?![0-9]*+(?:[\s/?#]|$))(?:(?!://)[^\s@])*+)@)"
_URL_QUERY = r"://[^\s?#]*+(?:[?#](\S++))?"
_URL_PATH = r"://([^\s/?#]*+)([^\s?#\"'<>]*+)"
# After one of these, in a host or earlier in a path, a long opaque segment is what authorises the request.
_CREDENTIAL_CONTEXT = r"hook|/services/|/trigger|/(?:token|key|secret|auth|bot|invite|reset)s?/"
_BOT_TOKEN = r"(?:bot)?[0-9]{5,}(?::|%3[aA])[\w-]{20,}"
_UUID = r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"


def url_spans(text: str) -> Iterator[tuple[int, int]]:
    """Yield where each private part starts and ends."""
    if "@" in text:
        yield from (match.span(match.lastindex or 1) for match in compiled(_URL_USER).finditer(text))
    if "?" in text or "#" in text:
        for match in compiled(_URL_QUERY).finditer(text):
            if query := (match[1] or "").rstrip("\"'),.;:>"):
                yield match.start(1), match.start(1) + len(query)
    for url in compiled(_URL_PATH).finditer(text):
        segments = list(compiled(r"[^/]{16,}+").finditer(text, *url.span(2)))
        context = compiled(_CREDENTIAL_CONTEXT).search(url[0].lower()) if segments else None
        for segment in segments:
            is_in_context = context is not None and url.start() + context.end() <= segment.start()
            bare = segment[0].rstrip("),.;:")
            if _is_credential(bare, is_in_context):
                yield segment.start(), segment.start() + len(bare)


def _is_credential(segment: str, is_in_context: bool) -> bool:
    """Whether a segment of a URL's path looks like a credential, and not like an id, a digest or a few words."""
    if compiled(_BOT_TOKEN).fullmatch(segment):
        return True
    if not compiled(r"[\w=+~%.-]++").fullmatch(segment) or segment.isdigit() or compiled(_UUID).fullmatch(segment):
        return False
    longest = max(compiled(r"[_.-]").split(segment), key=len)
    has_digit = any(map(str.isdigit, segment))
    has_both_cases = segment not in (segment.lower(), segment.upper())
    if is_in_context:
        return len(longest) >= 16 or (has_digit and has_both_cases)
    # Outside a webhook, an id with a prefix (cus_..., ord-...) and a file's name are left alone.
    return segment == longest and len(segment) >= 32 and has_digit and has_both_cases
