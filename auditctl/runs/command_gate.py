"""Holds a run's shell commands, and the files that its calls name, to a policy. No message quotes a command."""

from collections import defaultdict
from collections.abc import Iterator

from auditctl.config.policy import Demands
from auditctl.model.findings import Findings
from auditctl.model.rules import Rule
from auditctl.runs import rules
from auditctl.runs.demands import limits
from auditctl.runs.model import Call, Run, Script
from auditctl.runs.paths import matching_glob
from auditctl.runs.shell.matching import has_words, starts_with
from auditctl.text.wording import count

Breach = tuple[Rule, str | None, str]  # with its subject, and what the call did


def gate_commands(run: Run, demands: Demands, out: Findings) -> None:
    """Report each breach once, at the first call that has it."""
    if not limits(demands, "commands", "paths", "writes", "hosts"):
        return
    lines: defaultdict[Breach, list[int | None]] = defaultdict(list)
    for call in run.calls:
        if call.is_gated:
            for breach in dict.fromkeys((*_command_breaches(call, demands), *_path_breaches(call, run, demands))):
                lines[breach].append(call.line)
    for (rule, subject, did), found in lines.items():
        out.add(rule, f"{count(len(found), 'call')} {did}", line=found[0], subject=subject)


def _command_breaches(call: Call, demands: Demands) -> Iterator[Breach]:
    if call.is_unrecorded:
        yield rules.UNRECORDED, "arguments", f"of {call.tool} left no arguments in the record"
    script = call.script or Script()
    if script.obstacle:
        yield rules.OPAQUE_COMMAND, None, f"had a command that cannot be read, because {script.obstacle}"
    for words in script.commands:
        denied = [entry for entry in demands.get("deny_commands", ()) if has_words(words, entry)]
        for entry in denied:
            yield rules.COMMAND, entry, f"ran a command that matches '{entry}' in deny_commands"
        if not denied and not any(starts_with(words, entry) for entry in demands.get("allow_commands", ["*"])):
            yield rules.COMMAND, words[0], f"ran {words[0]} in a way that no entry of allow_commands matches"


def _path_breaches(call: Call, run: Run, demands: Demands) -> Iterator[Breach]:
    denied = demands.get("deny_paths", ())
    for did, named in (("read", call.reads), ("wrote", call.writes)):
        for path in named:
            if matching_glob(path, denied, run.directory, or_below=True):
                yield rules.PATH, path, f"{did} {path}, which is in deny_paths"
            elif did == "wrote" and not matching_glob(path, demands.get("allow_writes", ["*"]), run.directory):
                yield rules.PATH, path, f"wrote {path}, which is not in allow_writes"
    for path in call.script.paths if call.script and denied else ():
        glob = matching_glob(path, denied, run.directory, or_below=True)
        if glob and path not in call.reads and path not in call.writes:
            yield rules.PATH, glob, f"named a path that matches '{glob}' in deny_paths"
