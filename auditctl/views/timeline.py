"""Puts the calls of a run on a time line, with the writes, the denials and the unknown outcomes marked."""

from collections.abc import Sequence

from auditctl.model.views import Tone
from auditctl.runs.rows import CallMembers
from auditctl.runs.wording import call_result
from auditctl.validators import times
from auditctl.validators.times import second
from auditctl.views.calls import call_label
from auditctl.views.listing import Moment, Moments

# What a call came to, the most urgent first.
MARKS: dict[str, Tone] = {
    "unknown outcome": "doubt",
    "denied": "bad",
    "write": "plain",
    "may write": "faint",
    "read": "good",
}
_STANDING_OUT = ("unknown outcome", "denied", "write")


def effect_of(call: CallMembers) -> str:
    """Say in a word or two what a call could change, whether or not its outcome is known."""
    if call["decision"] == "denied":
        return "denied"
    return {"write": "write", "read": "read"}.get(call["access"] or "", "may write")


def mark_of(call: CallMembers) -> str:
    """Return the key of MARKS under which a call is drawn."""
    return "unknown outcome" if call["outcome"] == "unknown" else effect_of(call)


def calls_in_time(title: str, calls: Sequence[CallMembers]) -> Moments:
    """Return the time line of some calls. Unless each has a time, they are spaced evenly in their order."""
    recorded = [call["time"] for call in calls if call["time"]]
    if len(recorded) == len(calls):
        places = list(map(times.parse_time, recorded))
        first, last = (second(recorded[places.index(place)]) for place in (min(places), max(places)))
        axis = first, f"{last.removeprefix(first[:11])} UTC"
    else:
        places = list(range(len(calls)))
        axis = "first", "last (in order, because times are not recorded)"
    start, length = min(places), max(places) - min(places) or 1
    return Moments(title, axis, [_moment(call, (at - start) / length) for call, at in zip(calls, places, strict=True)])


def _moment(call: CallMembers, position: float) -> Moment:
    label, mark, notes = call_label(call), mark_of(call), []
    if mark == "denied":
        notes.append(call_result(call).removeprefix("denied").strip())
    elif mark == "unknown outcome":
        notes.append("a write" if call["access"] == "write" else "")
    else:
        notes.append(call_result(call).removeprefix("recorded"))
    if call["approver"]:
        notes.append(f"approved by {call['approver']}")
    time, note = second(call["time"])[11:], ", ".join(filter(None, notes))
    if mark not in _STANDING_OUT:
        return Moment(label, position, time, note, tone="faint")
    return Moment(label, position, time, note, mark, MARKS[mark])
