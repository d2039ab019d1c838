"""Route templates, such as `/api/file/{sContainerId}/{sFilePath:path}`."""

import re

_PLACEHOLDER = re.compile(r"\{([A-Za-z_][A-Za-z0-9_]*+)(?::(str|path|int|float|uuid))?\}")
_HEX = "[0-9a-fA-F]"
_MATCHES = {
    "": "[^/]+",
    "str": "[^/]+",
    "path": "[^\n]*",
    "int": "[0-9]+",
    "float": r"[0-9]+(?:\.[0-9]+)?",
    "uuid": "-?".join(f"{_HEX}{{{length}}}" for length in (8, 4, 4, 4, 12)),
}


def is_token(text: str) -> bool:
    """Whether text can be the name of a WebSocket message."""
    return bool(re.fullmatch("[A-Za-z][A-Za-z0-9_]*", text))


def template_problem(text: str) -> str | None:
    """Say why text is not a valid route template, or return None if it is one."""
    if not re.fullmatch(r"/[!-~]*", text) or "?" in text or "#" in text:
        return "a template starts with /, and is printable ASCII without spaces, ? or #"
    if re.search("[{}]", _PLACEHOLDER.sub("", text)):
        return "a brace is not part of {name}, or of {name:converter} with str, path, int, float or uuid"
    placeholders = list(_PLACEHOLDER.finditer(text))
    if len({match[1] for match in placeholders}) < len(placeholders):
        return "a placeholder's name is used twice"
    if any(segment.count("{") > 1 for segment in text.split("/")):
        return "a segment has two placeholders"
    if any(match[2] == "path" and match.end() < len(text) for match in placeholders):
        return "a path placeholder is not at the end"
    return None


def shape_of(template: str) -> str:
    """Return a template with its placeholders made anonymous, so that two spellings of one route compare equal."""
    return _PLACEHOLDER.sub("{}", template)


def without_converters(template: str) -> str:
    """Return a template as OpenAPI spells it, with `{name}` for `{name:converter}`."""
    return _PLACEHOLDER.sub(r"{\1}", template) if ":" in template else template


def converters(template: str) -> set[str]:
    """Return the converters that a template's placeholders use."""
    return {converter for _, converter in _PLACEHOLDER.findall(template) if converter}


def matches(template: str, path: str) -> bool:
    """Whether a concrete path matches a template.

    A segment has one placeholder at most, so this cannot backtrack far.
    """
    if not path.startswith(template.partition("{")[0]):
        return False
    parts = _PLACEHOLDER.split(template)  # literal, name, converter, literal, ...
    pattern = "".join(
        re.escape(literal) + _MATCHES[converter or ""]
        for literal, converter in zip(parts[::3], parts[2::3], strict=False)
    )
    return bool(re.fullmatch(pattern + re.escape(parts[-1]), path))


def container_segment(path: str) -> str | None:
    """Return the segment of a path in which the host looks for the agent's container."""
    segments = path.split("/", 4)
    return segments[3] or None if path.startswith(("/api/", "/ws/")) and len(segments) > 3 else None


def is_container_scoped(template: str) -> bool:
    """Whether a template names the agent's container where the host looks for it."""
    return container_segment(template) == "{sContainerId}"
