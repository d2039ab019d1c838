"""Makes a command from a function, whose parameters are annotated with their flags."""

import inspect
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple, get_args, get_origin

from typer import TyperException
from typer.core import TyperArgument, TyperCommand, TyperOption

from auditctl.config.flags import OWN, SECTIONS, Flag, choices_of, require_choice
from auditctl.config.options import Options
from auditctl.evidence import paths
from auditctl.kinds.registry import KINDS, all_rules
from auditctl.model.errors import UsageError

# These say how to print or run, not what to demand, so a later one may override an earlier one.
_LAST_STANDS = ("--format", "--output", "--jobs", "--now")


_SHARED_FLAGS = {get_args(declared)[1].name for declared in Options.__annotations__.values()}


class Argument(NamedTuple):
    """The annotation of a positional argument."""

    metavar: str
    help: str


class Uses(NamedTuple):
    """The annotation of a parameter that is a tuple of options. The command has the flags of these fields."""

    fields: tuple[str, ...]


class Command(TyperCommand):
    """A command that drops no demand unseen, and whose help has a section for each sort of flag."""

    def __init__(self, name: str, function: Callable[..., int | None]) -> None:
        self._function = function
        self._tuples: dict[str, Any] = {}
        params: list[Any] = []
        for parameter in inspect.signature(function).parameters.values():
            declared, note = get_args(parameter.annotation)
            if not isinstance(note, Uses):
                params.append(_parameter(parameter.name, declared, note, required=parameter.default is parameter.empty))
                continue
            self._tuples[parameter.name] = declared
            for field in (field for field in declared._fields if field in note.fields):
                annotation = get_args(declared.__annotations__[field])
                params.append(_parameter(f"{parameter.name}__{field}", *annotation))
        text = inspect.getdoc(function) or ""
        # Given the first line as the short help, the list of commands wraps it. Otherwise it would cut it off.
        summary = text.partition("\n")[0]
        super().__init__(name, callback=self._call, params=params, help=text, short_help=summary, rich_markup_mode=None)

    def _call(self, **values: Any) -> int | None:
        given: dict[str, Any] = {}
        fields: dict[str, dict[str, Any]] = {name: {} for name in self._tuples}
        for key, value in values.items():
            name, _, field = key.partition("__")
            if value is not None:
                (fields[name] if field else given)[field or name] = value
        return self._function(**given, **{name: self._tuples[name](**fields[name]) for name in fields})

    def format_options(self, ctx: Any, formatter: Any) -> None:
        """List the arguments, and then the flags by section."""
        sections: dict[str, list[tuple[str, str]]] = {name: [] for name in ("Arguments", *SECTIONS)}
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                sections[getattr(parameter, "rich_help_panel", None) or OWN].append(record)
        for name, records in sections.items():
            if records:
                with formatter.section(name):
                    formatter.write_dl(records)

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Look for repeats, parse the arguments as usual, and on Windows expand the wildcards in a list of paths."""
        names = [argument.partition("=")[0] for argument in args if argument.startswith("--")]
        if len(set(names)) < len(names) and not ctx.resilient_parsing:
            self._refuse_repeats(ctx, args)
        try:
            rest = super().parse_args(ctx, args)
        except TyperException as error:
            flag = getattr(error, "option_name", None)
            if flag in _SHARED_FLAGS and all(flag not in parameter.opts for parameter in self.params):
                raise UsageError(f"{ctx.command_path} cannot apply {flag}, so leave it out") from None
            raise
        if paths.IS_WINDOWS:
            # Typer's own expansion would also apply to the value of a flag, such as the glob after --exclude.
            for name in (parameter.name for parameter in self.params if parameter.nargs == -1):
                ctx.params[name] = tuple(paths.expand_wildcards(ctx.params[name] or ()))
        return rest

    def _refuse_repeats(self, ctx: Any, args: list[str]) -> None:
        single = [
            option
            for option in self.params
            if isinstance(option, TyperOption)
            and not (option.is_flag or option.multiple or option.opts[0] in _LAST_STANDS)
        ]
        # The parser keeps only the last value of such a flag, so it is asked once to keep them all.
        for option in single:
            option.multiple = True
        try:
            values, _, _ = self.make_parser(ctx).parse_args(list(args))
        finally:
            for option in single:
                option.multiple = False
        for option in single:
            if len(set(values.get(option.name or "", ()))) > 1:
                raise UsageError(f"{option.opts[0]} was given twice with different values, and only one can apply")


def _parameter(name: str, declared: Any, note: Flag | Argument, *, required: bool = False) -> Any:
    is_list, choices = get_origin(declared) is Sequence, choices_of(declared)
    common: dict[str, Any] = {"metavar": note.metavar, "help": note.help, "required": required, "show_default": False}
    if choices or (note.metavar or "").strip("[]") in ("CODE", "KIND"):
        common["autocompletion"] = partial(_complete, note.metavar, choices)
    if isinstance(note, Argument):
        return TyperArgument(param_decls=[name], nargs=-1 if is_list else 1, rich_help_panel="Arguments", **common)
    if choices and not is_list:
        common["callback"] = partial(_checked, note.name, choices)
    if declared is bool:
        common |= {"is_flag": True, "default": False}
    elif int in get_args(declared):
        common["type"] = int
    return TyperOption(param_decls=[note.name, name], multiple=is_list, rich_help_panel=note.section, **common)


def _checked(flag: str, choices: tuple[str, ...], context: Any, parameter: Any, value: str | None) -> str | None:
    if value is not None and not context.resilient_parsing:
        require_choice(flag, value, choices)
    return value


def _complete(metavar: str | None, choices: Sequence[str], *_: object, **__: object) -> Sequence[str]:
    """Return all that shell completion may offer. Typer keeps those that start as typed."""
    if choices:
        return choices
    return list(KINDS) if metavar == "KIND" else [rule.code for rule in all_rules()]
