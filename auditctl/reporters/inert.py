"""Makes text from outside safe to show: it can be read, and can do nothing."""

import re

_LOG_COMMAND = r"##(?=(?:vso)?\[)"  # GitHub's and Azure's runners act on these anywhere in a line


def is_hidden(character: str) -> bool:
    """Controls, format characters such as direction overrides, line separators and lone surrogates."""
    if character.isprintable():
        return False
    from unicodedata import category

    return category(character) in ("Cc", "Cf", "Cs", "Zl", "Zp") or character in "\ufffe\uffff"


def _escape(match: re.Match[str]) -> str:
    return match[0].encode("unicode_escape").decode() if is_hidden(match[0]) else match[0]


def inert(text: str) -> str:
    """One line of plain text, in which each hidden character is spelt out, as `\\x1b` or `\\u202e`."""
    if not text.isprintable():
        text = re.sub(r"[^ -~]", _escape, text)
    return re.sub(_LOG_COMMAND, r"#\\x23", text) if "##" in text else text


def inert_line(line: str) -> str:
    """For a line that evidence may begin: a CI runner takes one that starts with two colons for a command."""
    return line.replace("::", ":\\x3a", 1) if line.lstrip().startswith("::") else line


def inert_json(text: str) -> str:
    """The same JSON value, with hidden characters as `\\uXXXX`."""
    if not text.isascii() or "\x7f" in text:
        text = re.sub(r"[^\0-~]", _escape_in_json, text)
    return re.sub(_LOG_COMMAND, r"#\\u0023", text) if "##" in text else text


def _escape_in_json(match: re.Match[str]) -> str:
    if not is_hidden(match[0]):
        return match[0]
    units = match[0].encode("utf-16-be", "surrogatepass").hex()
    return "".join(f"\\u{units[at : at + 4]}" for at in range(0, len(units), 4))


def inert_markup(text: str) -> str:
    """For XML and HTML, in content and in attributes."""
    text = inert(text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return text.replace('"', "&quot;").replace("'", "&#39;")


def inert_markdown(text: str) -> str:
    """For the middle of a line. Bare addresses, mentions and references to issues are kept from becoming links."""
    text = re.sub(r"(?i)[\\`*_\[\]()#!|~$@{}]|(?<!\d):(?=\S)|:(?=[^\s\d])|(?<=www)\.", r"\\\g<0>", inert(text))
    text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    # GitHub looks for these after it has dropped the backslashes, so the word is split by a joiner without width.
    return re.sub(r"(?i)@(?=\S)|#(?=\d)|\bgh-(?=\d)", r"\g<0>&#8288;", text)
