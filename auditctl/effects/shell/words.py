"""Expands the words of a command as far as the record shows: quotes, braces and the variables that the call set."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Protocol

from tree_sitter import Node

from auditctl.effects.model import UNKNOWN
from auditctl.effects.shell.budget import Budget, TooMuch
from auditctl.effects.shell.grammar import text_of
from auditctl.effects.shell.scope import Scope

SPLIT = "\ufdd4"  # separates the words of an array, or of a variable that was not quoted
_BARE = frozenset(("word", "number", "simple_expansion", "brace_expression", "variable_name", "regex", "test_operator"))
_SUBSTITUTIONS = frozenset(("command_substitution", "process_substitution"))
_INSIDE_QUOTES = frozenset(("command_substitution", "expansion", "arithmetic_expansion"))
_SPECIAL = re.compile(r"[\\$`{~]")
# The grammar leaves some variables and substitutions inside a word, and a here-document is all text to it.
_EXPANDED = re.compile(
    r"(?s)\\(?P<escaped>.)|\$(?P<name>[A-Za-z_]\w*|[0-9@*#?$!-])|\$\{(?P<braced>[^{}`(]*+)\}"
    r"|`(?P<quoted>(?:\\.|[^`\\])*+)`|(?P<opening>\$[({]|`)"
)
_QUOTED = re.compile(rf"""'[^'{SPLIT}]*+'|"(?:[^"$`\\{SPLIT}]++|\\[^"$`\\\n{SPLIT}])*+\"""")
_PLAIN_WORD = re.compile(rf"""(?!["']*+~)(?:[A-Za-z0-9_./:=@%+,*?^~-]++|{_QUOTED.pattern})++""")
_PLAIN_COMMAND = re.compile(rf"[A-Za-z0-9_./-]++(?:[ \t]++{_PLAIN_WORD.pattern})*+")
_PARAMETER = re.compile(r"(?s)(\w+|[@*])(?:\[[@*]\]|(:?[-=?]).*)?")
_ANSI_ESCAPE = re.compile(r"(?s)\\(?:([0-7]{1,3})|x([0-9a-fA-F]{1,2})|u([0-9a-fA-F]{1,4})|U000([0-9a-fA-F]{5})|(.))")
_ANSI_LETTERS = {"a": "\a", "b": "\b", "e": "\x1b", "f": "\f", "n": "\n", "r": "\r", "t": "\t", "v": "\v"}


@lru_cache(maxsize=4096)
def plain_words(command: bytes) -> Sequence[str] | None:
    """Return the words of a simple command in which nothing is expanded or assigned, as in most. This is quick."""
    text = command.decode("utf-8", "replace")
    if not _PLAIN_COMMAND.fullmatch(text):
        return None
    words = _PLAIN_WORD.findall(text)
    return tuple(
        _QUOTED.sub(lambda quoted: quoted[0][1:-1], word) if "'" in word or '"' in word else word for word in words
    )


class Substitutions(Protocol):
    """Reads the commands inside a word. Each method returns what their output is known to be."""

    def of_node(self, node: Node) -> str:
        """Read a command or process substitution."""

    def of_text(self, script: str) -> str:
        """Read the script between two backquotes."""

    def at_start_of(self, text: str) -> tuple[str, int]:
        """Read the `$(` that a text starts with, and also return its length."""


class Expander:
    """Expands words in one scope."""

    def __init__(self, scope: Scope, substitutions: Substitutions, budget: Budget) -> None:
        self._scope, self._substitutions, self._budget = scope, substitutions, budget

    def words(self, nodes: Sequence[Node]) -> list[str]:
        """Return the words that some nodes of a command expand to."""
        groups: list[list[Node]] = []
        end = -1
        for node in nodes:
            if node.start_byte == end or (node.start_byte == end + 2 and _follows_a_line_break(node, groups)):
                groups[-1].append(node)
            else:
                groups.append([node])
            end = node.end_byte
        words: list[str] = []
        for group in groups:
            if len(group) == 1 and group[0].type == "word" and not _SPECIAL.search(plain := text_of(group[0])):
                words.append(plain)
            else:
                words += self._expand(_parts(group))
        self._budget.step(len(words))
        return words

    def text(self, node: Node) -> str:
        """Return a node as one text, as it is expanded in an assignment."""
        return self._joined(_parts([node]), _as_it_is, _as_it_is)

    def document(self, text: str) -> str:
        """Return the text of a here-document whose delimiter is not quoted."""
        return self._interpolate(text, "$`\\\n", _as_it_is, _as_it_is)

    def find_substitutions(self, node: Node) -> None:
        """Read the commands inside an expression whose own value is not worked out."""
        pending = [node]
        while pending:
            self._budget.step()
            inner = pending.pop()
            if inner.type in _SUBSTITUTIONS:
                self._substitutions.of_node(inner)
            elif inner.type in ("word", "regex", "extglob_pattern", "string_content"):
                self.document(text_of(inner))
            else:
                pending += reversed(inner.named_children)

    def _expand(self, parts: Sequence[Node]) -> list[str]:
        if any((part.type in _BARE or not part.is_named) and "{" in text_of(part) for part in parts):
            spelt = expand_braces(self._joined(parts, _escaped, lambda value: _escaped(_split(value))))
        else:
            spelt = [self._joined(parts, _as_it_is, _split)]
        is_quoted = any(part.type.endswith("string") for part in parts)
        return [word for one in spelt for word in one.split(SPLIT) if word or (is_quoted and SPLIT not in one)]

    def _joined(self, parts: Sequence[Node], literal: Callable[[str], str], unquoted: Callable[[str], str]) -> str:
        """Join the parts of a word. `literal` is applied to quoted text, and `unquoted` to a bare variable's value."""
        pieces, bare = [], ""
        for part in parts:
            kind = part.type
            if kind in _BARE or not part.is_named:
                bare += text_of(part)
                continue
            pieces.append(
                self._interpolate(bare.removesuffix("$") if kind == "string" else bare, None, literal, unquoted)
            )
            bare = ""
            if kind == "raw_string":
                pieces.append(literal(text_of(part)[1:-1]))
            elif kind == "string":
                pieces.append(literal(self._double_quoted(part)))
            elif kind == "ansi_c_string":
                pieces.append(literal(_ANSI_ESCAPE.sub(_ansi_character, text_of(part)[2:-1])))
            else:
                pieces.append(unquoted(self._value(part)))
        word = "".join(pieces) + self._interpolate(bare, None, literal, unquoted)
        if word.startswith("~") and word[1:2] in ("", "/"):
            word = literal(self._scope.value("HOME")) + word[1:]
        return word

    def _double_quoted(self, string: Node) -> str:
        source, offset = string.text or b"", string.start_byte
        pieces, done = [], source.find(b'"') + 1
        for inner in string.named_children if b"$" in source or b"`" in source else ():
            if inner.type in _INSIDE_QUOTES:
                # The grammar counts the space before a substitution as part of it.
                start = inner.end_byte - offset - len((inner.text or b"").lstrip())
                pieces += [self._quoted_text(source[done:start]), self._value(inner)]
                done = inner.end_byte - offset
        return "".join(pieces) + self._quoted_text(source[done:-1])

    def _quoted_text(self, source: bytes) -> str:
        return self._interpolate(source.decode("utf-8", "replace"), '$`"\\\n', _as_it_is, _as_it_is)

    def _value(self, node: Node) -> str:
        if node.type in _SUBSTITUTIONS:
            return self._substitutions.of_node(node)
        self.find_substitutions(node)
        return self._parameter(text_of(node).strip()[2:-1]) if node.type == "expansion" else UNKNOWN

    def _parameter(self, inside: str) -> str:
        """A default does not count, because the variable may have been set before the call."""
        match = _PARAMETER.fullmatch(inside)
        value = self._scope.value(match[1]) if match else UNKNOWN
        self._budget.step(0, len(value))
        return UNKNOWN if match and match[2] and not value else value

    def _interpolate(
        self, text: str, escapable: str | None, literal: Callable[[str], str], unquoted: Callable[[str], str]
    ) -> str:
        """Expand text in which a backslash escapes only the `escapable` characters, or else any."""
        pieces, done = [], 0
        while found := _EXPANDED.search(text, done):
            pieces.append(text[done : found.start()])
            done = found.end()
            if (character := found["escaped"]) is not None:
                is_escape = escapable is None or character in escapable
                pieces.append(literal(character.strip("\n") if is_escape else found[0]))
            elif found["quoted"] is not None:
                pieces.append(self._substitutions.of_text(found["quoted"]))
            elif found["opening"] == "${":
                pieces.append(UNKNOWN)
            elif found["opening"]:
                value, length = self._substitutions.at_start_of(text[found.start() :])
                pieces.append(unquoted(value))
                done = found.start() + length
            else:
                pieces.append(unquoted(self._parameter(found["name"] or found["braced"])))
        return "".join(pieces) + text[done:]


def _parts(group: Sequence[Node]) -> list[Node]:
    parts: list[Node] = []
    for node in group:
        is_composite = node.type in ("concatenation", "command_name", "translated_string", "variable_assignment")
        parts += _parts(node.children) if is_composite else [node]
    return parts


def _follows_a_line_break(node: Node, groups: Sequence[Sequence[Node]]) -> bool:
    """Whether only a backslash and a line end lie between a node and the one before, so that they are one word."""
    return bool(groups) and node.start_point.column == 0 and node.start_point.row > groups[-1][-1].end_point.row


def _as_it_is(text: str) -> str:
    return text


def _escaped(text: str) -> str:
    return re.sub(r"[\\{},]", r"\\\g<0>", text)


def _split(value: str) -> str:
    return re.sub(r"[ \t\n]+", SPLIT, value)


def _ansi_character(escape: re.Match[str]) -> str:
    if escape[5] is not None:
        return _ANSI_LETTERS.get(escape[5], escape[5])
    return chr(int(escape[1], 8) if escape[1] else int(escape[2] or escape[3] or escape[4], 16))


_MOST_FROM_BRACES = 5000


_LONGEST_WITH_BRACES = 2000


def expand_braces(word: str) -> list[str]:
    """Return the words that a word with braces stands for. A backslash keeps a character as it is."""
    import bracex

    if len(word) > _LONGEST_WITH_BRACES:
        raise TooMuch
    try:
        return bracex.expand(word, limit=_MOST_FROM_BRACES) or [""]
    except (bracex.ExpansionLimitException, RecursionError, ValueError, OverflowError):
        raise TooMuch from None
