"""Takes apart the nodes that the grammar makes of a simple command."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from auditctl.effects.model import UNKNOWN
from auditctl.effects.shell.grammar import text_of
from auditctl.effects.shell.redirects import words_after_target
from auditctl.effects.shell.statements import Stage
from auditctl.effects.shell.words import SPLIT, Expander

_DROPS_LINES = re.compile(rb"\s*(?:head|[ef]?grep|rg|sed|awk)\b")


def timed_subshell(command: Node) -> Node:
    """The grammar takes `time (...)` for a command whose last word is a subshell."""
    is_timed = command.child_count == 2 and command.children[0].text == b"time"
    return command.children[-1] if is_timed else command.children[0]


def parts_of(command: Node, redirects: Sequence[Node]) -> tuple[list[Node], list[Node], list[Node]]:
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


def assignment_of(node: Node, expander: Expander) -> str:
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


def leaves_of_test(node: Node) -> list[Node]:
    """Return the words between the brackets of a test."""
    leaves, pending = [], list(reversed(node.children[1:-1]))
    while pending:
        part = pending.pop()
        if part.type.endswith("_expression") or part.type in ("redirected_statement", "command", "command_name"):
            pending += reversed(part.children)
        else:
            leaves.append(part)
    return leaves


def drops_lines(stage: Stage) -> bool:
    """Whether a stage of a pipeline passes on only some of its input."""
    return stage.node is not None and _DROPS_LINES.match(stage.node.text or b"") is not None
