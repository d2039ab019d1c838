"""Claude Code's tools, and what the result of a call says came of it."""

import re
from typing import NamedTuple

from auditctl.effects.model import Does
from auditctl.effects.tools import NO_EFFECT, OTHER_LANGUAGE, WEB_SEARCH, Tool
from auditctl.kinds.transcript.open_call import Ending
from auditctl.kinds.transcript.values import text
from auditctl.validators.pointers import Json

STARTING_TOOLS = ("Task", "Agent")
# These keep notes, ask the user, look after other calls, or start a sub-agent.
_WITHOUT_EFFECT = (
    "TodoRead TodoWrite TaskCreate TaskGet TaskList TaskUpdate TaskOutput TaskStop BashOutput KillShell KillBash "
    "AskUserQuestion EnterPlanMode ExitPlanMode ToolSearch ListMcpResourcesTool ReadMcpResourceTool SendMessage "
    "TeamCreate TeamDelete StructuredOutput CronCreate CronDelete CronList ScheduleWakeup Task Agent Skill Workflow "
    "EnterWorktree ExitWorktree advisor"
)
_SANDBOX = Tool(command="command", hosts="allowed_domains", leaves_sandbox="dangerouslyDisableSandbox")
TOOLS = {
    **dict.fromkeys(_WITHOUT_EFFECT.split(), NO_EFFECT),
    "Bash": _SANDBOX,
    "Monitor": _SANDBOX._replace(fetches="ws.url"),
    "PowerShell": Tool(obstacle=OTHER_LANGUAGE),
    "REPL": Tool(obstacle="it is a script, which can call any tool"),
    **dict.fromkeys(("Read", "NotebookRead"), Tool(reads="file_path notebook_path path")),
    "Grep": Tool(searches="path", patterns="glob include"),
    "Glob": Tool(lists="path", patterns="pattern"),
    "LS": Tool(lists="path"),
    "LSP": Tool(lists="filePath"),
    **dict.fromkeys(("Write", "Edit", "MultiEdit", "NotebookEdit"), Tool(writes="file_path notebook_path path")),
    "Artifact": Tool(uploads="file_path file_paths", writes="out_dir", does=Does.SEND),
    "Projects": Tool(uploads="local_path", does=Does.SEND),
    "WebFetch": Tool(fetches="url", does=Does.FETCH),
    "WebSearch": WEB_SEARCH,
}

_DENIAL_KINDS = {
    "user-rejected": Ending.REJECTED,
    **dict.fromkeys(("interrupted", "cancelled"), Ending.UNKNOWN),
    **dict.fromkeys(
        ("permission-rule", "automode-blocked", "automode-unavailable", "automode-parsing-error"), Ending.DENIED
    ),
}
# How the text of a failed result starts. A command's output can quote any of these, so nothing later counts.
_STARTS = (
    (Ending.REJECTED, r"The user doesn't want to (?:proceed|take this action)|User rejected"),
    (
        Ending.UNKNOWN,
        r"Permission prompt was aborted|\[Tool call interrupted|(?:Exit code \d+\n)?\[Request interrupted",
    ),
    (Ending.DENIED, r"Permission to use (?s:.*?)denied|Permission for this action (?:was|has been) denied"),
    (Ending.DENIED, r"Claude requested permissions to|File is in a directory that is denied"),
    (Ending.DENIED, r"This command requires approval|This (?:Bash|PowerShell) command contains multiple operations"),
    (Ending.DENIED, r"PreToolUse:\S+ hook|Hook [^\n]{1,200}? (?:denied|blocked)|Execution stopped by PreToolUse hook"),
)
TASK_ENDINGS = {"completed": Ending.OK, "failed": Ending.ERROR}


class Result(NamedTuple):
    """What a result says of its call."""

    ending: Ending
    rests_on_text: bool = False
    never_started: bool = False
    task: str | None = None  # the id under which the command was left running


def result_of(block: Json, said: str, record: Json, details: Json) -> Result:
    """Read a result from its block, the text of that, its record, and the runtime's own details of it."""
    if "toolDenialKind" in record and (ending := _DENIAL_KINDS.get(text(record["toolDenialKind"]) or "")):
        return Result(ending)
    if details.get("interrupted") is True:
        return Result(Ending.UNKNOWN)
    if not block.get("is_error"):
        task = text(details.get("backgroundTaskId"))
        return Result(Ending.UNKNOWN, task=task) if task else _SUCCESS
    start = said.removeprefix("<tool_use_error>").removeprefix("Error: ")
    ending = next((ending for ending, pattern in _STARTS if re.match(pattern, start)), Ending.ERROR)
    return Result(ending, rests_on_text=True, never_started=said.startswith("<tool_use_error>"))


_SUCCESS = Result(Ending.OK)
