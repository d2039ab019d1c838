"""Codex's tools, and what their output says came of a call."""

import re
from functools import partial
from typing import Any, NamedTuple

from auditctl.effects.collector import Collector
from auditctl.effects.model import Action, Does
from auditctl.effects.places import Site
from auditctl.effects.tools import NO_EFFECT, OTHER_LANGUAGE, WEB_SEARCH, Tool, action_of, collect, run_command
from auditctl.kinds.transcript.builder import RunBuilder
from auditctl.kinds.transcript.open_call import Describe, Ending
from auditctl.kinds.transcript.runtimes.codex_scripts import calls_in, unescaped
from auditctl.kinds.transcript.values import parsed, text, tokens_with_cache_inside
from auditctl.runs.model import Tokens
from auditctl.validators.pointers import Json, dig, dig_objects, dig_text

_SHELL = Tool(
    command="cmd command",
    folder="workdir working_directory",
    leaves_sandbox="sandbox_permissions with_escalated_permissions",
)
_SHELL_TOOLS = ("shell", "container.exec", "local_shell", "local_shell_call", "shell_command", "exec_command")
# These wait, ask, keep notes or look after sub-agents.
_WITHOUT_EFFECT = (
    "tool_search_call list_mcp_resources list_mcp_resource_templates read_mcp_resource request_user_input update_plan "
    "get_goal update_goal create_goal wait spawn_agent wait_agent list_agents send_input send_message followup_task "
    "close_agent resume_agent skills.read skills.list memories.read memories.list clock.sleep clock.curr_time"
)
_PAGES = Tool(fetches="url", does=Does.FETCH)
_CHANGES = Tool(writes="paths", deletes="deleted")
TOOLS = {
    **dict.fromkeys(_WITHOUT_EFFECT.split(), NO_EFFECT),
    **dict.fromkeys(_SHELL_TOOLS, _SHELL),
    "write_stdin": Tool(typed="chars"),
    "apply_patch": Tool(patch="input patch"),
    **dict.fromkeys(("view_image", "read_file"), Tool(reads="path file_path")),
    "list_dir": Tool(lists="path dir_path"),
    "grep_files": Tool(searches="path", patterns="include"),
    "web_search": _PAGES,
}
_ORDINARY_NAMESPACES = ("", "functions", "collaboration", "multi_agent_v1")
_LITERAL_COMMAND = r"""(?s)\b(?:cmd|command)["']?\s*+:\s*+(["'`])((?:(?!\1)[^\\]|\\.)*+)\1"""
# How the text of a refusal or a failure starts. The rule's denial comes first, because it has the user's words in it.
_STARTS = (
    (Ending.DENIED, r"approval policy is |(?:patch|exec command) rejected: |This action was rejected due to"),
    (Ending.DENIED, r"(?:Command|Tool call) blocked by PreToolUse hook|rejected by user approval settings"),
    (
        Ending.DENIED,
        r"`(?s:.{1,20000}?)` rejected: |approval required by policy|The automatic permission approval review did",
    ),
    (Ending.REJECTED, r"(?:(?:exec command|patch) )?rejected by user|user rejected MCP tool call"),
    (Ending.UNKNOWN, r"(?:Wall time:[^\n]*\n)?aborted by user|aborted\s*\Z|user cancelled MCP tool call"),
    (Ending.ERROR, r"apply_patch verification failed|execution error|failed to parse function arguments"),
    (Ending.ERROR, r"[\w.]+ failed(?:: | for )|unsupported call"),
)
_STATUSES = {"completed": Ending.OK, "failed": Ending.ERROR, "declined": Ending.REJECTED}


def full_name(name: object, namespace: object) -> str | None:
    """Return a tool's name with its namespace, within which alone it is unique."""
    tool, space = text(name), text(namespace) or ""
    if tool is None or space in _ORDINARY_NAMESPACES:
        return tool
    return f"{space.rstrip('_')}__{tool.lstrip('_')}" if space.startswith("mcp__") else f"{space}.{tool}"


def describe(name: str, arguments: Any, site: Site) -> Action:
    """Return what a call of one of Codex's tools does."""
    if name == "exec" and type(arguments) is str:
        return _script_action(arguments, site)
    return action_of(name, *_as_described(name, arguments, site), site)


def _as_described(name: str, arguments: Any, site: Site) -> tuple[Tool | None, Any]:
    """Return a call's tool, and its arguments in the form that the tool's description has."""
    if name in ("web.run", "web__run"):
        steps = (step for key in ("open", "find", "screenshot", "click") for step in dig_objects(arguments, key))
        return _PAGES, {"url": [step.get("ref_id") for step in steps]}
    if name == "web_search" and arguments is None:
        return WEB_SEARCH, None
    command = dig_text(arguments, "cmd") or dig_text(arguments, "command")
    if name in _SHELL_TOOLS and command:
        if shell := text(arguments.get("shell")):
            return _SHELL, {**arguments, "cmd": [shell, "-c", command]}
        if site.project.is_windows:  # there, a command that is one string is for PowerShell
            return Tool(obstacle=OTHER_LANGUAGE), arguments
    return TOOLS.get(name), arguments


def _script_action(script: str, site: Site) -> Action:
    out = Collector(site)
    calls, is_literal = calls_in(script)
    for name, arguments in calls:
        out.nested_tools.append(name)
        if arguments is not None:
            collect(name, *_as_described(name, arguments, site), out)
    if not is_literal:  # what it spells out is judged all the same
        out.give_up("it is a script, which can compute any command")
        spelt_out = {dig_text(arguments, "cmd") or dig_text(arguments, "command") for _, arguments in calls}
        for command in {
            unescaped(match[2]): None for match in re.finditer(_LITERAL_COMMAND, script)
        }.keys() - spelt_out:
            run_command(command, out)
        out.patch(unescaped(script), site.folder)
    # A script goes on whether or not a command fails, so its own result says nothing of its tests.
    out.test = out.test and out.test._replace(fails_call=False, is_only_cause=False)
    return out.action()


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
    """A call that Codex reports as an item or an end event of its own."""

    name: str | None
    arguments: Any
    describe: Describe


def read_item(item: Json) -> Item | None:
    """Return the call that an item or an end event stands for, or None if it is not known to be one."""
    kind = text(item.get("type")) or ""
    sort = kind.replace("_", "").lower()

    def call_of(name: str | None, tool: Tool | None, arguments: Any) -> Item:
        return Item(name, arguments, partial(action_of, name or "", tool, arguments))

    if sort in ("commandexecution", "execcommandend") and item.get("source") not in ("user_shell", "userShell"):
        folder = (text(item.get("cwd")) or "").removeprefix("file://")
        arguments = {"command": item.get("command"), **({"workdir": folder} if folder else {})}
        return call_of("exec_command" if sort.endswith("end") else kind, _SHELL, arguments)
    if sort in ("filechange", "patchapplyend"):
        return call_of("apply_patch" if sort.endswith("end") else kind, _CHANGES, _changes(item.get("changes")))
    if sort in ("mcptoolcall", "mcptoolcallend"):
        asked = item["invocation"] if type(item.get("invocation")) is dict else item
        server, tool = text(asked.get("server")), text(asked.get("tool"))
        return call_of(server and tool and f"mcp__{server}__{tool}", None, parsed(asked.get("arguments")) or {})
    if sort in ("websearch", "websearchend") or (sort == "extension" and item.get("kind") == "web.search"):
        return call_of("web_search" if sort.endswith("end") else kind, _PAGES, _page(item))
    if sort == "dynamictoolcall":
        return call_of(full_name(item.get("tool"), item.get("namespace")) or kind, None, parsed(item.get("arguments")))
    if sort == "imageview":
        return call_of(kind, TOOLS["view_image"], {"path": item.get("path")})
    if sort in ("collabtoolcall", "collabagenttoolcall") or (sort == "extension" and item.get("kind") == "clock.sleep"):
        return call_of(kind, NO_EFFECT, {"tool": item.get("tool")})
    return call_of(kind, None, {"kind": item.get("kind")}) if sort in ("extension", "imagegeneration") else None


def _changes(changes: Any) -> Json:
    """A stream has a list of changes, and a rollout has them by their paths."""
    listed = (
        [{**change, "path": path} for path, change in changes.items() if type(change) is dict]
        if type(changes) is dict
        else changes
    )
    found: dict[str, list[Any]] = {"paths": [], "deleted": []}
    for change in dig_objects({"changes": listed}, "changes"):
        is_deleted = "delete" in (change.get("kind"), change.get("type"), dig(change, "kind", "type"))
        found["deleted" if is_deleted else "paths"] += [change.get("path"), *filter(None, [change.get("move_path")])]
    return found


def _page(item: Json) -> Json:
    """A stream has the address of a page that was opened only in the query: alone, or as 'PATTERN' in URL."""
    query, url = text(item.get("query")), dig_text(item, "action", "url")
    if url is None and query and dig(item, "action", "type") != "search":
        url = query.rpartition("' in ")[2]
        url = url if url.startswith(("http://", "https://")) else None
    return {"query": query, "url": url}


def ending_of(item: Json, is_complete: bool = True) -> Ending:
    """Say what came of an item, or of the call that an end event is about."""
    status = text(item.get("status"))
    if status is not None:
        return _STATUSES.get(status, Ending.UNKNOWN)
    has_failed = dig(item, "result", "Err") is not None or dig(item, "result", "Ok", "isError") is True
    if has_failed or item.get("success") is False or item.get("exit_code"):
        return Ending.ERROR
    return Ending.OK if is_complete else Ending.UNKNOWN


def started_threads(item: Json) -> list[str | None]:
    """Return the ids of the sub-agents that an item has started, with None for one whose id it lacks."""
    if item.get("tool") not in ("spawn_agent", "spawnAgent") or ending_of(item) is not Ending.OK:
        return []
    started = item.get("receiver_thread_ids")
    return [text(thread) for thread in started] if type(started) is list and started else [None]


def tokens_of(usage: Any, run: RunBuilder) -> Tokens:
    """Return a recorded usage, whose input includes the cached tokens."""
    names = "input_tokens", "output_tokens", "cached_input_tokens", "cache_write_input_tokens"
    return tokens_with_cache_inside(*run.counts(usage, *names))
