"""The policy's [capsule] section."""

from __future__ import annotations

from auditctl.config.policy import Demands
from auditctl.kinds.capsule import rules
from auditctl.kinds.capsule.check import Capsule
from auditctl.model.findings import Findings
from auditctl.validators import times
from auditctl.validators.shapes import Omissible, closed, number
from auditctl.wording import duration

SECTION = closed(max_age_days=Omissible(number(0)))
_CLOCK_SKEW = 300 * times.SECOND


def gate(capsule: Capsule, demands: Demands, now_ms: float, out: Findings) -> None:
    """Report a sound capsule that is older than the policy allows."""
    if capsule.challenge is None or "max_age_days" not in demands:
        return
    most = demands["max_age_days"]
    age = now_ms * times.MILLISECOND - times.parse_time(capsule.document["created_at"])
    if age < -_CLOCK_SKEW:
        message = f"it is dated {duration(-age / times.SECOND)} after now, so its age is not known"
        out.add(
            rules.POLICY_AGE,
            message,
            ("created_at",),
            advice="Check both clocks. --now takes milliseconds, not seconds.",
        )
    elif age > most * times.DAY:
        message = f"it is {duration(age / times.SECOND)} old; the policy has max_age_days = {most}"
        out.add(rules.POLICY_AGE, message, ("created_at",))
