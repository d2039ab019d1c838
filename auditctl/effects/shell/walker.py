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
from auditctl.effects.invocation import Input
from auditctl.effects.model import ON_HOSTS, UNKNOWN
from auditctl.effects.shell import builtins
from auditctl.effects.shell.budget import Budget, TooMuch
from auditctl.effects.shell.grammar import HereDocument, parse_script, text_of
from auditctl.effects.shell.nested import INVALID, Flow, InnerCommands, ProgramsShell
from auditctl.effects.shell.nodes import assignment_of, drops_lines, leaves_of_test, parts_of, timed_subshell
from auditctl.effects.shell.redirects import Redirects, is_idle, words_after_target
from auditctl.effects.shell.scope import Scope
from auditctl.effects.shell.statements import Chain, Pipeline, Stage, chains_of
from auditctl.effects.shell.words import Expander, plain_words

_SIMPLE = frozenset(("command", "declaration_command", "unset_command"))
_SAME_SHELL = frozenset(("command", "builtin", "time"))  # the wrappers that start no other process
_CANNOT_FAIL = frozenset(("cd", "pushd", "popd", "echo", "printf", "export", "set", "true", ":", "tail", "tee", "pwd"))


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

    def into(self, out: Collector) -> "_Walker":
        """Return a walker that shares only this one's budget."""
        return _Walker(out, self.budget)

    def finish(self) -> None:
        """Complete what only the whole command shows."""
        if self._unread:
            self.out.give_up(INVALID)
        if self.out.test and self.other_causes:
            self.out.test = self.out.test._replace(is_only_cause=False)

    def script(self, text: str, scope: Scope, flow: Flow) -> None:
        """Read a whole script, then the traps that it has set and the functions that it never calls."""
        parsed = parse_script(text, self.budget)
        if parsed is None:
            self.out.give_up(INVALID)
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
        last_filter = max((index for index, one in enumerate(stages) if drops_lines(one)), default=0)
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
        expander = Expander(scope, InnerCommands(self, scope, flow), self.budget)
        words: list[str] | None = None
        assignments: list[Node] = []
        redirect_nodes = stage.redirects
        if node is not None and node.type == "command" and node.children[-1].type == "subshell":
            node = timed_subshell(node)
        if node is not None and node.type in _SIMPLE:
            assignments, parts, redirect_nodes = parts_of(node, stage.redirects)
            words = self._declared(parts, expander) if node.type != "command" else expander.words(parts)
        elif any(map(words_after_target, redirect_nodes)):
            out.give_up("its words and redirections cannot be told apart")
        settings = [assignment_of(one, expander) for one in assignments]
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
            words += [assignment_of(part, expander)] if part.type == "variable_assignment" else expander.words([part])
        return words

    def command(self, words: Sequence[str], scope: Scope, flow: Flow, substituted: Sequence[File] = ()) -> None:
        """Read a simple command whose words are expanded."""
        self.budget.enter(flow.depth)
        name, out = words[0], self.out
        if name in self._functions:
            self._uncalled.pop(name, None)
            self._call(self._functions[name], words[1:], scope, flow.deeper())
            return
        program = ProgramsShell(self, scope, flow, name in _SAME_SHELL, substituted)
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
                builtins.assign(assignment_of(one, expander), scope)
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
            self.out.give_up(INVALID)

    def _define(self, node: Node, scope: Scope) -> None:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if name is None or body is None or node.children_by_field_name("redirect"):
            self.out.give_up("a function has redirections of its own")
        if name and body:
            if earlier := self._uncalled.pop(text_of(name), None):
                self._call(earlier, (), scope.copy(), Flow(decides=False))
            self._functions[text_of(name)] = self._uncalled[text_of(name)] = _Function(body, self.documents)

    def _test(self, node: Node, scope: Scope, flow: Flow, expander: Expander) -> None:
        words = ["[", *(word for part in leaves_of_test(node) for word in expander.words([part]))]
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
