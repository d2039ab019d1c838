"""How an option is declared: once, as a field whose type is annotated with its flag."""

from collections.abc import Iterable
from typing import Any, Literal, NamedTuple, get_args, get_origin

from auditctl.model.errors import UsageError
from auditctl.text.wording import suggestion

# The sections of a command's help, in their order.
OWN, FILTERS, KEYS, POLICY, SELECTION, OUTPUT = SECTIONS = (
    "Options",
    "Filters",
    "Keys",
    "Policy",
    "Selection",
    "Output",
)


class Flag(NamedTuple):
    """How the command line spells an option. The type beside it says whether it takes no value, one or many."""

    name: str
    metavar: str | None
    help: str
    section: str = OWN


def choices_of(declared: Any) -> tuple[str, ...]:
    """Return the values of a `Literal` type, also if it is optional or that of a list's items."""
    if get_origin(declared) is Literal:
        return get_args(declared)
    return tuple(value for part in get_args(declared) for value in choices_of(part))


def require_choice(flag: str, value: str, choices: tuple[str, ...]) -> None:
    """Raise UsageError unless a value is one of the choices."""
    if value not in choices:
        raise UsageError(f"{flag} takes one of {', '.join(choices)}, and not '{value}'.{suggestion(value, choices)}")


def check_choices(values: Any) -> None:
    """Raise UsageError if a field of a tuple of options has a value that its type does not list."""
    for name, value in values._asdict().items():
        annotation = type(values).__annotations__[name]
        if value and (choices := choices_of(annotation)):
            for one in [value] if isinstance(value, str) else value:
                require_choice(get_args(annotation)[1].name, one, choices)


def spelt_out(values: Any, names: Iterable[str]) -> list[str]:
    """Return the words of a command line that give these fields of a tuple of options their values."""
    words = []
    for name in names:
        flag, value = get_args(type(values).__annotations__[name])[1].name, getattr(values, name)
        if value is True:
            words.append(flag)
        elif value:
            words += [word for one in ([value] if isinstance(value, str) else value) for word in (flag, one)]
    return words
