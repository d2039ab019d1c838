"""Gives a call of a runtime's tool its action, from a description of the tool's arguments."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from auditctl.effects.addresses import HIDDEN, address_of, web_url_in
from auditctl.effects.collector import Collector
from auditctl.effects.model import UNKNOWN, Action, Does, Effect, RiskName
from auditctl.effects.places import Site
from auditctl.validators.pointers import children, containers, dig

OTHER_LANGUAGE = "it is in the language of another shell"
_LONGEST_CACHED = 2000
_CONTROL_KEY = re.compile(r"[\x00-\x1f]?|\{(?:enter|ctrl[-+]\w|esc|up|down)\}|\^[A-Z]")
# In the arguments of a tool that is not known, these names say what a value is.
_TEXT_NAME = re.compile(
    r"(?i)(?:content|text|message|body|query|pattern|regex|prompt|description|title|summary|comment|sql|code|thought"
    r"|reason|question|note|password|token|secret|(?:old|new)_?str(?:ing)?)s?$"
)
_HOST_NAME = re.compile(r"(?i)(?:^|_)(?:host|hostname|domain|url|uri|endpoint)s?$")
_HOST = re.compile(r"[\w-]+(?:\.[\w-]+)*\.[A-Za-z]{2,}(?:[:/]\S*)?|(?:localhost|\d+(?:\.\d+){3})(?:[:/]\S*)?")
_EDITOR_COMMANDS = ("view", "create", "str_replace", "insert", "undo_edit")


class Tool(NamedTuple):
    """What the arguments of a tool are. Each member has the names of arguments, with spaces between them.

    An argument may be a list. A dot leads into an object, as in `ws.url`. A tool with no member set has no effect.
    """

    command: str = ""  # a shell command, as text or as words
    folder: str = ""  # in which that runs
    reads: str = ""
    searches: str = ""  # a folder whose files are searched, which is the call's own if it names none
    lists: str = ""  # likewise, but only their names are shown
    patterns: str = ""  # the globs that pick files there
    writes: str = ""
    deletes: str = ""
    patch: str = ""  # with headers such as `*** Update File:`. It may also be the only argument, as text
    uploads: str = ""
    fetches: str = ""  # a URL, or text with URLs in it
    hosts: str = ""  # that the sandbox is opened to
    typed: str = ""  # text for a running process
    leaves_sandbox: str = ""  # an argument that is true, or names a way out
    does: Does | None = None  # an effect that it has even if no argument gives it a target
    obstacle: str = ""  # why what it runs cannot be read

    @property
    def is_file_tool(self) -> bool:
        """Whether it only reads or changes files."""
        return bool(self.reads or self.searches or self.lists or self.writes or self.patch) and not self.uploads


NO_EFFECT = Tool()
WEB_SEARCH = Tool(does=Does.FETCH)


def action_of(name: str, tool: Tool | None, arguments: Any, site: Site) -> Action:
    """Return what a call does. `tool` is None if the runtime's reader does not know it."""
    if tool is NO_EFFECT:
        return Action()
    if tool and tool.command and type(arguments) is dict and type(command := arguments.get(tool.command)) is str:
        is_plain = arguments.keys().isdisjoint(f"{tool.folder} {tool.hosts} {tool.leaves_sandbox} ws".split())
        if is_plain and len(command) <= _LONGEST_CACHED:
            return _cached_command(command, site)
    out = Collector(site)
    final_folder = collect(name, tool, arguments, out)
    return out.action(final_folder)._replace(is_file_tool=tool is not None and tool.is_file_tool)


@lru_cache(maxsize=4096)
def _cached_command(command: str, site: Site) -> Action:
    out = Collector(site)
    return out.action(run_command(command, out))


def unrecorded(name: str) -> Action:
    """Return the action of a call of which nothing is known but the name of its tool."""
    return Action(effects=(Effect(Does.RUN, name),), is_unrecorded=True)


def run_command(command: Any, out: Collector) -> str | None:
    """Add the effects of a command that is text or a list of words, and return any new folder that it leaves."""
    from auditctl.effects.shell.walker import read_script, read_words

    if type(command) is str:
        return read_script(command, out)
    if type(command) is list and command and all(type(word) is str for word in command):
        read_words(command, out)
    else:
        out.is_unrecorded = True
        out.add(Does.RUN)
    return None


def collect(name: str, tool: Tool | None, arguments: Any, out: Collector) -> str | None:
    """Add the effects of one call of a tool, and return any new folder in which it leaves the shell."""
    if tool is None:
        out.add(Does.RUN, name)
        collect_guesses(arguments, out)
        return None
    if tool.obstacle:
        out.give_up(tool.obstacle)
        return None
    if tool.patch and type(arguments) is str:
        arguments = {tool.patch.split()[0]: arguments}
    if type(arguments) is not dict:
        _collect_unrecorded(name, tool, out)
        return None
    site, start = out.site, len(out.effects)
    out.site = site.within(next(_texts(arguments, tool.folder), None))
    _collect_files(tool, arguments, out)
    _collect_hosts(tool, arguments, out)
    if any(not _CONTROL_KEY.fullmatch(text) for text in _texts(arguments, tool.typed)):
        out.give_up("it is text typed into a running process")
    if any(dig(arguments, key) in (True, "require_escalated") for key in tool.leaves_sandbox.split()):
        out.add_risk(RiskName.GUARD.medium("ran a command outside the sandbox"))
    commands = [arguments[key] for key in tool.command.split() if arguments.get(key) is not None]
    final_folder = run_command(commands[0], out) if commands else None
    if tool.does and all(effect.does is not tool.does for effect in out.effects[start:]):
        out.add(tool.does)
    elif len(out.effects) == start and not commands and (tool.command or tool.writes or tool.patch or tool.reads):
        _collect_unrecorded(name, tool, out)
    out.site = site
    return final_folder


def _collect_unrecorded(name: str, tool: Tool, out: Collector) -> None:
    """Without its arguments, a known tool still shows what sort of thing it did."""
    if tool.writes or tool.patch:
        out.write(UNKNOWN, out.site.folder)
    elif tool.is_file_tool:
        out.look_at(UNKNOWN, out.site.folder)
    elif tool.does:
        out.add(tool.does)
    elif tool != NO_EFFECT:
        out.add(Does.RUN, None if tool.command else name)
    out.is_unrecorded = out.is_unrecorded or tool not in (NO_EFFECT, WEB_SEARCH)


def _texts(arguments: Any, names: str) -> Iterator[str]:
    for name in names.split():
        value = dig(arguments, *name.split("."))
        yield from (item for item in (value if type(value) is list else [value]) if type(item) is str and item)


def _collect_files(tool: Tool, arguments: Any, out: Collector) -> None:
    folder = out.site.folder
    for path in _texts(arguments, tool.reads):
        out.read(path.removeprefix("file://"), folder)
    if tool.searches or tool.lists:
        for path in list(_texts(arguments, tool.searches or tool.lists)) or ["."]:
            (out.read if tool.searches else out.look_at)(path, folder)
            for pattern in _patterns(list(_texts(arguments, tool.patterns)), out):
                out.mention(pattern, out.project.resolve(path, folder))
    for path in _texts(arguments, tool.uploads):
        if file := out.read(path, folder):
            out.add(Does.SEND)
            out.upload(file, None, only_secrets=True)
    for path in _texts(arguments, tool.writes):
        out.write(path, folder)
    for path in _texts(arguments, tool.deletes):
        out.delete(path, folder)
    for text in _texts(arguments, tool.patch):
        out.patch(text, folder)


def _patterns(texts: list[str], out: Collector) -> Iterator[str]:
    """Yield each glob of a search. Spaces and commas separate several, and one that starts with `!` leaves out."""
    from auditctl.effects.shell.budget import TooMuch
    from auditctl.effects.shell.words import expand_braces

    for word in (word for text in texts for word in text.split() if not word.startswith("!")):
        try:
            spelt = expand_braces(word) if "{" in word else [word]
        except TooMuch:
            out.give_up("its pattern expands too far")
        else:
            yield from (pattern for one in spelt for pattern in one.split(","))


def _collect_hosts(tool: Tool, arguments: Any, out: Collector) -> None:
    for text in _texts(arguments, tool.fetches):
        words = text.split()
        found = [web_url_in(word.strip("<>()'\",")) for word in words]
        if len(words) == 1 and _HOST.fullmatch(words[0]):
            found = [address_of(words[0])]
        for address in filter(None, found):
            out.contact(tool.does or Does.FETCH, address)
    out.addresses += [address_of(host) or HIDDEN for host in _texts(arguments, tool.hosts)]


def collect_guesses(arguments: Any, out: Collector) -> None:
    """Note what the arguments of an unknown tool may be: a command, URLs, hosts and paths."""
    if arguments is None:
        out.is_unrecorded = True
        return
    for command in shell_commands_in(arguments):
        run_command(command, out)
    for path, container in containers([arguments]):
        outer = next((step for step in reversed(path) if isinstance(step, str)), "")
        for key, value in children(container):
            name = key if isinstance(key, str) else outer
            if type(value) is not str or name in ("command", "cmd", "commands"):
                continue
            if address := web_url_in(value.lstrip()):
                out.addresses.append(address)
            elif _HOST_NAME.search(name) and _HOST.fullmatch(value):
                out.addresses.append(address_of(value) or HIDDEN)
            elif not _TEXT_NAME.search(name):
                out.mention(value.removeprefix("file://"), out.site.folder)


def shell_commands_in(arguments: Any) -> list[Any]:
    """Return the commands among the arguments of an unknown tool, each as text or as words."""
    command = dig(arguments, "command") or dig(arguments, "cmd") or dig(arguments, "commands")
    if not command or (command in _EDITOR_COMMANDS and "path" in arguments):
        return []
    if type(command) is str and type(arguments.get("args")) is list and " " not in command:
        return [[command, *map(str, arguments["args"])]]
    # A list may be the words of one command, or several commands.
    if type(command) is list and ("commands" in arguments or type(command[0]) is not str or " " in command[0]):
        return [dig(one, "command") or one for one in command]
    return [command] if type(command) in (str, list) else []
