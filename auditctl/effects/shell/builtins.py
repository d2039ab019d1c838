"""The commands that change the shell itself, and those whose output the record shows."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

from auditctl.effects.model import UNKNOWN
from auditctl.effects.places import TEMPORARY, Project, as_word
from auditctl.effects.shell.scope import Scope
from auditctl.effects.shell.words import SPLIT

ASSIGNMENT = re.compile(r"(?s)([A-Za-z_]\w*)(\+?)=(.*)")


def assign(word: str, scope: Scope, is_exported: bool = False) -> None:
    """Carry out a word such as NAME=VALUE. A name alone is only exported, if that is asked for."""
    name = word
    if assignment := ASSIGNMENT.fullmatch(word):
        name, plus, value = assignment.groups()
        scope.variables[name] = scope.value(name) + value if plus else value
    if is_exported:
        scope.exported |= {name}


def _operands(words: Sequence[str]) -> list[str]:
    return [word for word in words[1:] if not word.startswith("-") or word == "-"]


def _cd(words: Sequence[str], scope: Scope, project: Project) -> None:
    operands = _operands(words) or [scope.value("HOME")]
    target = scope.value("OLDPWD") if operands == ["-"] else operands[0]
    is_spelt_out = len(operands) == 1 and not re.match(r"\+\d", target)
    scope.move_to(project.resolve(target, scope.folder) if is_spelt_out else UNKNOWN)


def _pushd(words: Sequence[str], scope: Scope, project: Project) -> None:
    scope.pushed += (scope.folder,)
    _cd(words if _operands(words) else ("pushd", UNKNOWN), scope, project)


def _popd(words: Sequence[str], scope: Scope, project: Project) -> None:
    scope.move_to(scope.pushed[-1] if scope.pushed and len(words) == 1 else UNKNOWN)
    scope.pushed = scope.pushed[:-1]


def _set(words: Sequence[str], scope: Scope, project: Project) -> None:
    for before, word in pairwise(words):
        if word == "pipefail":
            scope.has_pipefail = before.startswith("-")
        elif word == "errexit":
            scope.exits_on_error = before.startswith("-")
        elif re.fullmatch(r"[-+][a-z]*e[a-z]*", word):
            scope.exits_on_error = word.startswith("-")
    if "--" in words or not words[-1].startswith(("-", "+")):
        _shift(words, scope, project)


def _shift(words: Sequence[str], scope: Scope, project: Project) -> None:
    set_arguments([], scope)


def _forget(words: Sequence[str], scope: Scope, project: Project) -> None:
    scope.variables.update(dict.fromkeys(_operands(words), UNKNOWN))


def _printf(words: Sequence[str], scope: Scope, project: Project) -> None:
    if len(words) > 2 and words[1] == "-v":
        scope.variables[words[2]] = UNKNOWN


def _declare(words: Sequence[str], scope: Scope, project: Project) -> None:
    for word in _operands(words):
        assign(word, scope, is_exported=words[0] == "export" or "-x" in words)


def set_arguments(arguments: Sequence[str], scope: Scope) -> None:
    """Set `$1`, `$2` and `$@`, for a function or a script. Without arguments they become unknown."""
    for name in [name for name in scope.variables if name.isdigit() or name in ("@", "*")]:
        del scope.variables[name]
    if arguments:
        scope.variables.update({str(number): word for number, word in enumerate(arguments, 1)})
        scope.variables["@"] = scope.variables["*"] = SPLIT.join(arguments)


BUILTINS: dict[str, Callable[[Sequence[str], Scope, Project], None]] = {
    "cd": _cd,
    "pushd": _pushd,
    "popd": _popd,
    "set": _set,
    "shift": _shift,
    "printf": _printf,
    **dict.fromkeys(("read", "mapfile", "readarray", "unset", "getopts"), _forget),
    **dict.fromkeys(("export", "declare", "typeset", "local", "readonly"), _declare),
}


def printed_path(words: Sequence[str], scope: Scope, project: Project) -> str | None:
    """Return the path that `pwd` or `mktemp` prints, or None for any other command."""
    if words[0] == "pwd":
        return scope.value("PWD")
    if words[0] != "mktemp":
        return None
    templates = [word for word in _operands(words) if "XXX" in word and "/" in word]
    return as_word(project.resolve(templates[0], scope.folder)) if templates else f"{TEMPORARY}/tmp.XXXXXX"


def printed_text(words: Sequence[str], given: str | None) -> str | None:
    """Return the text that a command sends down a pipe, if it only repeats its words or its input."""
    if words[0] in ("echo", "printf"):
        return "\n".join(_operands(words)) if words[0] == "printf" else " ".join(_operands(words))
    return given if list(words) == ["cat"] else None
