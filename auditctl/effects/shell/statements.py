"""Groups statements as Bash does: into lists of pipelines of commands, each with its own redirections.

The grammar's own grouping differs. It hangs a redirection on all that comes before it, and so reads
`cd a && make 2>&1 | tail` as a pipeline whose first part includes the `cd`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from tree_sitter import Node

_GROUPS = frozenset(("list", "pipeline", "redirected_statement", "negated_command"))


@dataclass(slots=True)
class Stage:
    """A simple or compound command. One that is only redirections has no node."""

    node: Node | None
    redirects: list[Node] = field(default_factory=list)


@dataclass(slots=True)
class Pipeline:
    """Commands that are joined by `|`, and the `&&` or `||` that comes before them."""

    operator: str
    stages: list[Stage]
    is_negated: bool = False


@dataclass(slots=True)
class Chain:
    """Pipelines that are joined by `&&` and `||`."""

    pipelines: list[Pipeline]
    last_or: int = 0  # the position of the last that follows `||`
    is_background: bool = False


def chains_of(nodes: Sequence[Node]) -> list[Chain]:
    """Return the statements among the children of a script or a block."""
    chains: list[Chain] = []
    for node in nodes:
        if node.is_named and node.type != "comment":
            chains.append(_chain_of(node))
        elif node.type == "&" and chains:
            chains[-1].is_background = True
    return chains


def _chain_of(statement: Node) -> Chain:
    """A long chain is as deep as it is long, so this does not recurse."""
    pipelines = [Pipeline("", [])]
    pending, starts_stage, last_or = [statement], True, 0
    while pending:
        node = pending.pop()
        kind, stages = node.type, pipelines[-1].stages
        if kind in _GROUPS:
            pending += reversed(node.children)
        elif kind in ("&&", "||"):
            last_or = len(pipelines) if kind == "||" else last_or
            pipelines.append(Pipeline(kind, []))
            starts_stage = True
        elif kind in ("|", "|&"):
            starts_stage = True
        elif kind == "!":
            pipelines[-1].is_negated = True
        elif kind == "file_redirect":
            if starts_stage:
                stages.append(Stage(None))
            stages[-1].redirects.append(node)
            starts_stage = False
        elif kind != "comment":
            stages.append(Stage(node))
            starts_stage = False
    return Chain(pipelines, last_or)
