"""Says how two runs differ. Ids, times and durations differ between any two, and are left out."""

from collections.abc import Mapping, Sequence
from itertools import zip_longest
from typing import Any

from auditctl.config.globs import plain_host
from auditctl.runs.model import Role, Run, add_up
from auditctl.validators.pointers import Json


def as_one(runs: Sequence[Run]) -> Run:
    """Return the runs of a file as if they were one, which ends as the last of them did."""
    totals = [run.total for run in runs if run.total]
    return runs[-1]._replace(
        calls=[call for run in runs for call in run.calls],
        models=sorted({model for run in runs for model in run.models}),
        total=add_up(totals) if totals else None,
    )


def traits(run: Run, other: Run, setup: Mapping[str, Any]) -> dict[str, Any]:
    """Return what is compared of a run. `setup` has what its kind records of how it was started."""
    return {
        "agent": run.agent,
        **setup,
        "models": sorted(run.models),
        "calls": _first_departure(_calls(run), _calls(other)),
        "hosts": sorted({plain_host(request.host) for request in run.requests if request.host}),
        "requests": _first_departure(_requests(run), _requests(other)),
        "status": run.status,
        "tokens": run.total and {"used": run.total.used, "uncertain": run.total.uncertain},
    }


def _calls(run: Run) -> list[Json]:
    return [
        {"tool": call.tool, "decision": "allowed" if call.is_allowed else "denied", "outcome": call.outcome}
        for call in run.calls
        if call.role in (Role.TOOL, Role.DELEGATION)
    ]


def _requests(run: Run) -> list[Json]:
    return [
        {
            "method": request.method and request.method.upper(),
            "host": request.host and plain_host(request.host),
            "http_status": request.http_status,
        }
        for request in run.requests
    ]


def _first_departure(own: Sequence[Json], others: Sequence[Json]) -> Json | None:
    """Return the first item that the other run does not have in its place. All that follows differs anyway."""
    for number, (item, other) in enumerate(zip_longest(own, others), 1):
        if item != other:
            return item and {"number": number, **item}
    return None
