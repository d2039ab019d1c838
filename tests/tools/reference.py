"""The parts of the manual that the code already knows: commands, flags, finding codes, risks and report members.

Each function yields the paragraphs of one part. Whatever several commands or kinds share is written once.
"""

import inspect
import re
import textwrap
from collections import defaultdict
from functools import cache
from pkgutil import resolve_name

from auditctl.cli.app import COMMANDS, build_app
from auditctl.config.flags import SECTIONS
from auditctl.kinds.registry import KINDS, all_rules
from auditctl.model.typeschema import schema_of
from auditctl.runs.risk_guide import GUIDES
from auditctl.runs.rows import ANSWERS

# A type that has all the members of another is described by what it adds, if the other has at least this many.
FEWEST_INHERITED = 4
# The manual says what these mean before it lists the commands.
EXPLAINED_ABOVE = ("PATH...", "[PATH...]", "FORMAT")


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


def _listed(names):
    return ", ".join(f"`{name}`" for name in names)


def _parameter(parameter):
    if parameter.param_type_name == "argument":
        return _item(f"`{parameter.metavar.strip('[]')}`", parameter.help)
    usage = parameter.opts[0] if parameter.is_flag else f"{parameter.opts[0]} {parameter.metavar}"
    return _item(f"`{usage}`" + (" (repeatable)" if parameter.multiple else ""), parameter.help)


def all_commands():
    root = build_app()
    return {
        words: root.commands[words[0]].commands[words[1]] if words[1:] else root.commands[words[0]]
        for words in COMMANDS
    }


def _is_shared(parameter):
    return parameter.name.startswith(("options__", "output__"))


def _is_filter(parameter):
    return parameter.name.startswith("filters__")


def _filters_of(command):
    return {parameter.opts[0]: parameter for parameter in command.params if _is_filter(parameter)}


def commands():
    every, shown = all_commands(), set()
    for words, command in every.items():
        own = [one for one in command.params if not _is_shared(one) and not _is_filter(one)]
        usage = [one.metavar for one in own if one.param_type_name == "argument"]
        usage += [f"{one.opts[0]} {one.metavar}" for one in own if one.required and one.param_type_name == "option"]
        items = {one: _parameter(one) for one in own if one.metavar not in EXPLAINED_ABOVE}
        text = _escaped(" ".join(inspect.cleandoc(command.help).split())) + _its_filters(command, every)
        if known := [one.opts[0] for one, item in items.items() if item in shown and one.param_type_name == "option"]:
            text += f" It takes {_listed(known)}, as above."
        yield f"### {_escaped(' '.join((*words, *usage)))}"
        yield _wrapped(text)
        if new := [item for item in items.values() if item not in shown]:
            yield "\n".join(new)
        shown.update(items.values())


def _its_filters(command, every):
    own = _filters_of(command)
    for rows in ("runs", "calls"):
        if list(own) == list(_filters_of(every[rows,])):
            return f" It takes the [filters of {rows}](#filters-of-{rows})."
    return f" Of the [filters of runs](#filters-of-runs), it takes {_listed(own)}." if own else ""


def flags():
    every = all_commands()
    shared = [one for command in every.values() for one in command.params if _is_shared(one)]
    parameters = {parameter.opts[0]: parameter for parameter in shared}
    parameters["--format"] = next(parameter for parameter in shared if parameter.name == "output__list_format")
    for section in SECTIONS:
        if own := [parameter for parameter in parameters.values() if parameter.rich_help_panel == section]:
            yield f"### {section} flags"
            yield "\n".join(map(_parameter, own))

    of_runs, of_calls = _filters_of(every["runs",]), _filters_of(every["calls",])
    yield "### Filters of runs"
    yield "\n".join(map(_parameter, of_runs.values()))
    yield "### Filters of calls"
    alike = _listed(flag for flag in of_calls if flag in of_runs)
    yield _wrapped(f"These filters of runs also keep calls, by each call's own time, branch and effects: {alike}.")
    yield "\n".join(_parameter(parameter) for flag, parameter in of_calls.items() if flag not in of_runs)


@cache
def _common_rules():
    """The rules that mean the same for several kinds, with the code that stands for them all."""
    alike = defaultdict(list)
    for rule in all_rules():
        alike[rule.code.partition("/")[2], rule.level, rule.summary].append(rule)
    return [(f"KIND/{name}", rules) for (name, *_), rules in alike.items() if len(rules) > 1]


def _rule(code, rule, *, with_advice=True):
    return _item(f"`{code}` ({rule.level})", f"{rule.summary} {rule.advice}" if with_advice else rule.summary)


def _rules(rules):
    common = [rule for rule in rules if any(rule in alike for _, alike in _common_rules())]
    by_advice = defaultdict(list)
    for rule in rules:
        if rule not in common:
            by_advice[rule.advice].append(rule)
    if alone := [alike[0] for alike in by_advice.values() if len(alike) == 1]:
        yield "\n".join(_rule(rule.code, rule) for rule in alone)
    for advice, alike in by_advice.items():
        if len(alike) > 1:
            yield _wrapped(f"For the next {len(alike)} codes: {_escaped(advice)}")
            yield "\n".join(_rule(rule.code, rule, with_advice=False) for rule in alike)
    if common:
        codes = _listed(rule.code for rule in common)
        yield _wrapped(f"[auditctl-findings(7)](auditctl-findings.md#codes-of-several-kinds) explains {codes}.")


def findings(*prefixes):
    for prefix in prefixes:
        yield from [f"### {prefix}"] * (len(prefixes) > 1)
        yield from _rules([rule for rule in all_rules() if rule.code.startswith(f"{prefix}/")])


def meanings(prefix):
    yield "\n".join(_rule(one.code, one, with_advice=False) for one in all_rules() if one.code.startswith(f"{prefix}/"))


def common():
    yield "\n".join(
        _rule(code, rules[0], with_advice=len({rule.advice for rule in rules}) == 1) for code, rules in _common_rules()
    )


def risks():
    yield "\n".join(_item(f"`{name}`", f"{guide.summary} {guide.severity}") for name, guide in GUIDES.items())


def _references(schema):
    return re.findall(r"#/\$defs/(\w+)", str(schema))


@cache
def _types():
    """The definition of every type in a report, and the page that describes it, which is the first to refer to it."""
    definitions, pages = {}, {}

    def place(schema, page):
        for name in _references(schema):
            if name not in pages:
                pages[name] = page
                place(definitions[name], page)

    for declared in ANSWERS.values():
        place(schema_of(declared, definitions), "report")
    for kind in sorted(KINDS, key=lambda kind: kind == "package"):  # a package holds a projection
        place(schema_of(resolve_name(KINDS[kind].facts_type), definitions), "portfolio" if kind == "backend" else kind)
    return definitions, pages


def _link(name, page):
    home = _types()[1][name]
    if home == page:
        return f"[{name}](#{name.lower()})"
    return f"[{name}](auditctl-{home}.md#{name.lower()}) in auditctl-{home}(5)"


def _type_name(schema, page):
    if "$ref" in schema:
        return _link(schema["$ref"].rpartition("/")[2], page)
    if "anyOf" in schema:
        return " or ".join(_type_name(one, page) for one in schema["anyOf"])
    if "enum" in schema:
        return " or ".join(f"`{str(value).lower()}`" for value in schema["enum"])
    if "items" in schema:
        return f"list of {_type_name(schema['items'], page)}"
    if "additionalProperties" in schema:
        return f"map of {_type_name(schema['additionalProperties'], page)}"
    return schema.get("type", "any value")


def _base_of(name):
    """The largest other type whose members this one has too, if there is one."""
    definitions = _types()[0]
    members = definitions[name]["properties"].items()
    bases = [
        other
        for other, definition in definitions.items()
        if FEWEST_INHERITED <= len(definition["properties"]) < len(members)
        and all(member in members for member in definition["properties"].items())
    ]
    return max(bases, key=lambda other: len(definitions[other]["properties"]), default=None)


def _members(members, page):
    """A list item for each member that has a description, and one for all the others of each type."""
    names = defaultdict(list)
    for name, schema in members.items():
        names[_type_name(schema, page), schema.get("description")].append(name)
    return "\n".join(_item(f"{_listed(alike)} ({kind})", text) for (kind, text), alike in names.items())


def members(page):
    definitions, pages = _types()
    for name in (name for name in pages if pages[name] == page):
        text, own = _escaped(definitions[name]["description"]), definitions[name]["properties"]
        if base := _base_of(name):
            text += f" It has the members of {_link(base, page)}, and these."
            own = {key: schema for key, schema in own.items() if key not in definitions[base]["properties"]}
        yield f"### {name}"
        yield _wrapped(text)
        yield _members(own, page)


PARTS = {part.__name__: part for part in (commands, flags, findings, meanings, common, risks, members)}
