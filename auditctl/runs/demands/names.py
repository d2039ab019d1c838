"""The demands on names: those of tools, hosts, methods, models and modes, and the tools that need an approver."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from auditctl.config.drafting import Setting
from auditctl.config.globs import host_matches, matches_any, plain_host
from auditctl.config.policy import Demands
from auditctl.model.rules import Rule
from auditctl.runs import rules
from auditctl.runs.demands.breach import Breach, Remedy, Sample, gated_calls, listed, remedy_for
from auditctl.runs.model import Role, Run, grouped
from auditctl.runs.risks import has_high_risk
from auditctl.text.wording import count


def _judge(
    what: str,
    rule: Rule,
    name: str,
    lead: str,
    demands: Demands,
    matches: Callable[[str, Iterable[str]], bool] = matches_any,
) -> Iterator[Breach]:
    """Hold a name to the deny list and the allow list of its sort. `lead` is the message up to the list."""
    denying = [glob for glob in demands.get(f"deny_{what}", ()) if matches(name, [glob])]
    for glob in denying:
        yield Breach(f"deny_{what}", rule, f"{lead} in deny_{what}", name, entry=glob)
    if not denying and not matches(name, demands.get(f"allow_{what}", ["*"])):
        yield Breach(f"allow_{what}", rule, f"{lead} not in allow_{what}", name, remedy=remedy_for(name))


def check_tools(run: Run, demands: Demands) -> Iterator[Breach]:
    """Hold each tool that was allowed or started to the lists of tools."""
    if run.unlisted:
        message = "actions were allowed here, and the record does not say which"
        yield Breach("allow_tools", rules.TOOL, message, line=run.unlisted[0], is_unseen=True)
    calls = [call for call in gated_calls(run) if call.role is Role.TOOL]
    started = {call.ran_as for call in calls}
    first_lines: dict[str | None, int | None] = {}
    for call in calls:
        for name in (call.tool, *sorted(call.tool_names)):
            first_lines.setdefault(name, call.line)
    for name, line in first_lines.items():
        if name is None:
            yield Breach("allow_tools", rules.TOOL, "a call was allowed that names no tool", line=line, is_unseen=True)
            continue
        lead = f"the tool {name} {'ran' if name in started else 'was allowed'}, and is"
        for breach in _judge("tools", rules.TOOL, name, lead, demands):
            yield breach._replace(line=line, is_unseen=not name)


def learn_tools(sample: Sample) -> Iterator[Setting]:
    """Allow each tool that was used."""
    calls = (call for run in sample.runs for call in gated_calls(run))
    yield listed("allow_tools", (name for call in calls for name in call.tool_names), "call")


def check_hosts(run: Run, demands: Demands) -> Iterator[Breach]:
    """Hold the host of each request to the lists of hosts. One that the record hides meets neither."""
    ordinary = {request.host for call in gated_calls(run) if not has_high_risk(call) for request in call.requests}
    for host, requests in grouped(run.requests, lambda request: request.host).items():
        is_named, line = requests[0].method is None, requests[0].line
        lead = f"{count(len(requests), 'URL')} named" if is_named else f"{count(len(requests), 'request')} went to"
        if host is None:
            where = "a host that the record does not show" if is_named else "a URL with no host"
            yield Breach("allow_hosts", rules.HOST, f"{lead} {where}", line=line, is_unseen=True)
            continue
        for breach in _judge("hosts", rules.HOST, plain_host(host), f"{lead} {host}, which is", demands, host_matches):
            yield breach._replace(line=line, remedy=breach.remedy if host in ordinary else None)


def learn_hosts(sample: Sample) -> Iterator[Setting]:
    """Allow each host that was named."""
    hosts = (plain_host(request.host) for call in sample.calls for request in call.requests if request.host)
    yield listed("allow_hosts", hosts, "request")


def check_methods(run: Run, demands: Demands) -> Iterator[Breach]:
    """Hold the method of each request that the runtime sent itself to allow_methods."""
    sent = (request for request in run.requests if request.method is not None)
    for method, requests in grouped(sent, lambda request: (request.method or "").upper()).items():
        if method not in map(str.upper, demands["allow_methods"]):
            message = f"{count(len(requests), 'request')} had the method {method}, which is not in allow_methods"
            remedy = Remedy(method, method) if method else None
            yield Breach("allow_methods", rules.METHOD, message, method, requests[0].line, None, remedy, not method)


def learn_methods(sample: Sample) -> Iterator[Setting]:
    """Allow each method that was used."""
    methods = ((request.method or "").upper() for run in sample.runs for request in run.requests)
    yield listed("allow_methods", methods, "request", are_globs=False)


def check_models(run: Run, demands: Demands) -> Iterator[Breach]:
    """Hold each model to allow_models. A run that has worked and records none does not meet it."""
    for model in run.models:
        yield from _judge("models", rules.MODEL, model, f"the model {model} is", demands)
    has_worked = run.calls or (run.total and run.total.used)
    if has_worked and not run.models and run.usage_kept_by is None:
        message = "the run records no model, so it cannot be shown to meet allow_models"
        yield Breach("allow_models", rules.MODEL, message, is_unseen=True)


def check_modes(run: Run, demands: Demands) -> Iterator[Breach]:
    """Hold each permission mode to the lists of modes. A sub-agent has its parent's."""
    for mode in run.modes:
        yield from _judge("modes", rules.MODE, mode, f"the run was in the mode {mode}, which is", demands)
    if run.calls and not run.modes and not run.is_child:
        message = "the run made calls, and records no permission mode"
        yield Breach("allow_modes", rules.UNRECORDED, message, "mode", is_unseen=True)


def check_approvals(run: Run, demands: Demands) -> Iterator[Breach]:
    """Demand an approver for each allowed call of a tool in require_approval."""
    lacking: defaultdict[str | None, list[int]] = defaultdict(list)
    for call in run.calls:
        if call.is_allowed and call.approver is None and call.role in (Role.TOOL, Role.DELEGATION):
            lacking[call.tool].append(call.line or 0)
    if run.unlisted:
        lacking[None].extend(run.unlisted)
    for name, lines in lacking.items():
        if name is None:
            message = "actions were allowed without an approver, and the record does not say which"
            yield Breach("require_approval", rules.APPROVAL, message, line=min(lines))
        elif matches_any(name, demands["require_approval"]):
            message = f"{count(len(lines), 'call')} of {name} had no approver"
            yield Breach("require_approval", rules.APPROVAL, message, name, min(lines))


def learn_approvals(sample: Sample) -> Iterator[Setting]:
    """Demand an approver for each tool of which no call went without one."""
    calls = [call for run in sample.bound for call in gated_calls(run)]
    if any(run.unlisted for run in sample.bound) or any(not call.is_decided or call.tool is None for call in calls):
        return
    unapproved = {call.tool for call in calls if call.approver is None}
    always = [call.tool for run in sample.runs for call in gated_calls(run) if call.tool not in unapproved]
    if always:
        yield listed("require_approval", always, "approved call")
