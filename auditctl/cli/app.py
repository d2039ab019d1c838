"""Builds the tree of commands. Only the command that is run is built, which keeps start-up short."""

from collections import defaultdict
from collections.abc import Sequence
from importlib import import_module
from typing import Annotated, cast

import typer
from typer.core import TyperGroup

from auditctl.cli.command import Command
from auditctl.kinds.registry import KINDS
from auditctl.version import __version__

ABOUT = """Inspect the audit evidence that AI-agent runtimes leave on disk.

To see what your own coding agents did, start with: auditctl risks --local

Kinds: {kinds}.

Exit codes: 0 pass, 1 invalid, 2 attention, 3 unproven, 4 unreadable, 64 usage error, 70 internal error, 130 interrupt.
"""
# The words of each command, and the module under `commands` that has its function, such as `inspect_command`.
COMMANDS: dict[tuple[str, ...], str] = {
    ("risks",): "runs",
    ("show",): "runs",
    ("status",): "runs",
    ("inspect",): "reports",
    ("calls",): "runs",
    ("runs",): "runs",
    ("waive",): "policy",
    ("diff",): "reports",
    ("seal",): "seal",
    ("merge",): "reports",
    ("explain",): "reference",
    ("schema",): "reference",
    **{("journal", name): "journal" for name in ("calls", "timeline", "tree")},
    ("journal", "list"): "runs",
    **{("journal", name): "journal" for name in ("review", "checkpoint")},
    **{("projection", name): "documents" for name in ("reduce", "timeline")},
    ("capsule", "challenge"): "documents",
    **{("catalog", name): "catalog" for name in ("list", "permits", "diff", "coverage")},
    **{("policy", name): "policy" for name in ("init", "update")},
    **{("trust", name): "trust" for name in ("add", "list", "retire", "revoke", "remove")},
}
GROUPS = {
    "journal": "See what a run did, review its outcome, and take checkpoints.",
    "projection": "Reduce an Auto Mode history to its portable form, or show its timeline.",
    "capsule": "Challenge a signed Session Capsule.",
    "catalog": "Ask what an action catalog lets an agent do, and how that changes.",
    "policy": "Learn a policy from what sound evidence did, and keep it up.",
    "trust": "Keep the keys that you trust in a file, so that no key flag is needed.",
}


def _version(wanted: bool) -> None:
    if wanted:
        print(f"auditctl {__version__}")
        raise typer.Exit


def _root(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_version, is_eager=True)
    ] = False,
) -> None:
    pass


def build_app(words: Sequence[str] = ()) -> TyperGroup:
    """Return the root of the commands, with just the one that the words start with, or else with every command."""
    chosen = [path for path in COMMANDS if tuple(words[: len(path)]) == path]
    app = typer.Typer(
        help=ABOUT.format(kinds=_kinds_by_producer()),
        no_args_is_help=True,
        add_completion=not chosen,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    app.callback()(_root)
    root = cast(TyperGroup, typer.main.get_command(app))
    for path in chosen or COMMANDS:
        group = root
        if len(path) > 1:
            about = GROUPS[path[0]]
            new = TyperGroup(name=path[0], help=about, short_help=about, no_args_is_help=True, rich_markup_mode=None)
            group = cast(TyperGroup, root.commands.setdefault(path[0], new))
        function = getattr(import_module(f"auditctl.cli.commands.{COMMANDS[path]}"), f"{path[-1]}_command")
        group.add_command(Command(path[-1], function))
    return root


def _kinds_by_producer() -> str:
    names: defaultdict[str, list[str]] = defaultdict(list)
    for detector in KINDS.values():
        names[detector.producer].append(detector.name)
    return "; ".join(f"{', '.join(kinds)} ({producer})" for producer, kinds in names.items())
