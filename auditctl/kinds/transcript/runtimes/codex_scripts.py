"""Finds the calls in a script of Codex's code mode, without running it.

A script has no files, network or processes of its own, and acts only through `tools.NAME(...)`. So it is read in full
if every use of `tools` is such a call with literal arguments.
"""

import re
from typing import Any, NamedTuple

_TOKEN = re.compile(
    r"""(?sx) //[^\n]*+ | /\*.*?\*/ | \s++
    | (?P<string>"(?:[^"\\\n]|\\.)*+" | '(?:[^'\\\n]|\\.)*+' | `(?:[^`\\]|\\.)*+`)
    | (?P<other>-?[0-9][\w.]*+ | [\w$]++ | .)"""
)
# With these, a script can reach the tools under another name. A slash may start a pattern that hides a quote.
_WAYS_ROUND = frozenset(
    ("eval", "Function", "globalThis", "self", "this", "import", "constructor", "Reflect", "\\", "/")
)
_CONSTANTS = {"true": True, "false": False, "null": None, "undefined": None}
_MOST_TOKENS = 50_000
_DEEPEST = 20


class _NotLiteral(Exception):
    """A value is computed."""


class ScriptCalls(NamedTuple):
    """The tools that a script calls, with None for computed arguments, and whether it can do nothing else."""

    calls: list[tuple[str, Any]]
    is_literal: bool


def unescaped(literal: str) -> str:
    """Return the text inside a JavaScript string."""

    def character(escape: re.Match[str]) -> str:
        digits = escape[1] or escape[2]
        return chr(int(digits, 16)) if digits else {"n": "\n", "t": "\t", "r": "\r", "\n": ""}.get(escape[3], escape[3])

    return re.sub(r"(?s)\\(?:u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))", character, literal)


def calls_in(script: str) -> ScriptCalls:
    """Return the calls of a script."""
    tokens: list[str] = []
    for match in _TOKEN.finditer(script):
        if match.lastgroup and len(tokens) <= _MOST_TOKENS:
            tokens.append(match[0])
    is_literal = len(tokens) <= _MOST_TOKENS and _WAYS_ROUND.isdisjoint(tokens)
    is_literal = is_literal and not any(map(_hides_code, tokens))
    calls = []
    for start in (index for index, token in enumerate(tokens) if token == "tools"):
        dot, name, opening = [*tokens[start + 1 : start + 4], "", "", ""][:3]
        if (dot, opening) != (".", "("):
            is_literal = False
            continue
        try:
            calls.append((name, _arguments(tokens, start + 4)))
        except (_NotLiteral, IndexError):
            calls.append((name, None))
            is_literal = False
    return ScriptCalls(calls, is_literal)


def _hides_code(token: str) -> bool:
    """A template may print a result, but must do no more than name one."""
    return token.startswith("`") and "${" in re.sub(r"\\.|\$\{(?!tools\b)[\w.]+\}", "", token)


def _arguments(tokens: list[str], position: int) -> Any:
    if tokens[position] == ")":
        return {}
    value, position = _value(tokens, position, 0)
    if tokens[position + (tokens[position] == ",")] != ")":
        raise _NotLiteral
    return value


def _value(tokens: list[str], position: int, depth: int) -> tuple[Any, int]:
    """Return the literal at a position, and the position after it."""
    token = tokens[position]
    if token in ("{", "[") and depth < _DEEPEST:
        return _container(tokens, position, depth)
    if len(token) > 1 and token[0] in "\"'`" and not (token[0] == "`" and "${" in re.sub(r"\\.", "", token)):
        return unescaped(token[1:-1]), position + 1
    if token in _CONSTANTS or token.lstrip("-")[:1].isdigit():
        return _CONSTANTS.get(token, 0), position + 1
    raise _NotLiteral


def _container(tokens: list[str], position: int, depth: int) -> tuple[Any, int]:
    closing = "}" if tokens[position] == "{" else "]"
    members: dict[Any, Any] = {}
    position += 1
    while tokens[position] != closing:
        key: Any = len(members)
        if closing == "}":
            key = unescaped(tokens[position].strip("\"'"))
            if tokens[position + 1] != ":":
                raise _NotLiteral
            position += 2
        members[key], position = _value(tokens, position, depth + 1)
        if tokens[position] not in (",", closing):
            raise _NotLiteral
        position += tokens[position] == ","
    return (members if closing == "}" else list(members.values())), position + 1
