"""The policy's [capsule] section."""

from __future__ import annotations

from auditctl.config.context import Context
from auditctl.model import rules
from auditctl.model.findings import Findings
from auditctl.validators import times
from auditctl.validators.shapes import Omissible, closed, number
from auditctl.wording import duration

SECTION = closed(max_age_days=Omissible(number(0)))


def gate(created_at: str, context: Context, out: Findings) -> None:
    most = context.policy.section("capsule").get("max_age_days")
    age = context.now_ms * times.MILLISECOND - times.parse_time(created_at)
    if most is not None and age > most * times.DAY:
        message = f"it is {duration(age / times.SECOND)} old; the policy has max_age_days = {most}"
        out.add(rules.POLICY_AGE, message, ("created_at",))
