"""Reads the values of OTLP/JSON, and guesses what a traced tool does, since nothing in a trace marks that."""

import base64
import re
from contextlib import suppress
from typing import Any

from auditctl.effects.collector import Collector
from auditctl.effects.model import Action, Does
from auditctl.effects.places import Site
from auditctl.effects.tools import action_of, collect_guesses, shell_commands_in, unrecorded
from auditctl.kinds.transcript.runtimes import claude_code_calls, codex_calls
from auditctl.kinds.transcript.values import text
from auditctl.validators import times
from auditctl.validators.pointers import Json, dig_objects

_DEEPEST_VALUE = 20
_PATH_ARGUMENTS = ("file_path", "notebook_path", "path")
_DELETING_NAME = re.compile(r"(?i)delete|remove|unlink")
_WRITING_NAME = re.compile(r"(?i)write|edit|create|move|rename|replace|patch|append|insert|save|mkdir")
_READING_NAME = re.compile(r"(?i)read|view|list|search|grep|glob|cat|open|load")


def hex_id(value: object) -> str | None:
    """Return an id in hex, as OTLP/JSON has it. A generic protobuf encoder writes base64."""
    written = text(value)
    if written and written.endswith("="):
        with suppress(ValueError):
            return base64.b64decode(written, validate=True).hex()
    return written and written.lower()


def attributes_of(holder: Any, member: str = "attributes", depth: int = 0) -> Json:
    """Return a list of keys and values as an object."""
    pairs = dig_objects(holder, member)
    return {pair["key"]: _value(pair.get("value"), depth) for pair in pairs if type(pair.get("key")) is str}


def _value(value: Any, depth: int) -> Any:
    if type(value) is not dict or not value or depth > _DEEPEST_VALUE:
        return None
    kind, inner = next(iter(value.items()))
    if kind == "arrayValue":
        return [_value(item, depth + 1) for item in dig_objects(inner, "values")]
    if kind == "kvlistValue":
        return attributes_of(inner, "values", depth + 1)
    number = integer(inner) if kind == "intValue" else None
    return inner if number is None else number


def integer(value: object) -> int | None:
    """A 64-bit number is written as a string, because a float would lose its last digits."""
    if type(value) is str and re.fullmatch(r"-?[0-9]{1,20}", value):
        return int(value)
    if type(value) is float and value.is_integer():
        return int(value)
    return value if type(value) is int else None


def time_of(nanoseconds: object) -> str | None:
    """Return a number of nanoseconds since 1970 as a time in UTC."""
    moment = integer(nanoseconds)
    if moment is None or not 0 < moment < 2**64:
        return None
    return f"{times.iso(moment - moment % times.SECOND)[:19]}.{moment % times.SECOND:09}Z"


def first_of(attributes: Json, *names: str) -> Any:
    """Return the value of the first of some attributes that is there."""
    return next((attributes[name] for name in names if attributes.get(name) is not None), None)


def describe_for_claude(tool: str, arguments: Any, site: Site) -> Action:
    """Return what a call in Claude Code's own telemetry does."""
    return action_of(tool, claude_code_calls.TOOLS.get(tool), arguments, site)


describe_for_codex = codex_calls.describe


def guess_action(tool: str, arguments: Any, site: Site) -> Action:
    """Return what a call does, by the names of its arguments and of its tool."""
    out = Collector(site)
    if type(arguments) is not dict:  # also arguments that were cut short, or replaced with a placeholder
        return out.action() if out.patch(text(arguments) or "", site.folder) else unrecorded(tool)
    paths = [path for name in _PATH_ARGUMENTS if (path := text(arguments.get(name)))]
    is_known = bool(shell_commands_in(arguments))
    for path in paths:
        if _DELETING_NAME.search(tool):
            out.delete(path, site.folder)
        elif _WRITING_NAME.search(tool):
            out.write(path, site.folder)
        else:
            out.read(path, site.folder)
    patches = [out.patch(value, site.folder) for value in arguments.values() if type(value) is str and "*** " in value]
    is_on_files = bool(paths) and any(name.search(tool) for name in (_DELETING_NAME, _WRITING_NAME, _READING_NAME))
    if not (is_known or is_on_files or any(patches)):
        out.add(Does.RUN, tool)
    collect_guesses(arguments, out)
    return out.action()
