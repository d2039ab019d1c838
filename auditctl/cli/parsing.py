"""Parses a command's arguments, so that no demand is dropped unseen and no wildcard is left unexpanded."""

from __future__ import annotations

from typing import Any

from typer.core import TyperCommand, TyperOption

from auditctl.evidence import paths
from auditctl.model.errors import UsageError

# These say how to print or run, not what to demand, so a later one may override an earlier one.
_LAST_STANDS = ("--format", "--output", "--jobs", "--now")


class StrictCommand(TyperCommand):
    """A command whose single-valued flags may not be repeated with different values."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Look for repeats, parse the arguments as usual, and on Windows expand the wildcards in a list of paths."""
        names = [argument.partition("=")[0] for argument in args if argument.startswith("--")]
        if len(set(names)) < len(names) and not ctx.resilient_parsing:
            self._refuse_repeats(ctx, args)
        rest = super().parse_args(ctx, args)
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
