"""Parses a script with tree-sitter's Bash grammar, within limits.

The grammar refuses some valid here-documents and here-strings, and nests the rest of the line inside the others. So
both are first rewritten as plain redirections from a marked word, and the documents' texts are kept apart.
"""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from auditctl.effects.shell.budget import Budget, TooMuch

HERE_DOCUMENT, HERE_STRING = "\ufdd2", "\ufdd3"  # the marks
_MOST_BYTES = 300_000  # that are parsed for one command, with the scripts inside it
_PIECE_BYTES = 256
_MOST_PIECES = 40_000  # that the grammar may ask for. It reads a malformed text again and again
_MOST_SHIFTS = 40  # of `<<` that are left on a line. The grammar's scanner has room for only so many here-documents

_IN_CODE = re.compile(
    r"""(?sx) \\. | \$'(?:[^'\\]|\\.)*+' | '[^']*+' | (?<![^\s;&|(])\#[^\n]*+ | \$\(\([^()]*+\)\) | \(\([^()]*+\)\)
    | (?P<string><<<[ \t]*+)
    | <<(?P<dash>-?)[ \t]*+(?P<delimiter>(?:'[^'\n]*+'|"[^"\n]*+"|\\.|[^\s;&|<>()'"\\])++)
    | ["()\n]"""
)
_IN_QUOTES = re.compile(r'(?s)\\.|"|\$\(\([^()]*+\)\)|\$\(')


class HereDocument(NamedTuple):
    """The text of a here-document. Nothing in it is expanded if its delimiter was quoted."""

    text: str
    is_quoted: bool


class Script(NamedTuple):
    """A parsed script. The word after a here-document's mark is its position in `documents`."""

    root: Node
    documents: Sequence[HereDocument]


@cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_bash.language()))


def parse_script(text: str, budget: Budget) -> Script | None:
    """Parse a script, or return None if it is not valid Bash."""
    budget.step(characters=len(text))
    documents: list[HereDocument] = []
    if "\0" in text or HERE_DOCUMENT in text or HERE_STRING in text:
        return None
    if "<<" in text:
        text = _without_documents(text, documents, budget)
        if text.count("<<") > _MOST_SHIFTS and any(line.count("<<") > _MOST_SHIFTS for line in text.splitlines()):
            raise TooMuch
    budget.bytes += len(text)
    if budget.bytes > _MOST_BYTES:
        raise TooMuch
    source = text.encode("utf-8", "replace")
    if len(source) > 4 * _PIECE_BYTES:
        _try_within_limits(source, budget)
    root = _parser().parse(source).root_node
    return None if root.has_error else Script(root, documents)


def _try_within_limits(source: bytes, budget: Budget) -> None:
    def piece_at(offset: int, _: object) -> bytes:
        budget.pieces += 1
        return source[offset : offset + _PIECE_BYTES] if budget.pieces <= _MOST_PIECES else b""

    _parser().parse(piece_at)
    if budget.pieces > _MOST_PIECES:
        raise TooMuch


def _without_documents(text: str, documents: list[HereDocument], budget: Budget) -> str:
    """Return a script with its here-documents and here-strings rewritten, and add the former to `documents`."""
    kept: list[str] = []
    nesting: list[str] = []  # the quotes and parentheses that are open
    waiting: list[re.Match[str]] = []  # the here-documents whose text starts on the next line
    copied = position = 0
    while found := (_IN_QUOTES if nesting[-1:] == ['"'] else _IN_CODE).search(text, position):
        budget.step()
        token, position = found[0], found.end()
        if token.startswith("<<"):
            mark = HERE_STRING if found["string"] else f"{HERE_DOCUMENT}{len(documents) + len(waiting)} "
            kept += [text[copied : found.start()], "<", mark]
            copied = position
            waiting += [] if found["string"] else [found]
        elif token == "\n" and waiting:
            kept.append(text[copied:position])
            for start in waiting:
                position = _read_document(text, position, start, documents)
            copied, waiting = position, []
        elif nesting and (nesting[-1], token) in (('"', '"'), ("(", ")")):
            nesting.pop()
        elif token in ('"', "(", "$("):
            nesting.append(token[-1])
    documents += [HereDocument("", is_quoted=True) for _ in waiting]
    return "".join((*kept, text[copied:]))


def _read_document(text: str, position: int, start: re.Match[str], documents: list[HereDocument]) -> int:
    """Add the here-document whose text starts at a position, and return the position after its last line."""
    delimiter = re.sub(r"""['"]|\\(.)""", r"\1", start["delimiter"])
    indent = r"\t*" if start["dash"] else ""
    # Inside a substitution, Bash also ends the document at a delimiter that the closing parenthesis follows.
    end = re.compile(rf"(?m)^{indent}{re.escape(delimiter)}(?:\r?\n|\Z|(?=\)))").search(text, position)
    documents.append(HereDocument(text[position : end.start() if end else None], delimiter != start["delimiter"]))
    return end.end() if end else len(text)


def text_of(node: Node) -> str:
    """Return a node as it is written."""
    return (node.text or b"").decode("utf-8", "replace")
