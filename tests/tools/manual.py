"""Writes the parts of the manual that the code already knows, and makes the roff pages from the Markdown.

Run `python -m tests.tools.manual`. It needs pandoc.
"""

import hashlib
import inspect
import re
import subprocess
import textwrap
from itertools import groupby
from pathlib import Path
from pkgutil import resolve_name

from auditctl.cli.app import COMMANDS, build_app
from auditctl.config.flags import SECTIONS
from auditctl.kinds.registry import KINDS, all_rules
from auditctl.model.typeschema import schema_of
from auditctl.runs.rows import ANSWERS

FOLDER = Path(__file__).parents[2] / "man"
PAGES = sorted(FOLDER.glob("*.md"))
DATE = "2026-12-29"


def _escaped(text):
    """Text from the code as Markdown. Flags become code, and other characters that Markdown reads are escaped."""
    parts = re.split(r"(`[^`]*`)", text)
    for index in range(0, len(parts), 2):
        plain = re.sub(r"[*<\[\]\\$]|(?<![a-zA-Z0-9])_|_(?![a-zA-Z0-9])", r"\\\g<0>", parts[index])
        parts[index] = re.sub(r"(?<![\w-])--[a-z][a-z-]*", r"`\g<0>`", plain)
    return "".join(parts)


def _wrapped(text, first="", later=""):
    return textwrap.fill(
        text, 120, initial_indent=first, subsequent_indent=later, break_on_hyphens=False, break_long_words=False
    ).replace(f"\n{later}- ", f"\n{later}\\- ")


def _item(term, text):
    return _wrapped(f"{term}: {_escaped(text)}" if text else term, "- ", "  ")


def _parameter(parameter):
    if parameter.param_type_name == "argument":
        return _item(f"`{parameter.metavar.strip('[]')}`", parameter.help)
    usage = parameter.opts[0] if parameter.is_flag else f"{parameter.opts[0]} {parameter.metavar}"
    return _item(f"`{usage}`", parameter.help + (" It can be given several times." if parameter.multiple else ""))


def all_commands():
    root = build_app()
    return {
        words: root.commands[words[0]].commands[words[1]] if words[1:] else root.commands[words[0]]
        for words in COMMANDS
    }


def _is_shared(parameter):
    return parameter.name.startswith(("options__", "output__"))


def commands():
    for words, command in all_commands().items():
        shown = command.params
        own = [parameter for parameter in shown if not _is_shared(parameter)]
        usage = [one.metavar for one in own if one.param_type_name == "argument"]
        usage += [f"{one.opts[0]} {one.metavar}" for one in own if one.required and one.param_type_name == "option"]
        yield f"### {_escaped(' '.join((*words, *usage)))}"
        yield _wrapped(_escaped(" ".join(inspect.cleandoc(command.help).split())))
        if own:
            yield "\n".join(map(_parameter, own))
        if shared := [f"`{parameter.opts[0]}`" for parameter in shown if _is_shared(parameter)]:
            yield _wrapped(f"Of the [shared flags](#flags), it has {', '.join(shared)}.")


def flags():
    every = [one for command in all_commands().values() for one in command.params if _is_shared(one)]
    parameters = {parameter.opts[0]: parameter for parameter in every}
    parameters["--format"] = next(parameter for parameter in every if parameter.name == "output__list_format")
    for section in SECTIONS:
        if own := [parameter for parameter in parameters.values() if parameter.rich_help_panel == section]:
            yield f"### {section} flags"
            yield "\n".join(map(_parameter, own))


def findings(*prefixes):
    for prefix, rules in groupby(all_rules(), lambda rule: rule.code.partition("/")[0]):
        if prefix in prefixes:
            yield from [f"### {prefix}"] * (len(prefixes) > 1)
            yield "\n".join(_item(f"`{rule.code}` ({rule.level})", f"{rule.summary} {rule.advice}") for rule in rules)


def _type_name(schema):
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        return f"[{name}](#{name.lower()})"
    if "anyOf" in schema:
        return " or ".join(map(_type_name, schema["anyOf"]))
    if "enum" in schema:
        return " or ".join(f"`{str(value).lower()}`" for value in schema["enum"])
    if "items" in schema:
        return f"list of {_type_name(schema['items'])}"
    if "additionalProperties" in schema:
        return f"map of {_type_name(schema['additionalProperties'])}"
    return schema.get("type", "any value")


def _types_in(schema, definitions):
    """The names of the types that a schema refers to, each before those that it refers to in turn."""
    for name in re.findall(r"#/\$defs/(\w+)", str(schema)):
        yield name
        yield from _types_in(definitions[name], definitions)


def _described(declared, definitions, shown):
    for name in _types_in(schema_of(declared, definitions), definitions):
        if name not in shown:
            shown.add(name)
            yield f"### {name}"
            yield _wrapped(_escaped(definitions[name]["description"]))
            members = definitions[name]["properties"].items()
            yield "\n".join(_item(f"`{key}` ({_type_name(one)})", one.get("description")) for key, one in members)


def answers():
    definitions, shown = {}, set()
    for declared in ANSWERS.values():
        yield from _described(declared, definitions, shown)


def facts(*kinds):
    definitions, shown = {}, set()
    for kind in kinds:
        yield from _described(resolve_name(KINDS[kind].facts_type), definitions, shown)


def regenerated(page):
    """The page's Markdown, with each part between a `generated` comment and its `end` written anew."""

    def fill(match):
        name, *arguments = match[2].split()
        part = {"commands": commands, "flags": flags, "findings": findings, "answers": answers, "facts": facts}[name]
        return "\n\n".join((match[1], *part(*arguments), match[3]))

    return re.sub(r"(?ms)^(<!-- generated: ([\w ]+) -->)$.*?^(<!-- end -->)$", fill, page.read_text("utf-8"))


def section_of(page):
    return re.match(r"# [\w-]+\((\d)\)", page.read_text("utf-8"))[1]


def roff_path(page):
    return FOLDER / "roff" / f"{page.stem}.{section_of(page)}"


def stamp(page):
    """A comment in the roff page by which drift shows, even where pandoc is not installed."""
    return f'.\\" Made from {page.name}, SHA-256 {hashlib.sha256(page.read_bytes()).hexdigest()}\n'


def roff(page):
    body = page.read_text("utf-8").partition("\n")[2]
    body = re.sub(r"(?m)^## .*", lambda heading: heading[0].upper(), body)
    fields = {"title": page.stem.upper(), "section": section_of(page), "date": DATE, "header": "auditctl manual"}
    command = ["pandoc", "--from=gfm", "--to=man", "--standalone", "--shift-heading-level-by=-1"]
    command += [f"--variable={name}:{value}" for name, value in fields.items()]
    made = subprocess.run(command, input=body, capture_output=True, encoding="utf-8", check=True).stdout
    # Pandoc sets code in fonts that only some formatters have. Bold and roman are what a terminal shows in any case.
    made = re.sub(r'(?ms)^\.\\" Define V font.*?(?=^\.TH)', "", made)
    made = re.sub(r"(?m)^(\.S[HS] .*\n)\.PP\n", r"\1", made)  # a heading starts a paragraph by itself
    return re.sub(r"\\f\[VB?I?\]", r"\\f[B]", made).replace("\\f[C]", "\\f[R]") + stamp(page)


if __name__ == "__main__":
    for path in PAGES:
        path.write_text(regenerated(path), "utf-8")
        roff_path(path).write_text(roff(path), "utf-8")
