"""Finds what a program runs in turn: the command behind `sudo` or `xargs`, or the string of a shell's `-c`."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from auditctl.runs.shell.words import Word

SHELLS = frozenset(("sh", "bash", "zsh", "dash", "ash", "ksh", "mksh"))
OTHER_SHELLS = frozenset(("powershell", "pwsh", "cmd", "fish", "csh", "tcsh", "nu", "elvish", "xonsh"))


class _Syntax(NamedTuple):
    """The options of a wrapper that take a value, and how many operands come before its command."""

    letters: str = ""
    names: str = ""
    operands: int = 0


_WRAPPERS = {
    "sudo": _Syntax(
        "aCcDghpRrTtUu", "close-from chdir group host prompt chroot role type command-timeout other-user user"
    ),
    "doas": _Syntax("aCu"),
    "env": _Syntax("aCPSu", "argv0 chdir split-string unset"),
    "time": _Syntax("fo", "format output"),
    "timeout": _Syntax("ks", "kill-after signal", operands=1),
    "nice": _Syntax("n", "adjustment"),
    "stdbuf": _Syntax("eio", "error input output"),
    "exec": _Syntax("a"),
    "xargs": _Syntax("adEIJLnPRSs", "arg-file delimiter max-args max-procs max-chars process-slot-var"),
    **dict.fromkeys(("nohup", "setsid", "command", "builtin", "coproc"), _Syntax()),
}
_SHELL_SYNTAX = _Syntax("oO", "rcfile init-file")


class _Parsed(NamedTuple):
    options: dict[str, Word | None]  # by letter or long name, with the value if it takes one
    rest: Sequence[Word]


def _parse(arguments: Sequence[Word], syntax: _Syntax, signs: str = "-") -> _Parsed:
    """Split off the options that come before a program's first operand."""
    options: dict[str, Word | None] = {}
    position = 0
    while position < len(arguments) and re.match(f"[{signs}].|-$", arguments[position].text):
        text, is_literal = arguments[position]
        position += 1
        if text == "--":
            break
        name, value = None, ""
        if text.startswith("--"):
            given, _, value = text[2:].partition("=")
            name = next((name for name in syntax.names.split() if name.startswith(given)), None)
            options[given] = None
        else:
            for index, letter in enumerate(text[1:], 2):
                options[letter] = None
                if letter in syntax.letters:
                    name, value = letter, text[index:]
                    break
        if name and value:
            options[name] = Word(value, is_literal)
        elif name and position < len(arguments):
            options[name] = arguments[position]
            position += 1
    return _Parsed(options, arguments[position:])


def commands_behind(program: str, arguments: Sequence[Word]) -> Iterator[Sequence[Word] | str]:
    """Yield each command that a wrapper runs, as its words or as text that is still to be parsed."""
    if program == "find":
        yield from _find_commands(arguments)
    if program not in _WRAPPERS:
        return
    options, rest = _parse(arguments, _WRAPPERS[program])
    if program == "command" and options.keys() & {"v", "V"}:  # it only looks the name up
        return
    if program == "env" and (split := options.get("S") or options.get("split-string")):
        yield " ".join((split.text, *(word.text for word in rest)))
        return
    rest = rest[_WRAPPERS[program].operands :]
    start = next((index for index, word in enumerate(rest) if not re.match(r"\w+=|!$", word.text)), len(rest))
    if rest[start:]:
        yield rest[start:]


def _find_commands(arguments: Sequence[Word]) -> Iterator[Sequence[Word]]:
    command: list[Word] | None = None
    for word in arguments:
        if command is None:
            command = [] if word.text in ("-exec", "-execdir", "-ok", "-okdir") else None
        elif word.text == ";" or (word.text == "+" and command and command[-1].text == "{}"):
            yield command
            command = None
        else:
            command.append(word)
    if command:
        yield command


class ShellInput(NamedTuple):
    """Where a shell gets its commands. With neither member set, it runs a file or only prints its version."""

    script: Word | None = None
    is_stream: bool = False


def shell_input(arguments: Sequence[Word]) -> ShellInput:
    """Say whether a shell runs the string of its `-c`, or reads its commands from a pipe or the like."""
    options, operands = _parse(arguments, _SHELL_SYNTAX, signs="-+")
    if "c" in options:
        return ShellInput(operands[0] if operands else None, is_stream=not operands)
    if options.keys() & {"version", "help"}:
        return ShellInput()
    return ShellInput(is_stream="s" in options or not operands or is_stream(operands[0]))


def is_stream(file: Word) -> bool:
    """Whether a script's name stands for standard input, or for the output of another command."""
    return file.text.startswith(("<(", "/dev/stdin", "/dev/fd/", "/proc/self/fd/"))
