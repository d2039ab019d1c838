"""Hands the commands that stand inside others back to the walker: substitutions, and what a program runs."""

import re
from collections.abc import Sequence
from typing import NamedTuple, Protocol

from tree_sitter import Node

from auditctl.effects.collector import Collector
from auditctl.effects.file_risks import File
from auditctl.effects.invocation import FETCHED_STREAM, STREAM, Input
from auditctl.effects.model import FETCHED, UNKNOWN, Does, RiskName, TestRun
from auditctl.effects.places import Site
from auditctl.effects.shell import builtins
from auditctl.effects.shell.budget import Budget
from auditctl.effects.shell.grammar import parse_script, text_of
from auditctl.effects.shell.scope import Scope

INVALID = "it is not valid Bash"


class Flow(NamedTuple):
    """How a command is connected to those around it."""

    decides: bool = True  # if it fails, the whole call may report an error
    is_optional: bool = False  # it may not run at all, or may run again
    is_tested: bool = False  # its failure does not end a script that has `set -e`
    is_captured: bool = False
    is_filtered: bool = False
    stdin: Input = Input()
    depth: int = 0

    def deeper(self) -> "Flow":
        """Return the flow of what is nested in a command."""
        return self._replace(depth=self.depth + 1)


class Walker(Protocol):
    """What is needed here of the walker."""

    out: Collector
    budget: Budget
    last_words: Sequence[str]

    def script(self, text: str, scope: Scope, flow: Flow) -> None:
        """Read a whole script."""

    def block(self, nodes: Sequence[Node], scope: Scope, flow: Flow) -> None:
        """Read statements that follow each other."""

    def command(self, words: Sequence[str], scope: Scope, flow: Flow, substituted: Sequence[File] = ()) -> None:
        """Read a simple command whose words are expanded."""

    def has_fetched(self, first_effect: int) -> bool:
        """Whether any effect from this one on has brought text from the network."""

    def into(self, out: Collector) -> "Walker":
        """Return a walker that shares only this one's budget."""


class InnerCommands:
    """Reads the commands inside the words of one command."""

    __slots__ = ("_flow", "_scope", "_walker")

    def __init__(self, walker: Walker, scope: Scope, flow: Flow) -> None:
        self._walker, self._scope, self._flow = walker, scope, flow

    def _inner_flow(self) -> Flow:
        return Flow(decides=False, is_tested=True, is_captured=True, depth=self._flow.depth + 1)

    def of_node(self, node: Node) -> str:
        """Read a command or process substitution."""
        walker, scope, first_effect = self._walker, self._scope.copy(), len(self._walker.out.effects)
        written = text_of(node).lstrip()
        if written.startswith("`") and "\\" in written:
            return self.of_text(written[1:-1])
        walker.block(node.children, scope, self._inner_flow())
        if node.type == "process_substitution":
            return FETCHED_STREAM if walker.has_fetched(first_effect) else STREAM
        return self._output(scope, first_effect, is_sure="||" not in written)

    def of_text(self, script: str) -> str:
        """Read the script between two backquotes."""
        scope, first_effect = self._scope.copy(), len(self._walker.out.effects)
        self._walker.script(re.sub(r"\\([`$\\])", r"\1", script), scope, self._inner_flow())
        return self._output(scope, first_effect, is_sure="||" not in script)

    def at_start_of(self, text: str) -> tuple[str, int]:
        """Read the `$(` that a text starts with, and also return its length."""
        for closing in re.finditer(r"\)", text) if text.startswith("$(") else ():
            parsed = parse_script(": " + text[: closing.end()], self._walker.budget)
            if parsed is not None:
                self._walker.script(f"output={text[: closing.end()]}", self._scope.copy(), self._inner_flow())
                return UNKNOWN, closing.end()
        self._walker.out.give_up(INVALID)
        return UNKNOWN, len(text)

    def _output(self, scope: Scope, first_effect: int, is_sure: bool) -> str:
        walker = self._walker
        if walker.has_fetched(first_effect):
            return FETCHED
        words = walker.last_words
        is_known = words and (is_sure or words[0] == "mktemp") and len(walker.out.effects) == first_effect
        return (builtins.printed_path(words, scope, walker.out.project) if is_known else None) or UNKNOWN


class ProgramsShell:
    """The shell as one program sees it."""

    def __init__(
        self, walker: Walker, scope: Scope, flow: Flow, shares_scope: bool, substituted: Sequence[File]
    ) -> None:
        self._walker, self._scope, self._flow, self._shares_scope = walker, scope, flow, shares_scope
        self.stdin, self.is_captured, self.substituted = flow.stdin, flow.is_captured, substituted
        self.has_handed_on = False  # its result is that of another command, or of tests

    def variable(self, name: str) -> str | None:
        """Return the value of a variable that the call has set."""
        return self._scope.variables.get(name)

    def run_command(self, words: Sequence[str], folder: str) -> None:
        """Read a command that the program runs."""
        scope = self._scope if self._shares_scope else self._scope.copy()
        scope.folder, self.has_handed_on = folder, True
        self._walker.budget.step(len(words))
        start = 0
        while start < len(words) and builtins.ASSIGNMENT.match(words[start]):
            builtins.assign(words[start], scope, is_exported=True)
            self._walker.out.mention(words[start], folder)
            start += 1
        if start < len(words):
            self._walker.command(words[start:], scope, self._flow.deeper(), self.substituted)

    def run_script(self, text: str, folder: str, arguments: Sequence[str] = ()) -> None:
        """Read a script that the program gives to a new shell."""
        scope, self.has_handed_on = self._scope.inherited(folder), True
        builtins.set_arguments(arguments, scope)
        self._walker.script(text, scope, self._flow.deeper())

    def run_elsewhere(self, words: Sequence[str], is_script: bool) -> None:
        """The files there are not the run's, so only what the command does to a shared resource counts."""
        out, there = self._walker.out, Collector(Site())
        walker, flow = self._walker.into(there), self._flow.deeper()
        if is_script:
            walker.script(" ".join(words), Scope("."), flow)
        elif words:
            walker.command(words, Scope("."), flow)
        out.add_risk(there.risks.get(RiskName.DESTROY_RESOURCE))
        out.remote_commands += [*there.commands, *there.remote_commands]

    def note_test(self, program: str) -> None:
        """Note that the program runs tests, and what the call's result then says of them."""
        flow, self.has_handed_on = self._flow, True
        self._walker.out.add(Does.TEST, program)
        fails_call = flow.decides and not flow.is_optional
        self._walker.out.test = TestRun(program, fails_call, fails_call, flow.is_filtered)
