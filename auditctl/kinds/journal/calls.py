"""Describes a journal's call in the model of a run, with its effects."""

from auditctl.config.globs import host_of
from auditctl.effects.addresses import is_loopback
from auditctl.effects.collector import Collector
from auditctl.effects.model import Action, Does, RiskName
from auditctl.effects.places import Site
from auditctl.kinds.journal.replay.calls import READING_METHODS, Attempt
from auditctl.kinds.journal.replay.decisions import DENIED_BY_A_PERSON
from auditctl.kinds.journal.replay.history import History
from auditctl.runs.model import Call, Request, Role
from auditctl.runs.testing import result_of_call

_SITE = Site()  # a journal records no directory, and its relative paths are in the project
_NO_ACTION = Action()


def call_of(attempt: Attempt, history: History) -> Call:
    """Return a call as it stands at the end of the journal."""
    line, action = history.numbers[attempt.sequence], _action_of(attempt)
    named = line, history.timestamps[attempt.sequence], attempt.id, attempt.tool
    if not attempt.is_allowed:
        return Call(
            *named,
            denied_by="user" if attempt.reason in DENIED_BY_A_PERSON else "policy",
            role=attempt.role,
            action=action,
            arguments=attempt.arguments,
        )
    start = attempt.start
    has_error = start is not None and start.finish is not None and not start.recorded
    sent = [
        Request(history.numbers[effect.start], effect.url, host_of(effect.url), effect.method, effect.http_status)
        for effect in attempt.effects
        if effect.url is not None
    ]
    return Call(
        *named,
        access=attempt.access,
        outcome="recorded" if attempt.is_recorded else "unknown",
        approver=attempt.approver,
        error=has_error,
        role=attempt.role,
        is_decided=attempt.is_decided,
        ran_as=start.label if start else None,
        requests=[*sent, *(Request(line, url, host) for url, host in action.addresses)],
        action=action,
        arguments=attempt.arguments,
        test_result=action.test and result_of_call(action.test, None, attempt.is_recorded, has_error),
    )


def _action_of(attempt: Attempt) -> Action:
    if attempt.role in (Role.DELEGATION, Role.RESPONSE) and not attempt.effects:
        return _NO_ACTION
    out = Collector(_SITE)
    if attempt.argv is not None:
        from auditctl.effects.tools import run_command

        run_command(attempt.argv if type(attempt.argv) is list else None, out)
    if attempt.source_path is not None:
        out.read(attempt.source_path, _SITE.folder)
    requests = [(effect.method or "", effect.url) for effect in attempt.effects if effect.url is not None]
    for method, url in requests or filter(None, [attempt.request]):
        host = host_of(url)
        out.add(Does.FETCH if method.upper() in READING_METHODS else Does.SEND, host)
        if method.upper() == "DELETE" and not is_loopback(host):
            out.add_risk(RiskName.DESTROY_RESOURCE.medium(f"sent an HTTP DELETE to {host or 'a host'}"))
    for effect in attempt.effects:
        if effect.url is None:
            out.write(effect.label or ".", _SITE.folder)
    is_explained = attempt.argv is not None or attempt.source_path is not None or attempt.is_http or attempt.request
    if attempt.role is Role.TOOL and not is_explained:
        out.add(Does.RUN, attempt.tool or "(unnamed)")
    return out.action()
