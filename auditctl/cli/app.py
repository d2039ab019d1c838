"""The tree of commands. Only the command that is run is built, which keeps start-up short."""

import inspect
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Annotated, Any

import typer

from auditctl import __version__

ABOUT = """Inspect the audit evidence that AI-agent runtimes leave on disk.

Kinds: journal (Symbiont); projection and package (OpenAI4S); capsule (causal-continuity-engine); catalog (vaibify);
portfolio, backend, receipt and routing (agentic-security).

Exit codes: 0 pass, 1 invalid, 2 attention, 3 unproven, 4 unreadable, 64 usage error, 70 internal error, 130 interrupt.
"""
# A command's words, and the module of this package whose function of that last word runs it.
COMMANDS: dict[tuple[str, ...], str] = {
    ("inspect",): "reports",
    ("merge",): "reports",
    ("explain",): "reference",
    ("schema",): "reference",
    **{("journal", name): "journal" for name in ("timeline", "tree", "list", "checkpoint")},
    **{("projection", name): "projection" for name in ("reduce", "timeline")},
    ("capsule", "challenge"): "capsule",
    **{("catalog", name): "catalog" for name in ("list", "permits", "diff", "coverage")},
    **{("trust", name): "trust" for name in ("add", "list", "revoke")},
}
GROUPS = {
    "journal": "Timelines, families, lists and checkpoints of run journals.",
    "projection": "The portable form and the timeline of an Auto Mode history.",
    "capsule": "Challenge a signed Session Capsule.",
    "catalog": "What an action catalog lets an agent do, and how that changes.",
    "trust": "Keep the keys that you trust, so that no flag is needed.",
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
    """With just the command that the words start with, or else with every command."""
    chosen = [path for path in COMMANDS if tuple(words[: len(path)]) == path]
    app = _app(ABOUT, completion=not chosen)
    app.callback()(_root)
    groups: dict[str, typer.Typer] = {}
    for path in chosen or COMMANDS:
        if len(path) > 1 and path[0] not in groups:
            groups[path[0]] = _app(GROUPS[path[0]])
            app.add_typer(groups[path[0]], name=path[0])
        function = getattr(import_module(f"auditctl.cli.commands.{COMMANDS[path]}"), f"{path[-1]}_command")
        groups.get(path[0], app).command(path[-1])(_flattened(function))
    return app


def _flattened(function: Callable[..., Any]) -> Callable[..., Any]:
    """Lets commands share flags: a parameter whose type is a NamedTuple stands for that tuple's fields."""
    parameters = inspect.signature(function).parameters.values()
    groups = {
        parameter.name: parameter.annotation for parameter in parameters if hasattr(parameter.annotation, "_fields")
    }
    keyword = inspect.Parameter.KEYWORD_ONLY
    flat = [parameter.replace(kind=keyword) for parameter in parameters if parameter.name not in groups]
    for group in groups.values():
        flat += [
            inspect.Parameter(name, keyword, default=default, annotation=group.__annotations__[name])
            for name, default in group._field_defaults.items()
        ]

    def command(**values: Any) -> Any:
        bundles = {name: group(*map(values.pop, group._fields)) for name, group in groups.items()}
        return function(**values, **bundles)

    command.__doc__ = function.__doc__
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    command.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    return command
