"""Reads the redirections of one command: the files that they name, and what it gets on its standard input."""

import re
from collections.abc import Callable, Sequence

from tree_sitter import Node

from auditctl.effects.collector import Collector
from auditctl.effects.invocation import FETCHED_STREAM, Input
from auditctl.effects.model import FETCHED, Address, Does
from auditctl.effects.shell.grammar import HERE_DOCUMENT, HERE_STRING, HereDocument
from auditctl.effects.shell.words import SPLIT, Expander

_CLOSING = (">&-", "<&-")
_IDLE = frozenset((b"2>&1", b">&2", b"2>/dev/null", b">/dev/null", b"> /dev/null", b"&>/dev/null"))
_DESCRIPTOR = re.compile("[0-9]*-?")
_SOCKET = re.compile(r"/dev/(?:tcp|udp)/([\w.-]+)/.*")


def is_idle(redirect: Node) -> bool:
    """Whether a redirection only joins or drops a stream, as most do."""
    return redirect.text in _IDLE


def words_after_target(redirect: Node) -> list[Node]:
    """Return the words of a command that the grammar takes for part of the redirection before them."""
    words = redirect.children_by_field_name("destination")
    if not words:
        return words
    is_closing = redirect.child_count > 1 and any(child.type in _CLOSING for child in redirect.children[:2])
    return words if is_closing else words[1:]


class Redirects:
    """The redirections of one command, expanded before it runs."""

    def __init__(
        self,
        nodes: Sequence[Node],
        folder: str,
        expander: Expander,
        document_at: Callable[[int], HereDocument],
        out: Collector,
    ) -> None:
        self._folder, self._out = folder, out
        self._files: list[tuple[str, bool]] = []  # each with whether it is written
        self.stdin: Input | None = None
        for node in nodes:
            operator = next(child.type for child in node.children if not child.is_named)
            target = node.child_by_field_name("destination")
            if target is None or operator in _CLOSING:
                continue
            word = expander.text(target).replace(SPLIT, " ")
            if word.startswith(HERE_DOCUMENT):
                text, is_quoted = document_at(int(word[1:]))
                self._give(text if is_quoted else expander.document(text))
            elif word.startswith(HERE_STRING):
                self._give(word[1:])
            elif not (operator.endswith("&") and _DESCRIPTOR.fullmatch(word)):
                self._files.append((word, ">" in operator))
                if ">" not in operator:
                    file = out.file(word, folder)
                    self.stdin = Input(True, None, [file], word == FETCHED_STREAM or file.path in out.downloads)

    def _give(self, text: str) -> None:
        self.stdin = Input(True, text, is_fetched=text.startswith(FETCHED))

    def apply(self, is_fetched: bool) -> None:
        """Add their effects. `is_fetched` says that the command's output came from the network."""
        out = self._out
        for path, is_written in self._files:
            if socket := _SOCKET.fullmatch(path):
                out.contact(Does.SEND if is_written else Does.FETCH, Address(socket[1], socket[1].lower()))
            elif not is_written:
                out.read(path, self._folder)
            elif is_fetched:
                out.download(path, self._folder)
            else:
                out.write(path, self._folder)
