"""Puts the calls of a run on a time line, and marks those that stand out."""

from collections.abc import Sequence
from functools import partial

from auditctl.model.views import Tone
from auditctl.runs.rows import CallMembers, RiskRow
from auditctl.runs.wording import call_result
from auditctl.validators import times
from auditctl.validators.times import second
from auditctl.views.calls import call_label, sort_of
from auditctl.views.listing import Moment, Moments

MARKS: dict[str, Tone] = {
    "high risk": "bad",
    "medium risk": "doubt",
    "unknown outcome": "doubt",
    "unreadable": "doubt",
    "denied": "bad",
    "failed": "faint",
    "write": "plain",
    "may write": "faint",
    "read": "good",
}


def marks_of(call: CallMembers) -> list[str]:
    """Return the keys of MARKS that make a call stand out, the most urgent first."""
    is_unreadable = any(effect["does"] == "run" and effect["target"] is None for effect in call["effects"])
    marks = {
        f"{call['risk']} risk": call["risk"] in ("high", "medium"),
        "unknown outcome": call["outcome"] == "unknown",
        "unreadable": is_unreadable,
        sort_of(call): sort_of(call) in ("denied", "failed", "write"),
    }
    return [mark for mark, applies in marks.items() if applies]


def call_key(call: CallMembers | RiskRow) -> str:
    """Return what names a call in a link."""
    return call["id"] or str(call["line"] or "")


def calls_in_time(title: str, calls: Sequence[CallMembers]) -> Moments:
    """Return the time line of some calls. It is worked out when it is drawn, so that only one is held at a time."""
    return Moments(title, partial(_draw, calls))


def _draw(calls: Sequence[CallMembers]) -> tuple[tuple[str, str], list[Moment]]:
    """Unless each call has a time, they are spaced evenly in their order."""
    recorded = [call["time"] for call in calls if call["time"]]
    if len(recorded) == len(calls):
        places = list(map(times.parse_time, recorded))
        first, last = (second(recorded[places.index(place)]) for place in (min(places), max(places)))
        axis = first, f"{last.removeprefix(first[:11])} UTC"
    else:
        places = list(range(len(calls)))
        axis = "first", "last (in order, because times are not recorded)"
    start, length = min(places), max(places) - min(places) or 1
    return axis, [_moment(call, (at - start) / length) for call, at in zip(calls, places, strict=True)]


def _moment(call: CallMembers, position: float) -> Moment:
    marks, result = marks_of(call), call_result(call)
    notes = ["" if call["outcome"] == "unknown" else result.removeprefix("denied").removeprefix("recorded").strip()]
    if call["approver"]:
        notes.append(f"approved by {call['approver']}")
    time, note = second(call["time"])[11:], ", ".join(filter(None, notes))
    return Moment(call_key(call), call["line"], call_label(call), position, time, note, marks)
