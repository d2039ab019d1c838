"""Which policy allows what this evidence did, and no more?"""

from collections.abc import Sequence
from datetime import date, timedelta
from typing import NamedTuple

from auditctl.config.drafting import Learned, without_secrets, write_policy
from auditctl.config.needs import Keep
from auditctl.config.options import Options
from auditctl.inspection.plans import Observer
from auditctl.inspection.settings import load_settings
from auditctl.inspection.whole import Inspection, section_met_by
from auditctl.kinds.base import HasSection
from auditctl.kinds.registry import KINDS
from auditctl.queries.inspect import inspect_paths
from auditctl.validators import times

_WAIVED_FOR = timedelta(days=365)


class NewPolicy(NamedTuple):
    """The inspection that a policy was learned from. Unless that is sound, there is no text."""

    inspection: Inspection
    text: str | None = None
    left_out: int = 0  # the names that look like secrets, and that the policy therefore lacks
    unmet: Sequence[str] = ()  # the high risks in the evidence, which no policy is learned to allow


def learn_policy(paths: Sequence[str], options: Options, observer: Observer) -> NewPolicy:
    """Inspect the paths, and write a policy with a section for each kind among them."""
    inspection = inspect_paths(paths, load_settings(options).needing(keep=Keep.EFFECTS), observer)
    if not inspection.is_sound:
        return NewPolicy(inspection)
    results = [result for result in inspection.results if result.kind and result.facts]
    learned, left_out = without_secrets(learn_sections(inspection._replace(results=results)))
    all_signed = bool(results) and all(KINDS[result.kind or ""].signed for result in results)
    today = times.date_of(inspection.context.now_ms)
    text = write_policy(learned, len(results), all_signed, min(today, date.max - _WAIVED_FOR) + _WAIVED_FOR)
    return NewPolicy(inspection, text, left_out, learned.unmet)


def learn_sections(inspection: Inspection) -> Learned:
    """Return what each kind learns from its own results, all of which must have facts."""
    parts = []
    for name, detector in KINDS.items():
        own = [result for result in inspection.results if KINDS[result.kind or ""].section_name == name]
        if any(map(section_met_by, own)) and isinstance(detector.kind, HasSection):
            parts.append(detector.kind.learn(own, inspection._replace(results=own).recorded()))
    return Learned(
        [table for part in parts for table in part.tables],
        [waiver for part in parts for waiver in part.waivers],
        [words for part in parts for words in part.unmet],
    )
