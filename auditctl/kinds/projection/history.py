"""A projection's kept records, and which of its runs can still be judged."""

from collections.abc import Iterable, Iterator
from typing import Any

from auditctl.kinds.projection.shape import LOCAL, MOST_RECORDS, QUARANTINED
from auditctl.model.findings import Findings
from auditctl.model.rules import Rule
from auditctl.text.quoting import quote
from auditctl.validators.pointers import Json, Path

FREE_TEXT = ("claim", "public_summary")


class History:
    """The records of a projection, and which of its runs have faults.

    A fault sets its run aside when its stage ends, and later stages go on with the other runs. So independent faults
    are all found, and no fault is reported again through its consequences.
    """

    def __init__(self, out: Findings) -> None:
        self.out = out
        self.trust_state = LOCAL
        self.selection: Json | None = None
        self.lists: dict[str, list[Json]] = {name: [] for name in MOST_RECORDS}
        self.hopeless = False  # a fault belongs to no one run, so no later stage can tell what follows from it
        self._faulty: set[str] = set()
        self._set_aside: frozenset[str] = frozenset()

    @property
    def sound(self) -> bool:
        """Whether no fault has been found so far."""
        return not self.hopeless and not self._faulty

    def fault(self, rule: Rule, message: str, at: Path) -> None:
        """Report a fault, and mark the run that it belongs to."""
        self.out.add(rule, message, at)
        self.spoil(at)

    def spoil(self, at: Path) -> None:
        """Mark the run that owns the record at this path as faulty."""
        records, index = self.lists.get(str(at[0]), ()), at[1] if len(at) > 1 else None
        self.spoil_run(records[index].get("run_id") if type(index) is int else None)

    def spoil_run(self, run_id: Any) -> None:
        """Mark a run as faulty. Without a usable run id, the whole history is."""
        if type(run_id) is str and run_id:
            self._faulty.add(run_id)
        else:
            self.hopeless = True

    def end_stage(self) -> bool:
        """Set the faulty runs aside, and return whether another stage can follow."""
        self._set_aside = frozenset(self._faulty)
        return not self.hopeless

    def judged(self, name: str) -> Iterator[tuple[int, Json]]:
        """The records of a list whose runs have passed the stages so far."""
        records, set_aside = enumerate(self.lists[name]), self._set_aside
        return (pair for pair in records if pair[1]["run_id"] not in set_aside) if set_aside else records

    def is_quarantined(self, run: Json) -> bool:
        """Whether a run was imported from another session."""
        return bool(run.get("trust_state", self.trust_state) == QUARANTINED)

    def must_equal(self, rule: Rule, at: Path, record: Json, other: Json, names: Iterable[str], where: str) -> None:
        """Report each of the named members that differs between a record and `other`, which `where` describes."""
        for name in names:
            if record.get(name) != other.get(name):
                self.must_be(rule, (*at, name), record.get(name), other.get(name), where)

    def must_be(self, rule: Rule, at: Path, found: Any, expected: Any, where: str) -> None:
        """Report a value that is not the expected one. An absent list of ids counts as an empty one."""
        name = str(at[-1])
        if found == expected or (name.endswith("_ids") and not found and not expected):
            return
        if name in FREE_TEXT:
            self.fault(rule, f"{name} differs from that of {where}", at)
        else:
            self.fault(rule, f"{name} is {_shown(found)}, but {where} has {_shown(expected)}", at)


def _shown(value: Any) -> str:
    if type(value) is list:
        return "[" + ", ".join(map(_shown, value[:4])) + (", ...]" if value[4:] else "]")
    return "none" if value is None else quote(value, 40)
