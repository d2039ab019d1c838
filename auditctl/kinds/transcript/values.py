"""Takes the values of a transcript's records as what they are meant to be. Any of them may be of the wrong type."""

import json
from contextlib import suppress
from typing import Any

from auditctl.runs.model import Tokens
from auditctl.validators import times


def text(value: object) -> str | None:
    """Return a value if it is a string that is not empty."""
    return value if type(value) is str and value else None


def text_of_blocks(content: Any) -> str:
    """Return a result or a message that is either a string or a list of blocks of text."""
    if type(content) is not list:
        return text(content) or ""
    return "\n".join(block["text"] for block in content if type(block) is dict and type(block.get("text")) is str)


def parsed(arguments: Any) -> Any:
    """Return the value of a string of JSON that is an object or an array. Anything else is left as it is."""
    if type(arguments) is str and arguments.lstrip().startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            return json.loads(arguments)
    return arguments


def time_of_milliseconds(value: object) -> str | None:
    """Return a number of milliseconds since 1970 as a time in UTC."""
    if not isinstance(value, int | float) or not 1 < value < 2**46:
        return None
    seconds, rest = divmod(int(value), 1000)
    return f"{times.iso(seconds * times.SECOND)[:19]}.{rest:03}Z"


def tokens(uncached: int, output: int, cache_read: int, cache_write: int) -> Tokens:
    """Return an amount from its four parts, which must not overlap."""
    return Tokens(uncached + output + cache_read + cache_write, 0, uncached, output, cache_read, cache_write)


def tokens_with_cache_inside(total_input: int, output: int, cache_read: int, cache_write: int) -> Tokens:
    """Return an amount whose input includes the cached tokens, unless there are more of those than of input."""
    uncached = total_input - cache_read - cache_write
    return tokens(total_input if uncached < 0 else uncached, output, cache_read, cache_write)
