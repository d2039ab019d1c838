"""Takes the quotes off a word of a shell command. Expansions stay as they are written."""

import re
from typing import NamedTuple

from tree_sitter import Node

WORD_TYPES = frozenset(
    ("word", "number", "string", "raw_string", "ansi_c_string", "translated_string", "concatenation")
)
_ESCAPES = {"a": "\a", "b": "\b", "e": "\x1b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}
_ANSI_ESCAPE = r"(?s)\\(?:([0-7]{1,3})|x([0-9a-fA-F]{1,2})|u([0-9a-fA-F]{1,4})|U000([0-9a-fA-F]{5})|(.))"


class Word(NamedTuple):
    """A word without its quotes. It is literal if the shell has nothing in it to expand."""

    text: str
    is_literal: bool = True


def text_of(node: Node) -> str:
    """Return a node as it is written."""
    return (node.text or b"").decode("utf-8", "replace")


def word_of(node: Node) -> Word:
    """Return the word that a node spells."""
    kind, text = node.type, text_of(node)
    if kind in ("word", "number"):
        # A glob or a list in braces becomes other words, and the grammar leaves some substitutions inside a word.
        is_expanded = re.search(r"[*?`{$]|\[.+\]", re.sub(r"(?s)\\.", "", text))
        return Word(re.sub(r"\\\n|\\(.)", r"\1", text), not is_expanded)
    if kind == "raw_string":
        return Word(text[1:-1])
    if kind == "ansi_c_string":
        return Word(re.sub(_ANSI_ESCAPE, _unescaped, text[2:-1]))
    if kind == "string":
        is_literal = all(child.type == "string_content" for child in node.named_children)
        return Word(re.sub(r'\\\n|\\([$`"\\])', r"\1", text[1:-1]), is_literal)
    if kind == "translated_string":
        return word_of(node.children[-1])
    if kind in ("concatenation", "command_name", "variable_assignment"):
        parts = [word_of(child) for child in node.children]
        joined = "".join(part.text for part in parts)
        has_brackets = any(child.type == "word" and child.text == b"[" for child in node.children) and "]" in joined
        return Word(joined, all(part.is_literal for part in parts) and not has_brackets)
    return Word(text, is_literal=not node.is_named or kind == "variable_name")


def _unescaped(match: re.Match[str]) -> str:
    if match[5] is not None:
        return _ESCAPES.get(match[5], match[5])
    return chr(int(match[1], 8) if match[1] else int(match[2] or match[3] or match[4], 16))
