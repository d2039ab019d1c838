"""Cuts a run down to what a question needs, so that thousands fit in memory and pass quickly between processes."""

import copyreg
from collections.abc import Hashable
from functools import lru_cache
from typing import Any, TypeVar, cast

from auditctl.config.needs import Keep
from auditctl.effects.model import Action, Does, Effect
from auditctl.runs.accounts import day, digest_of
from auditctl.runs.model import Call, Run, Tokens, Usage, add_up, grouped

T = TypeVar("T", bound=Hashable)

_RUNS_A_PROGRAM = (Effect(Does.RUN),)


def _pickled(value: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple.__new__, (type(value), tuple(value))


# A named tuple is otherwise unpickled by Python code, and the parent process does that for every call of every run.
for _class in (Call, Usage, Tokens, Action, Effect):
    copyreg.pickle(_class, _pickled)


def condensed(run: Run, keep: Keep, keeps_arguments: bool, is_priced: bool) -> Run:
    """Return a run as it is kept. Arguments become their digests, and usage is summed by day unless it is priced."""
    usage = run.usage
    if usage and not is_priced:
        summable = grouped((one for one in usage if not one.id), lambda one: (one.spender, one.model, day(one.time)))
        sums = [group[0]._replace(tokens=add_up(one.tokens for one in group)) for group in summable.values()]
        usage = (*sums, *(one for one in usage if one.id))
    return run._replace(
        usage=usage,
        calls=tuple(_condensed_call(call, keep, keeps_arguments) for call in run.calls),
        children=tuple(run.children),
        unlisted=tuple(run.unlisted),
        denials=_shared(tuple(run.denials)),
        models=_shared(tuple(run.models)),
        recorded=_shared(tuple(run.recorded)),
        agent=_shared(run.agent),
        folder=_shared(run.folder),
    )


def _condensed_call(call: Call, keep: Keep, keeps_arguments: bool) -> Call:
    is_shown = keeps_arguments and (keep is not Keep.RISKS or bool(call.action.risks))
    arguments = call.arguments if is_shown or type(call.arguments) is bytes else digest_of(call.arguments)
    if keep is Keep.COUNTS:
        fate = call.access, call.outcome, call.denied_by
        return Call(
            None,
            None,
            call.id,
            _shared(call.tool),
            *fate,
            role=call.role,
            ran_as=_shared(call.ran_as),
            action=_tools_of(call.action),
            arguments=arguments,
        )
    if keep is Keep.RISKS:
        return call._replace(action=_risks_of(call.action), requests=(), arguments=arguments)
    if keep is Keep.EFFECTS:
        return call._replace(action=_without_words(call.action), arguments=arguments)
    return call._replace(arguments=arguments)


_NO_ACTION = Action()


def _tools_of(action: Action) -> Action:
    return Action(nested_tools=action.nested_tools) if action.nested_tools else _NO_ACTION


def _risks_of(action: Action) -> Action:
    is_open_ended = any(effect.does is Does.RUN for effect in action.effects)
    return _shared(
        Action(
            effects=_RUNS_A_PROGRAM if is_open_ended else (),
            risks=tuple(action.risks),
            obstacle=action.obstacle,
            is_unrecorded=action.is_unrecorded,
            is_file_tool=action.is_file_tool,
            nested_tools=tuple(action.nested_tools),
        )
    )


def _shared(value: T) -> T:
    """Return one object for equal values, which is then sent between processes only once."""
    return cast(T, _first_equal(value))


@lru_cache(maxsize=512, typed=True)
def _first_equal(value: Hashable) -> Hashable:
    return value


def _without_words(action: Action) -> Action:
    programs = tuple((program,) for program in action.programs)
    return _shared(
        Action(*map(_fixed, action._replace(commands=programs, remote_commands=(), mentions=(), addresses=())))
    )


def _fixed(part: Any) -> Any:
    return tuple(part) if type(part) is list else part
