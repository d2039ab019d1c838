"""The small pieces of a page. Each function takes plain text, and returns markup in which that text is escaped."""

import re
from urllib.parse import quote

from auditctl.model.report import FollowUp, Verdict
from auditctl.model.views import Tone
from auditctl.reporters import common
from auditctl.reporters.inert import inert
from auditctl.reporters.inert import inert_markup as safe
from auditctl.views.advice import completed

_CODE_OR_FLAG = re.compile(r"`([^`]+)`|(?<![\w-])(--[a-z][a-z-]+)")
_TAG_OR_ID = re.compile(r"(<[^>]*>)|\b[0-9a-f]{8}(?:(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{24,56})\b")
_OWN_COMMAND = re.compile(r"`(auditctl [a-z -]+)`")


def badge(text: str, tone: Tone) -> str:
    """Return a word that stands out in a colour."""
    return f'<span class="badge {tone}">{safe(text)}</span>'


def verdict_badge(verdict: Verdict, troubled: bool) -> str:
    """Return a verdict in its colour."""
    return badge(verdict, common.tone(verdict, troubled))


def address_of(key: str) -> str:
    """Return the address that opens the row with this key, in this report or a later one."""
    return "#open=" + quote(inert(key), safe="/")


def prose(text: str) -> str:
    """Set the commands and flags in our own sentences as code."""
    return _CODE_OR_FLAG.sub(lambda match: f"<code>{match[1] or match[2]}</code>", safe(text))


def mixed(text: str) -> str:
    """For text that may come from evidence, whose backticks must stay. Only our own commands are set as code."""
    return _OWN_COMMAND.sub(r"<code>\1</code>", safe(text))


def with_whole_ids(markup: str) -> str:
    """Keep each id and digest in some text on one line of a printed page."""
    return _TAG_OR_ID.sub(lambda match: match[1] or f'<span class="id">{match[0]}</span>', markup)


def copy_button(label: str) -> str:
    """Return a button that copies the text of the element before it. It stays hidden where no script runs."""
    return f'<button type="button" class="copy scripted">{label}</button>'


def command_line(command: str) -> str:
    """Return a command on a line of its own, with a button that copies it."""
    return f'<p class="command"><code>{safe(command)}</code>{copy_button("Copy")}</p>'


def next_step(text: str, path: str | None, follow_up: FollowUp | None = None) -> str:
    """Return advice, and beneath it each of its commands that can be pasted for the file at this path."""
    commands = []
    if follow_up:
        text = f"{text} {follow_up.lead}:"
        commands.append(follow_up.command)
    for named in re.findall(r"`([^`]+)`", text):
        if command := path and completed(named, path):
            text = text.replace(f"`{named}`", f"`{named.replace(' FILE', '')}`")
            commands.append(command)
    return f'<p class="advice"><b>Next:</b> {prose(text)}</p>' + "".join(map(command_line, commands))
