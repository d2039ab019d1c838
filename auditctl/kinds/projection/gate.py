"""The policy's [projection] section, which also holds inside a package."""

from collections import Counter
from collections.abc import Sequence

from auditctl.config.drafting import Draft, Learned, Setting
from auditctl.config.policy import Demands
from auditctl.kinds.projection import rules
from auditctl.kinds.projection.check import Sound
from auditctl.kinds.projection.facts import claim_of, is_open
from auditctl.kinds.projection.shape import ACTIVE, TERMINAL
from auditctl.model.findings import Findings
from auditctl.model.report import Result
from auditctl.text.quoting import named
from auditctl.text.wording import count, listing
from auditctl.validators.shapes import Array, Omissible, OneOf, closed, integer

SECTION = closed(
    claims=Omissible(Array(OneOf(*TERMINAL, *ACTIVE))),
    max_open_material_findings=Omissible(integer(0)),
)


def gate(history: Sound, demands: Demands) -> None:
    """Report each run whose claim the policy does not allow, and too many open findings."""
    reduced, out = history.reduced, history.out
    if "claims" in demands:
        allowed = f"the policy allows {listing(demands['claims']) or 'none'}"
        if not reduced["runs"]:  # a run can be removed without trace, and that must not turn a gate green
            out.add(rules.POLICY_CLAIM, f"there is no Auto Mode run to make a claim; {allowed}", ("runs",))
        for index, run in enumerate(reduced["runs"]):
            if claim_of(run) not in demands["claims"]:
                message = f"the run {named(run['run_id'])} claims {claim_of(run)}; {allowed}"
                out.add(rules.POLICY_CLAIM, message, ("runs", index))
    if "max_open_material_findings" in demands:
        most = demands["max_open_material_findings"]
        unresolved = [index for index, finding in enumerate(reduced["findings"]) if is_open(finding)]
        if len(unresolved) > most:
            message = f"{count(len(unresolved), 'open material finding')}; the policy allows {most:,}"
            out.add(rules.POLICY_OPEN_FINDINGS, message, ("findings", unresolved[most]))


def gate_absent(demands: Demands, out: Findings) -> None:
    """Report every demand as unmet, for a package that has no history to meet it with."""
    for key, rule in (("claims", rules.POLICY_CLAIM), ("max_open_material_findings", rules.POLICY_OPEN_FINDINGS)):
        if key in demands:
            out.add(rule, f"the policy has {key}, but the package carries no Auto Mode history")


def learn(results: Sequence[Result]) -> Learned:
    """Return the section that the histories of these projections and packages meet."""
    histories = [result.facts if result.kind == "projection" else result.facts["auto_mode"] for result in results]
    settings = []
    if all(history and history["runs"] for history in histories):
        claims = Counter(run["claim"] for history in histories for run in history["runs"])
        names = sorted(claims)
        settings.append(Setting("claims", names, notes=[count(claims[name], "run") for name in names]))
    else:
        settings.append(Setting("claims", None, "There is no list of claims, because a file has no Auto Mode run."))
    if all(histories):
        most = max(history["open_material_findings"] for history in histories)
        settings.append(Setting("max_open_material_findings", most, "The most that a history had."))
    return Learned([Draft(("projection",), f"From {count(len(results), 'history', 'histories')}.", settings)])
