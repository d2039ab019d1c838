"""Builds the tree of commands. Only the command that is run is built, which keeps start-up short."""

from __future__ import annotations

import inspect
from collections import defaultdict
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Annotated, Any, get_args

import typer

from auditctl import __version__
from auditctl.cli.flags import Flags
from auditctl.cli.parsing import StrictCommand
from auditctl.kinds.registry import KINDS

ABOUT = """Inspect the audit evidence that AI-agent runtimes leave on disk.

Kinds: {kinds}.

Exit codes: 0 pass, 1 invalid, 2 attention, 3 unproven, 4 unreadable, 64 usage error, 70 internal error, 130 interrupt.
"""
# The words of each command, and the module under `commands` that has its function, such as `inspect_command`.
COMMANDS: dict[tuple[str, ...], str] = {
    ("inspect",): "reports",
    ("merge",): "reports",
    ("diff",): "diff",
    ("seal",): "seal",
    ("explain",): "reference",
    ("schema",): "reference",
    **{("journal", name): "run" for name in ("calls", "timeline", "tree")},
    **{("journal", name): "journal" for name in ("list", "checkpoint")},
    **{("projection", name): "projection" for name in ("reduce", "timeline")},
    ("capsule", "challenge"): "capsule",
    **{("catalog", name): "catalog" for name in ("list", "permits", "diff", "coverage")},
    ("policy", "init"): "policy",
    **{("trust", name): "trust" for name in ("add", "list", "retire", "revoke", "remove")},
}
GROUPS = {
    "journal": "See what a run did, list runs with their cost, and take checkpoints.",
    "projection": "Reduce an Auto Mode history to its portable form, or show its timeline.",
    "capsule": "Challenge a signed Session Capsule.",
    "catalog": "Ask what an action catalog lets an agent do, and how that changes.",
    "policy": "Learn a first policy from what sound evidence did.",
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


def _app(about: str, completion: bool = False) -> typer.Typer:
    return typer.Typer(
        help=about,
        no_args_is_help=True,
        add_completion=completion,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )


def build_app(words: Sequence[str] = ()) -> typer.Typer:
    """Return the Typer app with just the command that the words start with, or else with every command."""
    chosen = [path for path in COMMANDS if tuple(words[: len(path)]) == path]
    app = _app(ABOUT.format(kinds=_kinds_by_producer()), completion=not chosen)
    app.callback()(_root)
    groups: dict[str, typer.Typer] = {}
    for path in chosen or COMMANDS:
        if len(path) > 1 and path[0] not in groups:
            groups[path[0]] = _app(GROUPS[path[0]])
            app.add_typer(groups[path[0]], name=path[0])
        function = getattr(import_module(f"auditctl.cli.commands.{COMMANDS[path]}"), f"{path[-1]}_command")
        groups.get(path[0], app).command(path[-1], cls=StrictCommand)(_flattened(function))
    return app


def _kinds_by_producer() -> str:
    names: defaultdict[str, list[str]] = defaultdict(list)
    for detector in KINDS.values():
        names[detector.producer].append(detector.name)
    return "; ".join(f"{', '.join(kinds)} ({producer})" for producer, kinds in names.items())


def _flattened(function: Callable[..., Any]) -> Callable[..., Any]:
    """Let commands share flags, which Typer cannot do by itself.

    A parameter annotated as `Annotated[Options, FLAGS]` is shown to Typer as one parameter for each of the flags. When
    the command runs, their values are gathered into that NamedTuple again.
    """
    keyword = inspect.Parameter.KEYWORD_ONLY
    own: list[inspect.Parameter] = []
    shared: list[inspect.Parameter] = []
    bundles: dict[str, tuple[Any, Flags]] = {}
    for parameter in inspect.signature(function).parameters.values():
        bundle, flags = get_args(parameter.annotation)
        if not isinstance(flags, dict):
            own.append(parameter.replace(kind=keyword))
            continue
        bundles[parameter.name] = bundle, flags
        for field, (flag_type, declaration) in flags.items():
            default = bundle._field_defaults[field]
            shared.append(
                inspect.Parameter(
                    f"{parameter.name}_{field}",
                    keyword,
                    default=None if default == () else default,
                    annotation=Annotated[flag_type, declaration],
                )
            )

    def command(**values: Any) -> Any:
        for name, (bundle, flags) in bundles.items():
            given = {field: values.pop(f"{name}_{field}") for field in flags}
            values[name] = bundle(**{field: value for field, value in given.items() if value is not None})
        return function(**values)

    command.__doc__ = function.__doc__
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in (*own, *shared)}
    command.__signature__ = inspect.Signature([*own, *shared])  # type: ignore[attr-defined]
    return command
