"""The demand max_age_days, which runs and dated documents share."""

from auditctl.config.policy import Demands
from auditctl.model.findings import Findings
from auditctl.model.rules import Rules
from auditctl.text.wording import duration
from auditctl.validators import times
from auditctl.validators.pointers import Path

_policy = Rules("policy")
AGE = _policy.attention(
    "age", "The evidence is older than the policy allows.", "Ask for newer evidence, or raise max_age_days."
)

_CLOCK_SKEW = 5 * 60 * times.SECOND


def gate_age(time: str | None, demands: Demands, now_ms: float, out: Findings, at: Path | None = None) -> None:
    """Report a time that is older than the policy allows, that lies in the future, or that is not recorded."""
    most_days = demands.get("max_age_days")
    if most_days is None:
        return
    if time is None or not times.is_time(time):
        out.add(AGE, "it records no time, so its age is not known", at)
        return
    age = now_ms * times.MILLISECOND - times.parse_time(time)
    if age < -_CLOCK_SKEW:
        message = f"it is dated {duration(-age / times.SECOND)} after now, so its age is not known"
        out.add(AGE, message, at, advice="Check both clocks. --now takes milliseconds, not seconds.")
    elif age > most_days * times.DAY:
        out.add(AGE, f"it is {duration(age / times.SECOND)} old; the policy has max_age_days = {most_days}", at)
