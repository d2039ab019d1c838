"""What the calls of Codex touch, and what their output says came of them."""

import re
from typing import Any, NamedTuple

from auditctl.kinds.transcript.actions import UNRECORDED, Action, Place, joined, unreadable, urls_in
from auditctl.kinds.transcript.builder import Ending, amount, parsed, text, tokens_with_cache_inside
from auditctl.runs.model import Tokens
from auditctl.runs.paths import is_windows_path
from auditctl.validators.pointers import Json, dig, dig_objects, dig_text

_SHELL_TOOLS = ("shell", "container.exec", "local_shell", "local_shell_call", "shell_command", "exec_command")
_READING_TOOLS = ("view_image", "read_file", "list_dir", "grep_files")
# These only search, wait, ask or keep notes.
_HARMLESS_TOOLS = (
    *("web_search", "tool_search_call", "list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource"),
    *("wait", "wait_agent", "list_agents", "request_user_input", "update_plan", "get_goal"),
)
_OTHER_LANGUAGE = unreadable("it is in the language of another shell")
_LITERAL_COMMAND = r"""(?s)\b(?:cmd|command)["']?\s*+:\s*+(["'`])((?:(?!\1)[^\\]|\\.)*+)\1"""
# How the text of a refusal or a failure starts. The rule's denial comes first, because it has the user's words in it.
_STARTS = (
    (Ending.DENIED, r"approval policy is |(?:patch|exec command) rejected: |This action was rejected due to"),
    (Ending.DENIED, r"(?:Command|Tool call) blocked by PreToolUse hook|rejected by user approval settings"),
    (Ending.REJECTED, r"(?:(?:exec command|patch) )?rejected by user|user rejected MCP tool call"),
    (Ending.UNKNOWN, r"(?:Wall time:[^\n]*\n)?aborted by user|aborted\s*\Z|user cancelled MCP tool call"),
    (Ending.ERROR, r"apply_patch verification failed|execution error|failed to parse function arguments"),
    (Ending.ERROR, r"[\w.]+ failed(?:: | for )|unsupported call"),
)
_STATUSES = {"completed": Ending.OK, "failed": Ending.ERROR, "declined": Ending.REJECTED}


def action_of(tool: str, arguments: Any, place: Place) -> Action:
    """Return what a call of one of Codex's tools touches."""
    if tool == "apply_patch":
        patch = place.patch(text(arguments) or dig_text(arguments, "input") or dig_text(arguments, "patch") or "")
        return patch if patch.writes else UNRECORDED
    if tool == "exec" and type(arguments) is str:
        return _code_mode(arguments, place)
    if tool in _HARMLESS_TOOLS:
        return Action(only_reads=True, urls=urls_in(dig(arguments, "url")))
    if type(arguments) is not dict:
        is_known = tool in (*_SHELL_TOOLS, *_READING_TOOLS, "write_stdin")
        return UNRECORDED if is_known else place.other_tool(arguments)
    if tool in _SHELL_TOOLS:
        return _shell(arguments, place.within(arguments.get("workdir") or arguments.get("working_directory")))
    if tool == "write_stdin":
        return unreadable("it is text typed into a running process") if arguments.get("chars") else Action(True)
    if tool in _READING_TOOLS:
        return Action(only_reads=True, reads=place.plain(map(arguments.get, ("path", "file_path", "dir_path"))))
    return place.other_tool(arguments)


def _shell(arguments: Json, place: Place) -> Action:
    command, shell = arguments.get("cmd") or arguments.get("command"), text(arguments.get("shell"))
    if type(command) is not str:
        return place.command(command)
    if shell:
        return place.command([shell, "-c", command])
    # On Windows, a command that is one string is for PowerShell.
    return _OTHER_LANGUAGE if is_windows_path(place.directory) else place.command(command)


def _code_mode(script: str, place: Place) -> Action:
    """A script can compute any command, so only those that it spells out are known."""
    literals = [_unescaped(match[2]) for match in re.finditer(_LITERAL_COMMAND, script)]
    found = [*map(place.command, literals), place.patch(_unescaped(script))]
    return joined([unreadable("it is a script, which can compute any command"), *found])


def _unescaped(literal: str) -> str:
    def character(escape: re.Match[str]) -> str:
        return chr(int(escape[1], 16)) if escape[1] else {"n": "\n", "t": "\t"}.get(escape[2], escape[2])

    return re.sub(r"(?s)\\(?:u([0-9a-fA-F]{4})|(.))", character, literal)


class Output(NamedTuple):
    """What a call's output says. If the call left something running, `handle` is the id by which it is asked for."""

    ending: Ending
    handle: str | None = None


def read_output(tool: str, said: str) -> Output:
    """Say what came of a call, from the text of its output."""
    value = parsed(said)
    code = dig(value, "metadata", "exit_code")
    header = re.split(r"(?m)^Output:", said[:4000], maxsplit=1)[0]
    if code is None and (line := re.search(r"(?m)^(?:Process exited with code|Exit code:) (-?\d{1,10})", header)):
        code = int(line[1])
    if type(code) is int:
        return Output(Ending.ERROR if code else Ending.OK)
    if running := re.search(r"(?m)^(?:Process running with session|Script running with cell) ID (\S+)", header):
        return Output(Ending.UNKNOWN, running[1])
    otherwise = Ending.ERROR if tool == "spawn_agent" and value is said else Ending.OK
    if said.startswith("Script failed"):
        said, otherwise = said.partition("Script error:\n")[2], Ending.ERROR
    if refusal := re.match(r'[\w.]+ failed(?s:.{0,4000}?)Rejected\(\\*"', said):
        said, otherwise = said[refusal.end() :], Ending.DENIED
    return Output(next((ending for ending, pattern in _STARTS if re.match(pattern, said)), otherwise))


class Item(NamedTuple):
    """A call that Codex reports as an item of its own."""

    tool: object
    action: Action
    arguments: Any


def read_item(item: Json, place: Place) -> Item | None:
    """Return the call that an item stands for, or None if it is of a sort that is not known to be one."""
    kind = text(item.get("type")) or ""
    sort = kind.replace("_", "").lower()
    if sort == "commandexecution":
        folder = (text(item.get("cwd")) or "").removeprefix("file://")
        return Item(kind, place.within(folder).command(item.get("command")), {"command": item.get("command")})
    if sort == "filechange":
        changes = item.get("changes")
        names = [change.get("path") for change in dig_objects(item, "changes")]
        if type(changes) is dict:
            names = [*changes, *(dig(change, "move_path") for change in changes.values())]
        written = place.plain(names)
        return Item(kind, Action(writes=written) if written else UNRECORDED, {"paths": list(written)})
    if sort == "mcptoolcall":
        server, tool, arguments = text(item.get("server")), text(item.get("tool")), parsed(item.get("arguments"))
        return Item(server and tool and f"mcp__{server}__{tool}", place.other_tool(arguments), arguments)
    if sort == "websearch":
        return Item(
            kind, Action(only_reads=True, urls=urls_in(dig(item, "action", "url"))), {"query": item.get("query")}
        )
    return Item(kind, Action(), {"tool": item.get("tool")}) if sort == "collabtoolcall" else None


def ending_of(item: Json, is_complete: bool = True) -> Ending:
    """Say what came of an item, or of the call that an end event is about."""
    status = text(item.get("status"))
    if status is not None:
        return _STATUSES.get(status, Ending.UNKNOWN)
    has_failed = dig(item, "result", "Err") is not None or dig(item, "result", "Ok", "isError") is True
    if has_failed or item.get("success") is False or item.get("exit_code"):
        return Ending.ERROR
    return Ending.OK if is_complete else Ending.UNKNOWN


def tokens_of(usage: Any) -> Tokens:
    """Return a recorded usage, whose input includes the cached tokens."""
    names = "input_tokens", "output_tokens", "cached_input_tokens", "cache_write_input_tokens"
    return tokens_with_cache_inside(*(amount(dig(usage, name)) for name in names))
