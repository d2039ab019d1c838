"""Walks a script in the order in which it runs, and gives each simple command to the table of programs.

Every branch is read, since the record does not show which was taken. What differs between branches is unknown after
them. Where the grammar fails, the reading has an obstacle, and no policy on commands or effects can pass it.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from tree_sitter import Node

from auditctl.effects.collector import Collector
from auditctl.effects.commands import read_simple_command
from auditctl.effects.file_risks import File
from auditctl.effects.invocation import FETCHED_STREAM, STREAM, Input
from auditctl.effects.model import FETCHED, ON_HOSTS, UNKNOWN, Does, RiskName, TestRun
from auditctl.effects.places import Site
from auditctl.effects.shell import builtins
from auditctl.effects.shell.budget import Budget, TooMuch
from auditctl.effects.shell.grammar import HereDocument, parse_script, text_of
from auditctl.effects.shell.redirects import Redirects, is_idle, words_after_target
from auditctl.effects.shell.scope import Scope
from auditctl.effects.shell.statements import Chain, Pipeline, Stage, chains_of
from auditctl.effects.shell.words import SPLIT, Expander, plain_words

_INVALID = "it is not valid Bash"
_SIMPLE = frozenset(("command", "declaration_command", "unset_command"))
_SAME_SHELL = frozenset(("command", "builtin", "time"))  # the wrappers that start no other process
_CANNOT_FAIL = frozenset(("cd", "pushd", "popd", "echo", "printf", "export", "set", "true", ":", "tail", "tee", "pwd"))
_DROPS_LINES = re.compile(rb"\s*(?:head|[ef]?grep|rg|sed|awk)\b")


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


def read_script(text: str, out: Collector) -> str | None:
    """Add the effects of a shell command, and return the folder in which it leaves the shell if that is a new one."""
    scope = Scope(out.site.folder)
    walker = _Walker(out, Budget())
    try:
        walker.script(text, scope, Flow())
    except TooMuch:
        out.give_up("it is too long, too deeply nested, or expands too far")
        return UNKNOWN
    walker.finish()
    return None if scope.folder == out.site.folder else scope.folder


def read_words(words: Sequence[str], out: Collector) -> None:
    """Add the effects of a program that is started with these words, and with no shell."""
    walker = _Walker(out, Budget())
    try:
        walker.budget.step(len(words))
        walker.command(words, Scope(out.site.folder), Flow())
    except TooMuch:
        out.give_up("it is too long, too deeply nested, or expands too far")
    walker.finish()


class _Function(NamedTuple):
    body: Node
    documents: Sequence[HereDocument]


class _Walker:
    def __init__(self, out: Collector, budget: Budget) -> None:
        self.out, self.budget = out, budget
        self.documents: Sequence[HereDocument] = ()  # of the script that is being read
        self.other_causes = 0  # how many commands besides tests can make the call report an error
        self.printed: str | None = None  # by the last command, if that is known
        self.last_words: Sequence[str] = ()
        self._functions: dict[str, _Function] = {}
        self._uncalled: dict[str, _Function] = {}
        self._traps: list[str] = []
        self._unread: set[tuple[int, int]] = set()  # the here-documents that no redirection has claimed

    def finish(self) -> None:
        """Complete what only the whole command shows."""
        if self._unread:
            self.out.give_up(_INVALID)
        if self.out.test and self.other_causes:
            self.out.test = self.out.test._replace(is_only_cause=False)

    def script(self, text: str, scope: Scope, flow: Flow) -> None:
        """Read a whole script, then the traps that it has set and the functions that it never calls."""
        parsed = parse_script(text, self.budget)
        if parsed is None:
            self.out.give_up(_INVALID)
            return
        outer = self.documents, self._traps, self._uncalled
        self.documents, self._traps, self._uncalled = parsed.documents, [], {}
        self._unread.update((id(parsed.documents), number) for number in range(len(parsed.documents)))
        self.block(parsed.root.children, scope, flow)
        aside = flow._replace(decides=False, is_optional=True, depth=flow.depth + 1)
        for trap in self._traps:
            self.script(trap, scope.copy(), aside)
        while self._uncalled:
            self._call(self._uncalled.popitem()[1], (), scope.copy(), aside)
        self.documents, self._traps, self._uncalled = outer

    def document(self, number: int) -> HereDocument:
        """Return a here-document of the script that is being read."""
        self._unread.discard((id(self.documents), number))
        return self.documents[number]

    def block(self, nodes: Sequence[Node], scope: Scope, flow: Flow) -> None:
        """Read statements that follow each other."""
        self.budget.enter(flow.depth)
        chains = chains_of(nodes)
        for chain in chains:
            if chain.is_background:
                self._chain(chain, scope.copy(), flow._replace(decides=False, is_tested=True), is_last=False)
            else:
                self._chain(chain, scope, flow, is_last=chain is chains[-1])

    def _chain(self, chain: Chain, scope: Scope, flow: Flow, is_last: bool) -> None:
        skipped: list[Scope] = []  # the scope at each point from which the rest may not run
        pipelines, last_or = chain.pipelines, chain.last_or
        for index, pipeline in enumerate(pipelines):
            if pipeline.operator == "||" or (pipeline.operator and self.last_words[:1] in (["["], ["test"])):
                skipped.append(scope.copy())
            is_tested = flow.is_tested or index < len(pipelines) - 1 or pipeline.is_negated
            ends_script = scope.exits_on_error and not is_tested
            decides = flow.decides and (is_last or ends_script) and index >= last_or
            is_optional = flow.is_optional or last_or > 0 or pipeline.is_negated
            self._pipeline(pipeline, scope, Flow(decides, is_optional, is_tested, *flow[3:]))
        if skipped:
            scope.merge(skipped)

    def _pipeline(self, pipeline: Pipeline, scope: Scope, flow: Flow) -> None:
        stages, out = pipeline.stages, self.out
        if len(stages) == 1:
            self._stage(stages[0], scope, flow)
            return
        earlier_test, first_effect, first_file = out.test, len(out.effects), len(out.opened)
        stdin = flow.stdin
        last_filter = max((index for index, one in enumerate(stages) if _drops_lines(one)), default=0)
        for index, stage in enumerate(stages):
            decides = flow.decides and (scope.has_pipefail or stage is stages[-1])
            is_filtered = flow.is_filtered or index < last_filter
            own = Flow(decides, flow.is_optional, flow.is_tested, flow.is_captured, is_filtered, stdin, flow.depth)
            self._stage(stage, scope.copy(), own)
            if stage is stages[-1]:
                break
            if index == 0:
                earlier_test = out.test if out.test and earlier_test is not out.test and not out.test.is_stale else None
            is_fetched = flow.stdin.is_fetched or self.has_fetched(first_effect)
            stdin = Input(True, self.printed, (*flow.stdin.files, *out.opened[first_file:]), is_fetched)
        out.test = earlier_test or out.test  # a log of the tests is no change to what they tested

    def has_fetched(self, first_effect: int) -> bool:
        """Whether any effect from this one on has brought text from the network."""
        self.budget.step(0, len(self.out.effects) - first_effect)
        return any(effect.does in ON_HOSTS for effect in self.out.effects[first_effect:])

    def _stage(self, stage: Stage, scope: Scope, flow: Flow) -> None:
        node = stage.node
        is_bare = node is not None and node.type == "command" and all(map(is_idle, stage.redirects))
        if node is not None and is_bare and (words := plain_words(node.text or b"")):
            self.budget.step(1 + len(words))
            self.printed, self.last_words = None, ()
            self.command(words, scope, flow)
        else:
            self._stage_in_full(stage, scope, flow)

    def _stage_in_full(self, stage: Stage, scope: Scope, flow: Flow) -> None:
        """Read one command. Its own effects come first, then those of its substitutions and its redirections."""
        node, out = stage.node, self.out
        self.budget.step()
        first_effect, first_command, first_file = len(out.effects), len(out.commands), len(out.opened)
        expander = Expander(scope, _Substitutions(self, scope, flow), self.budget)
        words: list[str] | None = None
        assignments: list[Node] = []
        redirect_nodes = stage.redirects
        if node is not None and node.type == "command" and node.children[-1].type == "subshell":
            node = _timed_subshell(node)
        if node is not None and node.type in _SIMPLE:
            assignments, parts, redirect_nodes = _parts_of(node, stage.redirects)
            words = self._declared(parts, expander) if node.type != "command" else expander.words(parts)
        elif any(map(words_after_target, redirect_nodes)):
            out.give_up("its words and redirections cannot be told apart")
        settings = [_assignment(one, expander) for one in assignments]
        redirects = Redirects(redirect_nodes, scope.folder, expander, self.document, out) if redirect_nodes else None
        if redirects and redirects.stdin:
            flow = flow._replace(stdin=redirects.stdin)
        nested_effects, nested_commands = out.effects[first_effect:], out.commands[first_command:]
        del out.effects[first_effect:], out.commands[first_command:]
        earlier_test = out.test
        self.printed, self.last_words = None, ()
        if words:
            own_scope = scope.copy() if settings and words[0] not in builtins.BUILTINS else scope
            for setting in settings if own_scope is not scope else ():
                builtins.assign(setting, own_scope, is_exported=True)
                out.mention(setting, scope.folder)
            self.command(words, own_scope, flow, out.opened[first_file:])
            scope.folder = own_scope.folder
        elif node is not None and words is None:
            self._compound(node, scope, flow, expander)
        out.effects += nested_effects
        out.commands += nested_commands
        if redirects:
            own_test = out.test if out.test is not earlier_test and out.test and not out.test.is_stale else None
            redirects.apply(is_fetched=flow.stdin.is_fetched or self.has_fetched(first_effect))
            out.test = own_test or out.test

    def _declared(self, parts: Sequence[Node], expander: Expander) -> list[str]:
        """The values in `export` and its like are not split into words."""
        words = []
        for part in parts:
            words += [_assignment(part, expander)] if part.type == "variable_assignment" else expander.words([part])
        return words

    def command(self, words: Sequence[str], scope: Scope, flow: Flow, substituted: Sequence[File] = ()) -> None:
        """Read a simple command whose words are expanded."""
        self.budget.enter(flow.depth)
        name, out = words[0], self.out
        if name in self._functions:
            self._uncalled.pop(name, None)
            self._call(self._functions[name], words[1:], scope, flow.deeper())
            return
        program = _Program(self, scope, flow, name in _SAME_SHELL, substituted)
        read_simple_command(words, scope.folder, program, out)
        if flow.decides and not program.has_handed_on and name not in _CANNOT_FAIL:
            self.other_causes += 1
        if name in builtins.BUILTINS:
            builtins.BUILTINS[name](words, scope, out.project)
        elif name == "trap" and len(operands := [word for word in words[1:] if not word.startswith("-")]) > 1:
            self._set_trap(operands[0], scope, flow)
        self.printed, self.last_words = builtins.printed_text(words, flow.stdin.text), list(words)

    def _set_trap(self, text: str, scope: Scope, flow: Flow) -> None:
        """A trap runs last, so one that has a variable waits until that has its last value."""
        if "$" in text:
            self._traps.append(text)
        else:
            self.script(text, scope.copy(), flow._replace(decides=False, depth=flow.depth + 1))

    def _call(self, function: _Function, arguments: Sequence[str], scope: Scope, flow: Flow) -> None:
        outer = {name: value for name, value in scope.variables.items() if not name.isidentifier()}
        documents, self.documents = self.documents, function.documents
        builtins.set_arguments(arguments, scope)
        self.block([function.body], scope, flow)
        builtins.set_arguments((), scope)
        scope.variables.update(outer)
        self.documents = documents

    def _compound(self, node: Node, scope: Scope, flow: Flow, expander: Expander) -> None:
        kind = node.type
        if kind in ("variable_assignment", "variable_assignments"):
            for one in node.named_children if kind == "variable_assignments" else [node]:
                builtins.assign(_assignment(one, expander), scope)
        elif kind == "subshell":
            self.block(node.children, scope.copy(), flow.deeper())
        elif kind == "compound_statement" and node.children[0].type == "{":
            self.block(node.children, scope, flow.deeper())
        elif kind == "if_statement":
            self._if(node, scope, flow._replace(is_optional=True, depth=flow.depth + 1))
        elif kind == "case_statement":
            self._case(node, scope, flow._replace(is_optional=True, depth=flow.depth + 1), expander)
        elif kind in ("for_statement", "c_style_for_statement", "while_statement"):
            self._loop(node, scope, flow._replace(is_optional=True, depth=flow.depth + 1), expander)
        elif kind == "function_definition":
            self._define(node, scope)
        elif kind == "test_command":
            self._test(node, scope, flow, expander)
        elif kind == "compound_statement":  # arithmetic
            expander.find_substitutions(node)
            self.other_causes += flow.decides
        else:
            self.out.give_up(_INVALID)

    def _define(self, node: Node, scope: Scope) -> None:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if name is None or body is None or node.children_by_field_name("redirect"):
            self.out.give_up("a function has redirections of its own")
        if name and body:
            if earlier := self._uncalled.pop(text_of(name), None):
                self._call(earlier, (), scope.copy(), Flow(decides=False))
            self._functions[text_of(name)] = self._uncalled[text_of(name)] = _Function(body, self.documents)

    def _test(self, node: Node, scope: Scope, flow: Flow, expander: Expander) -> None:
        words = ["[", *(word for part in _leaves_of_test(node) for word in expander.words([part]))]
        self.command(words, scope, flow)
        if node.children[0].type != "[":  # `[[` is part of the language, and no command
            self.out.commands.pop()

    def _if(self, node: Node, scope: Scope, flow: Flow) -> None:
        clauses = [child for child in node.children if child.type in ("elif_clause", "else_clause")]
        branches = []
        for clause in (node, *clauses):
            parts = [child for child in clause.children if child not in clauses]
            then = next((index for index, part in enumerate(parts) if part.type == "then"), 0)
            self.block(parts[:then], scope, flow._replace(decides=False, is_tested=True))
            branches.append(scope if clause.type == "else_clause" else scope.copy())
            self.block(parts[then:], branches[-1], flow)
        scope.merge(branches)

    def _case(self, node: Node, scope: Scope, flow: Flow, expander: Expander) -> None:
        branches = []
        for child in node.named_children:
            if child.type != "case_item":
                expander.find_substitutions(child)
                continue
            patterns = child.children_by_field_name("value")
            for pattern in patterns:
                expander.find_substitutions(pattern)
            branches.append(scope.copy())
            self.block([part for part in child.children if part not in patterns], branches[-1], flow)
        scope.merge(branches)

    def _loop(self, node: Node, scope: Scope, flow: Flow, expander: Expander) -> None:
        body, variable = node.child_by_field_name("body"), node.child_by_field_name("variable")
        statements = body.children if body else []
        condition = node.children_by_field_name("condition") if node.type == "while_statement" else []
        if node.type == "c_style_for_statement":
            for part in node.named_children[:-1]:
                expander.find_substitutions(part)
                scope.variables.update(dict.fromkeys(re.findall(r"[A-Za-z_]\w*", text_of(part)), UNKNOWN))
        if variable is not None:
            name, values = text_of(variable), expander.words(node.children_by_field_name("value")) or [UNKNOWN]
            is_used = body is not None and re.search(rf"\$\{{?{re.escape(name)}\b", text_of(body))
            for value in values if is_used or self._functions else values[-2:]:
                scope.variables[name] = value
                self.block(statements, scope, flow)
            return
        # A second round is read if the first one changes anything, since it then starts from what is not known.
        for _ in range(2):
            self.block(condition, scope, flow._replace(decides=False, is_tested=True))
            before = scope.copy()
            self.block(statements, scope, flow)
            scope.merge([before])
            if scope == before:
                break


class _Substitutions:
    """Reads the commands inside the words of one command."""

    __slots__ = ("_flow", "_scope", "_walker")

    def __init__(self, walker: _Walker, scope: Scope, flow: Flow) -> None:
        self._walker, self._scope, self._flow = walker, scope, flow

    def _inner_flow(self) -> Flow:
        return Flow(decides=False, is_tested=True, is_captured=True, depth=self._flow.depth + 1)

    def of_node(self, node: Node) -> str:
        walker, scope, first_effect = self._walker, self._scope.copy(), len(self._walker.out.effects)
        written = text_of(node).lstrip()
        if written.startswith("`") and "\\" in written:
            return self.of_text(written[1:-1])
        walker.block(node.children, scope, self._inner_flow())
        if node.type == "process_substitution":
            return FETCHED_STREAM if walker.has_fetched(first_effect) else STREAM
        return self._output(scope, first_effect, is_sure="||" not in written)

    def of_text(self, script: str) -> str:
        scope, first_effect = self._scope.copy(), len(self._walker.out.effects)
        self._walker.script(re.sub(r"\\([`$\\])", r"\1", script), scope, self._inner_flow())
        return self._output(scope, first_effect, is_sure="||" not in script)

    def at_start_of(self, text: str) -> tuple[str, int]:
        for closing in re.finditer(r"\)", text) if text.startswith("$(") else ():
            parsed = parse_script(": " + text[: closing.end()], self._walker.budget)
            if parsed is not None:
                self._walker.script(f"output={text[: closing.end()]}", self._scope.copy(), self._inner_flow())
                return UNKNOWN, closing.end()
        self._walker.out.give_up(_INVALID)
        return UNKNOWN, len(text)

    def _output(self, scope: Scope, first_effect: int, is_sure: bool) -> str:
        walker = self._walker
        if walker.has_fetched(first_effect):
            return FETCHED
        words = walker.last_words
        is_known = words and (is_sure or words[0] == "mktemp") and len(walker.out.effects) == first_effect
        return (builtins.printed_path(words, scope, walker.out.project) if is_known else None) or UNKNOWN


class _Program:
    """The shell as one program sees it."""

    def __init__(
        self, walker: _Walker, scope: Scope, flow: Flow, shares_scope: bool, substituted: Sequence[File]
    ) -> None:
        self._walker, self._scope, self._flow, self._shares_scope = walker, scope, flow, shares_scope
        self.stdin, self.is_captured, self.substituted = flow.stdin, flow.is_captured, substituted
        self.has_handed_on = False  # its result is that of another command, or of tests

    def variable(self, name: str) -> str | None:
        return self._scope.variables.get(name)

    def run_command(self, words: Sequence[str], folder: str) -> None:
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
        scope, self.has_handed_on = self._scope.inherited(folder), True
        builtins.set_arguments(arguments, scope)
        self._walker.script(text, scope, self._flow.deeper())

    def run_elsewhere(self, words: Sequence[str], is_script: bool) -> None:
        """The files there are not the run's, so only what the command does to a shared resource counts."""
        out, there = self._walker.out, Collector(Site())
        walker, flow = _Walker(there, self._walker.budget), self._flow.deeper()
        if is_script:
            walker.script(" ".join(words), Scope("."), flow)
        elif words:
            walker.command(words, Scope("."), flow)
        out.add_risk(there.risks.get(RiskName.DESTROY_RESOURCE))
        out.remote_commands += [*there.commands, *there.remote_commands]

    def note_test(self, program: str) -> None:
        flow, self.has_handed_on = self._flow, True
        self._walker.out.add(Does.TEST, program)
        fails_call = flow.decides and not flow.is_optional
        self._walker.out.test = TestRun(program, fails_call, fails_call, flow.is_filtered)


def _timed_subshell(command: Node) -> Node:
    """The grammar takes `time (...)` for a command whose last word is a subshell."""
    is_timed = command.child_count == 2 and command.children[0].text == b"time"
    return command.children[-1] if is_timed else command.children[0]


def _parts_of(command: Node, redirects: Sequence[Node]) -> tuple[list[Node], list[Node], list[Node]]:
    """Return a simple command's assignments, the nodes of its words, and its redirections."""
    assignments, parts, own = [], [], []
    is_declaration = command.type != "command"
    for child in command.children:
        kind = child.type
        if kind == "command_name":
            parts += child.children
        elif kind == "file_redirect":
            own.append(child)
            parts += words_after_target(child)
        elif kind == "variable_assignment" and not is_declaration:
            assignments.append(child)
        elif kind != "comment":
            parts.append(child)
    for redirect in redirects:
        parts += words_after_target(redirect)
    return assignments, parts, [*own, *redirects]


def _assignment(node: Node, expander: Expander) -> str:
    """Return an assignment as NAME=VALUE. An array's value has its words joined by SPLIT."""
    name, value = node.child_by_field_name("name"), node.child_by_field_name("value")
    operator = "+=" if node.children[1].type == "+=" else "="
    if name is None or name.type != "variable_name":  # one item of an array
        expander.find_substitutions(node)
        return f"{text_of(node).partition('[')[0]}={UNKNOWN}"
    if value is not None and value.type == "array":
        items = expander.words([item for item in value.named_children if item.type != "comment"])
        return text_of(name) + operator + SPLIT * (operator == "+=") + SPLIT.join(items)
    return text_of(name) + operator + (expander.text(value) if value else "")


def _leaves_of_test(node: Node) -> list[Node]:
    leaves, pending = [], list(reversed(node.children[1:-1]))
    while pending:
        part = pending.pop()
        if part.type.endswith("_expression") or part.type in ("redirected_statement", "command", "command_name"):
            pending += reversed(part.children)
        else:
            leaves.append(part)
    return leaves


def _drops_lines(stage: Stage) -> bool:
    return stage.node is not None and _DROPS_LINES.match(stage.node.text or b"") is not None
