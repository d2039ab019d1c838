"""Shortens the ids of runs for people, but never so far that two look alike."""

import re
from collections import Counter
from collections.abc import Iterable

_LENGTHS = (8, 13, 18, 23)  # at which the groups of a UUID end
# These start with the time, so runs that began in the same minute share their first eight characters.
_STARTS_WITH_TIME = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-7|ses_")


class ShortIds:
    """The starts that tell some ids apart. A sub-agent's id may be in two parts, of which its parent's is the first."""

    def __init__(self, run_ids: Iterable[str | None] = ()) -> None:
        parts = {part for run_id in run_ids if run_id for part in run_id.split("/", 1)}
        self._starts = Counter(part[:length] for part in parts for length in _LENGTHS if length <= len(part))
        self._shown: dict[str | None, str] = {}  # a ledger asks once for each call of a run

    def _start(self, part: str) -> str:
        lengths = _LENGTHS[1:] if _STARTS_WITH_TIME.match(part) else _LENGTHS
        return next((part[:length] for length in lengths if self._starts[part[:length]] <= 1), part)

    def shown(self, run_id: str | None) -> str:
        """Return the start of each part of an id."""
        if run_id not in self._shown:
            self._shown[run_id] = "/".join(map(self._start, run_id.split("/", 1))) if run_id else "-"
        return self._shown[run_id]

    def prefix(self, run_id: str) -> str:
        """Return a start of an id by which --run picks it."""
        parent, slash, own = run_id.rpartition("/")
        return parent + slash + self._start(own)


def short_id(run_id: str | None) -> str:
    """Return the start of an id that is shown alone."""
    return ShortIds().shown(run_id)
