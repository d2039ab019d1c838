"""Writes a policy that was learned from evidence. Names from the evidence stay text, and match only themselves."""

import re
import textwrap
from collections.abc import Sequence
from datetime import date
from itertools import compress
from typing import NamedTuple

from auditctl.text.masking import mask
from auditctl.text.wording import count

Value = bool | int | str | list[str]


class Setting(NamedTuple):
    """One line of a policy, with the comment that says why. If the value is None, only the comment is written."""

    key: str
    value: Value | None
    why: str = ""
    notes: Sequence[str] = ()  # a comment for each item of a list
    are_globs: bool = False  # the items are names, and the key takes globs


# A bound on age would soon fail the very evidence that it was learned from, so it is only suggested.
SUGGESTED_AGE = Setting("max_age_days", None, "To demand a fresh one, add a line such as: max_age_days = 7")


class Draft(NamedTuple):
    """One table of a policy. `name` has the steps of its heading, and comments hold no text from the evidence."""

    name: tuple[str, ...]
    why: str
    settings: Sequence[Setting] = ()


class LearnedWaiver(NamedTuple):
    """A waiver for what no demand can allow. With a digest it is for that evidence alone, and otherwise for a path."""

    code: str
    path: str
    reason: str
    subject: str | None = None
    sha256: str | None = None


class Learned(NamedTuple):
    """What a kind adds to a learned policy, and what the evidence still does not meet, in words."""

    tables: Sequence[Draft] = ()
    waivers: Sequence[LearnedWaiver] = ()
    unmet: Sequence[str] = ()


class Widening(NamedTuple):
    """One more entry for a list of a policy, or a higher bound."""

    table: tuple[str, ...]
    key: str
    value: str | int
    inherited: Value  # what holds now, which a table that lacks the key starts from
    name: str  # the text from the evidence that the entry stands for


def literal_glob(name: str) -> str:
    """Return a glob that matches only this name, and is not taken for a mistake."""
    return "".join(f"[{one}]" if one in "*?[,;|:@ " or not one.isprintable() else one for one in name)


def written_value(setting: Setting) -> Value | None:
    """Return a setting's value as the policy has it, with names turned into globs."""
    if isinstance(setting.value, list) and setting.are_globs:
        return list(map(literal_glob, setting.value))
    return setting.value


def without_secrets(learned: Learned) -> tuple[Learned, int]:
    """Leave out each name that looks like a secret, and count those. It may be neither printed nor made a wildcard."""
    left_out: set[str] = set()

    def is_kept(name: str) -> bool:
        if mask(name) != name:
            left_out.add(name)
        return name not in left_out

    def cleared(setting: Setting) -> Setting:
        names = setting.value if isinstance(setting.value, list) else [setting.value]
        kept = [not isinstance(name, str) or is_kept(name) for name in names]
        if all(kept):
            return setting
        why = f"{setting.why} Left out: {count(kept.count(False), 'name')} with the shape of a secret.".strip()
        value = list(compress(setting.value, kept)) if isinstance(setting.value, list) else None
        return setting._replace(value=value, why=why, notes=list(compress(setting.notes, kept)))

    tables = [
        table._replace(settings=list(map(cleared, table.settings)))
        for table in learned.tables
        if is_kept(table.name[-1])
    ]
    waivers = [waiver for waiver in learned.waivers if waiver.sha256 or is_kept(waiver.path)]
    return Learned(tables, waivers, learned.unmet), len(left_out)


def write_policy(learned: Learned, files: int, require_signed: bool, waive_until: date) -> str:
    """Return the text of the policy."""
    lines = [
        f"# Learned from {count(files, 'file')}. Read it, and take out whatever should not happen again.",
        "version = 1",
    ]
    if require_signed:
        lines += ["", "# Every file was signed, so an unsigned one may not take its place.", "require_signed = true"]
    for table in learned.tables:
        lines += ["", *_comment(table.why), f"[{'.'.join(map(toml_key, table.name))}]"]
        for setting in table.settings:
            lines += _comment(setting.why)
            setting = setting._replace(value=written_value(setting))
            if isinstance(setting.value, list) and setting.notes:
                items = zip(setting.value, setting.notes, strict=True)
                lines += [f"{setting.key} = [", *(f"    {toml_string(item)},  # {note}" for item, note in items), "]"]
            elif setting.value is not None:
                lines.append(f"{setting.key} = {toml_value(setting.value)}")
    for waiver in learned.waivers:
        lines += ["", *_waiver(waiver, waive_until)]
    return "\n".join([*lines, ""])


def _waiver(waiver: LearnedWaiver, until: date) -> list[str]:
    settings = {
        "code": waiver.code,
        "subject": waiver.subject and literal_glob(waiver.subject),
        "sha256": waiver.sha256,
        "path": None if waiver.sha256 else literal_glob(waiver.path),
        "reason": mask(waiver.reason),
    }
    lines = ["[[waiver]]", *(f"{key} = {toml_string(text)}" for key, text in settings.items() if text)]
    if waiver.sha256:
        return [f"# For {toml_string(mask(waiver.path))}", *lines]
    return [*lines, f"expires = {until.isoformat()}"]


def _comment(text: str) -> list[str]:
    return textwrap.wrap(text, 100, initial_indent="# ", subsequent_indent="# ")


def toml_key(name: str) -> str:
    """Write a key, in quotes if it needs them."""
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else toml_string(name)


def toml_string(text: str) -> str:
    """Write a string, with an escape for each character that a terminal or a CI runner could act on."""

    def escaped(character: str) -> str:
        if character in '"\\':
            return "\\" + character
        if "\ud800" <= character <= "\udfff":  # TOML cannot hold it, so a glob has to take any character here
            return "?"
        return character if character.isprintable() and character != "#" else f"\\U{ord(character):08x}"

    return f'"{"".join(map(escaped, text))}"'


def toml_value(value: Value) -> str:
    """Write a value, on several lines if it is a long list."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int):
        return f"{value:_}"
    if isinstance(value, str):
        return toml_string(value)
    line = f"[{', '.join(map(toml_string, value))}]"
    return line if len(line) <= 80 else "[\n" + "".join(f"    {toml_string(item)},\n" for item in value) + "]"
