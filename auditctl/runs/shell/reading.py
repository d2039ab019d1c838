"""Finds each simple command in a shell command, wherever it stands, and the files that its redirections name.

Nothing is run or expanded. Where the grammar fails, or a program is not spelt out, the reading has an obstacle, and a
policy on commands cannot pass it.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

from auditctl.runs import paths
from auditctl.runs.shell import wrappers
from auditctl.runs.shell.matching import base_name
from auditctl.runs.shell.words import WORD_TYPES, Word, text_of, word_of

_MOST_BYTES = 300_000  # that are parsed for one command, with the scripts inside it
_MOST_STEPS = 20_000
_DEEPEST = 32  # of wrappers, shells, subshells and substitutions inside each other
_PIECE_BYTES = 256
_MOST_PIECES = 40_000  # that the grammar may ask for. It reads a malformed text again and again
_MOST_HERE_DOCUMENTS = 40  # the grammar's scanner has room for only so many at once
_COMMAND_TYPES = ("command", "declaration_command", "unset_command")
_REDIRECT_TYPES = ("file_redirect", "heredoc_redirect", "herestring_redirect")
_SUBSHELL_TYPES = ("subshell", "command_substitution", "process_substitution", "function_definition")
_NOT_FILES = re.compile(r"/dev/(?:null|stdin|stdout|stderr|tty|fd/[0-9]+)|[<>]\(.*", re.DOTALL)


class _TooMuch(Exception):
    """The command is past a limit of length or depth."""


@dataclass(slots=True)
class _Scope:
    """What a shell and the commands in it share. A subshell gets a copy."""

    folder: str | None
    depth: int = 0


@dataclass(slots=True)
class Reading:
    """What a command does, as far as its text shows. Each name comes with the folder that it is relative to."""

    commands: list[tuple[list[str], str | None]] = field(default_factory=list)
    words: list[tuple[str, str | None]] = field(default_factory=list)
    reads: list[tuple[str, str | None]] = field(default_factory=list)
    writes: list[tuple[str, str | None]] = field(default_factory=list)
    obstacle: str | None = None


@cache
def _parser() -> Parser:
    return Parser(Language(tree_sitter_bash.language()))


def read_command(text: str, folder: str | None) -> Reading:
    """Read a shell command that starts in a folder."""
    reader = _Reader()
    try:
        reader.read(text, _Scope(folder))
    except _TooMuch:
        return Reading(obstacle="it is too long or too deeply nested")
    return reader.found


class _Reader:
    def __init__(self) -> None:
        self.found = Reading()
        self._bytes = self._steps = self._pieces = 0
        # The grammar takes the words after a redirection's target for part of it. These are by their command.
        self._late_words: dict[int, list[Node]] = {}

    def _give_up(self, why: str) -> None:
        self.found.obstacle = self.found.obstacle or why

    def _parse(self, text: str, scope: _Scope) -> Node:
        self._bytes += len(text)
        if self._bytes > _MOST_BYTES or scope.depth > _DEEPEST or _has_many_here_documents(text):
            raise _TooMuch
        source = text.encode("utf-8", "replace")

        def piece_at(offset: int, _: object) -> bytes:
            self._pieces += 1
            return source[offset : offset + _PIECE_BYTES] if self._pieces <= _MOST_PIECES else b""

        if len(source) > 4 * _PIECE_BYTES:  # a trial, which ends early if the text takes too much work
            _parser().parse(piece_at)
        if self._pieces > _MOST_PIECES:
            raise _TooMuch
        return _parser().parse(source).root_node

    def read(self, text: str, scope: _Scope) -> None:
        root = self._parse(text, scope)
        if root.has_error:
            root = self._parse(_with_redirects_first(text), scope)
        if root.has_error or "\0" in text:
            self._give_up("it is not valid Bash")
        else:
            self._walk(root, scope)

    def _walk(self, root: Node, scope: _Scope) -> None:
        """Visit the nodes in the order in which they run. A long chain of && is as deep as it is long."""
        pending = [(root, scope, "")]
        while pending:
            node, scope, parent_type = pending.pop()
            self._steps += 1
            if self._steps > _MOST_STEPS or scope.depth > _DEEPEST:
                raise _TooMuch
            if node.type in WORD_TYPES and parent_type not in (*WORD_TYPES, *_REDIRECT_TYPES[1:]):
                self.found.words.append((word_of(node).text, scope.folder))
            in_background = {one.id for one, after in pairwise(node.children) if after.type == "&"}
            for child in reversed(self._visit(node, scope)):
                runs_apart = child.type in _SUBSHELL_TYPES or node.type == "pipeline" or child.id in in_background
                pending.append((child, _Scope(scope.folder, scope.depth + 1) if runs_apart else scope, node.type))

    def _visit(self, node: Node, scope: _Scope) -> Sequence[Node]:
        """Note what a node itself does, and return the nodes inside it that are still to be visited."""
        kind, children = node.type, node.named_children
        if kind in _COMMAND_TYPES or (kind == "test_command" and node.children[0].type == "["):
            self._run(self._words_of(node), scope)
        elif kind == "redirected_statement":
            return self._attach_redirects(node)
        elif kind == "file_redirect":
            self._redirect(node, scope)
        elif kind == "heredoc_redirect":
            start = next((text_of(child) for child in children if child.type == "heredoc_start"), "")
            if re.search("['\"\\\\]", start):  # its text is quoted, so nothing in it runs
                return [child for child in children if child.type != "heredoc_body"]
        elif kind == "heredoc_body":
            self._read_missed_substitutions(text_of(node), scope)
            return ()
        elif kind == "command_substitution" and text_of(node).startswith("`") and "\\`" in text_of(node):
            self.read(re.sub(r"\\([`$\\])", r"\1", text_of(node)[1:-1]), _Scope(scope.folder, scope.depth + 1))
            return ()
        elif not children and kind in ("word", "regex", "extglob_pattern", "string_content"):
            self._read_missed_substitutions(text_of(node), scope)
        return children

    def _words_of(self, command: Node) -> list[Word]:
        if command.type == "test_command":
            return [Word("["), *(Word(text) for text in text_of(command).split()[1:])]
        nodes = [child for child in command.children if child.type not in (*_REDIRECT_TYPES, "comment", "subshell")]
        if command.type == "command":
            nodes = [node for node in nodes if node.type != "variable_assignment"]
        late = (child for redirect in command.children for child in _words_after_target(redirect))
        nodes = sorted((*nodes, *late, *self._late_words.pop(command.id, ())), key=lambda node: node.start_byte)
        words: list[Word] = []
        source, offset = command.text or b"", command.start_byte
        for index, node in enumerate(nodes):
            word = word_of(node)
            gap = source[nodes[index - 1].end_byte - offset : node.start_byte - offset] if index else b" "
            if node.end_byte <= command.end_byte and not gap.replace(b"\\\n", b""):  # one word over two lines
                before = words.pop()
                word = Word(before.text + word.text, before.is_literal and word.is_literal)
            words.append(word)
        return words

    def _attach_redirects(self, statement: Node) -> Sequence[Node]:
        """Give the words among a statement's redirections to its last command, and order its parts as they run."""
        body = statement.child_by_field_name("body")
        redirects = [child for child in statement.named_children if child != body]
        late = [word for redirect in redirects for word in _words_after_target(redirect)]
        last = body
        while last and last.type in ("list", "pipeline", "negated_command", "redirected_statement"):
            last = last.child_by_field_name("body") or last.named_children[-1]
        if late and last and last.type in _COMMAND_TYPES:
            self._late_words.setdefault(last.id, []).extend(late)
        elif late:
            self._give_up("its words and redirections cannot be told apart")
        # What follows a here-document's start on its line is inside that redirection, and runs after the body.
        is_late = body is not None and (body.type == "list" or any(one.type == "heredoc_redirect" for one in redirects))
        return statement.named_children if is_late or body is None else [*redirects, body]

    def _redirect(self, node: Node, scope: _Scope) -> None:
        operator = next((child.type for child in node.children if not child.is_named), "")
        target = node.child_by_field_name("destination")
        name = word_of(target).text if target else ""
        if not name or _NOT_FILES.fullmatch(name) or (operator.endswith("&") and re.fullmatch("[0-9]*-?", name)):
            return
        (self.found.writes if ">" in operator else self.found.reads).append((name, scope.folder))

    def _read_missed_substitutions(self, text: str, scope: _Scope) -> None:
        """Read the substitutions in text that the grammar may leave whole, such as that of a here-document."""
        position, inside = 0, _Scope(scope.folder, scope.depth + 1)
        while found := re.compile(r"(?s)\\.|`((?:\\.|[^`\\])*+)`|`|\$\(").search(text, position):
            position = found.end()
            if found[1] is not None:
                self.read(re.sub(r"\\([`$\\])", r"\1", found[1]), inside)
            elif found[0] == "`":
                self._give_up("it is not valid Bash")
            elif found[0] == "$(":
                position = found.start() + self._read_substitution(text[found.start() :], inside)

    def _read_substitution(self, text: str, scope: _Scope) -> int:
        """Read the substitution that a text starts with, and return its length."""
        for closing in re.finditer(r"\)", text):
            root = self._parse(": " + text[: closing.end()], scope)
            if not root.has_error:
                for argument in root.children[0].children_by_field_name("argument"):
                    self._walk(argument, scope)
                return closing.end()
        self._give_up("it is not valid Bash")
        return len(text)

    def _run(self, words: Sequence[Word], scope: _Scope) -> None:
        """Note a simple command, and whatever it runs in turn."""
        if scope.depth > _DEEPEST:
            raise _TooMuch
        if not words:
            return
        program, arguments = base_name(words[0].text), words[1:]
        inside = _Scope(scope.folder, scope.depth + 1)
        shell = wrappers.shell_input(arguments) if program in wrappers.SHELLS else wrappers.ShellInput()
        if not words[0].is_literal or not program:
            self._give_up("a program is named by a variable, a substitution or a pattern")
        elif program == "eval":
            self._give_up("it uses eval")
        elif program.lower() in wrappers.OTHER_SHELLS:
            self._give_up("it is in the language of another shell")
        elif shell.is_stream or (program in ("source", ".") and any(map(wrappers.is_stream, arguments[:1]))):
            self._give_up("a shell reads its commands from a pipe or a here-document")
        elif shell.script:
            self.read(shell.script.text, inside)
        else:
            self.found.commands.append(([program, *(word.text for word in arguments)], scope.folder))
            for behind in wrappers.commands_behind(program, arguments):
                if isinstance(behind, str):
                    self.read(behind, inside)
                else:
                    self._run(behind, inside)
            if program in ("cd", "pushd", "popd"):
                scope.folder = _new_folder(program, arguments, scope.folder)
            elif program in ("command", "builtin", "time"):  # these run their command in this very shell
                scope.folder = inside.folder


def _words_after_target(redirect: Node) -> list[Node]:
    if redirect.type == "file_redirect":
        # A redirection that closes a descriptor has no target of its own.
        has_target = not any(child.type in (">&-", "<&-") for child in redirect.children)
        return redirect.children_by_field_name("destination")[has_target:]
    if redirect.type != "heredoc_redirect":
        return []
    further = (word for inner in redirect.children_by_field_name("redirect") for word in _words_after_target(inner))
    return [*redirect.children_by_field_name("argument"), *further]


def _new_folder(program: str, arguments: Sequence[Word], folder: str | None) -> str:
    operands = [word for word in arguments if word.text not in ("-L", "-P", "-e", "--")]
    if program == "popd" or len(operands) != 1 or not operands[0].is_literal or operands[0].text[:1] in ("-", "+"):
        return paths.UNKNOWN_FOLDER
    return paths.resolve(operands[0].text, folder)


def _has_many_here_documents(text: str) -> bool:
    return text.count("<<") > _MOST_HERE_DOCUMENTS and any(
        line.count("<<") > _MOST_HERE_DOCUMENTS for line in text.splitlines()
    )


def _with_redirects_first(text: str) -> str:
    """Swap `<<END > file` where more follows on the line. The grammar reads only the other order, which is the same."""
    return re.sub(r"(<<-? *['\"]?\w+['\"]?)((?: +[0-9]?>>?&? *[\w./~-]+)+)(?= *[|&])", r"\2 \1", text)
