"""Finds the one cause that explains how a run ended."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from auditctl.kinds.journal import rules
from auditctl.model.report import Result
from auditctl.model.rules import Rule
from auditctl.model.stories import Story, story_of_ending
from auditctl.runs.rules import STATUS

if TYPE_CHECKING:
    from auditctl.kinds.journal.schema import JournalFacts

# What may have changed the world comes first, because that is what someone must go and check.
_ORDER: tuple[Rule | tuple[Rule, str], ...] = (
    *((rules.UNKNOWN_EFFECT, what) for what in ("request", "file", "delivery", "delegation", "tool")),
    *(rules.UNTRACKED_APPROVAL, rules.EMPTY, rules.NO_END, rules.FRAGMENT, rules.STOPPED),
    *(rules.UNKNOWN_EFFECT, rules.BUDGET_EXCEEDED, STATUS),
)
_REFUSALS = {
    "401": ("refused the credential", "Check the provider's API key in the runtime's configuration."),
    "402": ("asked for payment", "Check the account's balance with the provider."),
    "403": ("refused access", "Check that the provider's API key may use this model."),
    "429": ("limited the rate or the quota", "Wait, or raise the account's limit with the provider."),
}
_OTHER_FAILURE = "failed", "Check the provider's status, and see what a retry would repeat."


def provider_failure(detail: str | None) -> tuple[str, str] | None:
    """Say how the model's provider failed and what to do, if the reason for a run's end has its HTTP status."""
    status = re.search(r"(?i)(?:provider|inference)\b[^{]{0,80}?(?:\(|HTTP |status:? )([45][0-9]{2})\b", detail or "")
    if status is None:
        return None
    did, advice = _REFUSALS.get(status[1], _OTHER_FAILURE)
    return f"the provider {did} (HTTP {status[1]})", advice


def ending_story(facts: JournalFacts, result: Result) -> list[Story]:
    """Return the story of how the run ended, if anything went wrong with that."""
    stories = story_of_ending(result, _ORDER)
    failure = provider_failure(facts["terminal"]["detail"]) if facts["terminal"] else None
    if failure and stories and stories[0].lead.code == rules.STOPPED.code:
        return [stories[0]._replace(words=failure[0])]
    return stories
