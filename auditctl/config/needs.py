"""What a question needs from an inspection. The user's own settings are in `Options`."""

from enum import Enum, auto
from typing import NamedTuple


class Keep(Enum):
    """How much of each run is kept once its file has been judged."""

    NOTHING = auto()
    COUNTS = auto()  # enough of each call to count it once
    RISKS = auto()  # that, with its risks and its time
    EFFECTS = auto()  # all of each call but the words of its commands
    WORDS = auto()


class Needs(NamedTuple):
    """What a question needs beyond the verdicts. The default is what `inspect` needs."""

    keep: Keep = Keep.NOTHING
    # Files of a kind that records no runs are passed over.
    only_runs: bool = False
    # The questions about runs look for secrets only if they must.
    looks_for_secrets: bool = True
    # A high risk is a finding even if no limit was given.
    flags_high_risks: bool = False
    # These facts are long, so they are gathered only on request.
    timeline: bool = False
    calls: bool = False
    page_facts: tuple[str, ...] = ()  # the facts that were gathered only for an HTML page
    # Files that were last written before this time are not opened, so nothing can be said to be missing.
    written_since_ms: float | None = None
