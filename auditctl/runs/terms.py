"""The terms by which a page's search finds a run or a call. They give its fields the meaning of the filters.

`tool:Bash` is a value that the page offers, and `~file:/app/a` is another spelling that it only accepts. `file?` says
that no value of that field can be ruled out, and `does?delete:` that none which starts so can.
"""

from collections.abc import Iterable, Iterator
from sys import intern

from auditctl.config.globs import plain_host
from auditctl.effects.model import ON_FILES, Place
from auditctl.effects.path_globs import forms_of
from auditctl.effects.places import project_at
from auditctl.runs.accounts import Account
from auditctl.runs.model import Aspect, Call, Run
from auditctl.runs.risks import mode_risk

_OF_A_HIDDEN_CALL = ("does?", "file?", "host?", "program?")
_OF_AN_UNFINISHED_RUN = (*_OF_A_HIDDEN_CALL, "tool?", "risk?", "is?")
OF_ANYTHING = ("*?",)  # for a file that is not sound


def _named(field: str, values: Iterable[str | None]) -> list[str]:
    return [f"{field}:{value}" for value in values if value]


def _recorded(field: str, values: Iterable[str | None], aspect: Aspect, run: Run) -> list[str]:
    return _named(field, values) or [f"{field}?"] * (aspect not in run.recorded)


def run_terms(account: Account, project_name: str | None) -> list[str]:
    """Return the terms that a run shares with each of its calls."""
    run, project = account.run, (account.project or "").replace("\\", "/").rstrip("/")
    return [
        *_named("project", [project_name]),
        *_named("~project", (account.project, project.rpartition("/")[2], run.folder)),
        *_named("agent", [run.agent]),
        *_named("~agent", [run.agent_id]),
        *_named("runtime", [run.runtime]),
        *_recorded("model", account.models, Aspect.MODELS, run),
        *["model?"] * (not run.is_whole),
    ]


def doing_terms(run: Run, calls: Iterable[Call]) -> list[str]:
    """Return the terms of all that a run did."""
    terms = dict.fromkeys(_recorded("branch", run.branches, Aspect.BRANCHES, run))
    for call in calls:
        own = (term for term in _deed_terms(call, run) if call.is_gated or not term.startswith("host"))
        terms.update(dict.fromkeys((*_named("tool", call.tool_names), *own)))
    if risk := mode_risk(run):
        terms[f"risk:{risk.name}"] = None
    return [*map(intern, terms), *(() if run.is_whole else _OF_AN_UNFINISHED_RUN)]


def call_terms(call: Call, run: Run) -> list[str]:
    """Return the terms of one call."""
    tools, branch = _named("tool", (call.tool, *call.tool_names)), [call.branch]
    terms = *tools, *_recorded("branch", branch, Aspect.BRANCHES, run), *_deed_terms(call, run)
    return list(dict.fromkeys(map(intern, terms)))


def _deed_terms(call: Call, run: Run) -> Iterator[str]:
    action = call.action
    yield from _named("program", action.programs)
    yield from (f"host:{plain_host(request.host)}" if request.host else "host?" for request in call.requests)
    yield from _named("risk", (risk.name for risk in action.risks if call.took_effect))
    for does, target, place in action.effects:
        yield f"does:{does}"
        if place:
            yield f"does:{does}:{place}"
        if place is Place.UNKNOWN:
            yield from (f"does?{does}:", *["file?"] * (does in ON_FILES))
        if target and does in ON_FILES:
            yield f"file:{target}"
            yield from _named("~file", (form for form in forms_of(target, project_at(run.directory)) if form != target))
    if action.is_hidden:
        yield from ("is:unreadable", *_OF_A_HIDDEN_CALL)
    if not call.is_allowed:
        yield "is:denied"
    elif call.approver is None:
        yield "is:unapproved"
    if call.access in ("write", "unknown"):
        yield "is:write" if call.access == "write" else "is?write"
