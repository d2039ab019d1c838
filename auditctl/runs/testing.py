"""Says whether a run's tests passed, and whether they still speak for the project."""

from collections.abc import Sequence
from typing import NamedTuple

from auditctl.effects.model import TestRun
from auditctl.effects.output import Summary
from auditctl.runs.model import Call, TestResult
from auditctl.validators import times


def result_of_call(test: TestRun, summary: Summary | None, is_known: bool, has_error: bool) -> TestResult:
    """Return the result of the tests in one call. Most agents pipe them to `tail`, which hides their exit code."""
    if summary is Summary.FAILURE:
        return "failed"
    if not is_known:
        return "unknown"
    if has_error and test.is_only_cause:
        return "failed"
    has_succeeded = summary is Summary.SUCCESS or (summary is Summary.PART_SUCCESS and not test.is_filtered)
    return "passed" if has_succeeded or (test.fails_call and not has_error) else "unknown"


class Tested(NamedTuple):
    """How the last tests of one run went, and when it last tested and changed the project."""

    result: TestResult | None = None
    has_changed: bool = False
    tested_at: str | None = None
    changed_at: str | None = None


def tested_by(calls: Sequence[Call]) -> Tested:
    """Return what some calls, in their order, show of the tests."""
    state = Tested()
    for call in calls:
        if not call.took_effect:
            continue
        if call.action.changes_project:
            state = Tested(state.result and "stale", True, state.tested_at, call.time)
        if call.action.test:
            result = "stale" if call.action.test.is_stale else call.test_result
            state = state._replace(result=result, tested_at=call.time)
    return state


def together(states: Sequence[Tested]) -> Tested:
    """Return the state of a run with its sub-agents. A change whose time is unknown may have come last."""
    has_changed = any(state.has_changed for state in states)
    last = max((state for state in states if state.result), key=lambda state: _moment(state.tested_at), default=None)
    if last is None:
        return Tested(None, has_changed)
    changes = (state.changed_at for state in states if state.has_changed and state is not last)
    is_stale = any(time is None or _moment(time) > _moment(last.tested_at) for time in changes)
    return Tested("stale" if is_stale else last.result, has_changed, last.tested_at)


def _moment(time: str | None) -> int:
    return times.parse_time(time) if time else 0
