"""The public functions. Each keyword is the flag of that name, and a flag that can be repeated takes a list."""

import os
from collections.abc import Iterable, Mapping
from datetime import date, datetime
from typing import Any, Literal

from auditctl.config.flags import choices_of, require_choice
from auditctl.config.options import Options
from auditctl.inspection.plans import Observer
from auditctl.inspection.settings import load_settings
from auditctl.model.report import Report
from auditctl.publish import publish
from auditctl.queries.calls import CallKey, list_calls
from auditctl.queries.filters import CallFilters, RunFilters
from auditctl.queries.inspect import OPTIONS_FOR_RUNS, inspect_paths
from auditctl.queries.risks import list_risks
from auditctl.queries.runs import RunsQuestion, list_runs
from auditctl.runs.grouping import RunKey

StrPath = str | os.PathLike[str]
Paths = StrPath | Iterable[StrPath]


def inspect(
    paths: Paths,
    *,
    public_keys: Paths = (),
    hmac_key_files: Paths = (),
    fingerprints: str | Iterable[str] = (),
    trust: StrPath | None = None,
    signers: str | Iterable[str] = (),
    run_id: str | None = None,
    tenant: str | None = None,
    project: str | None = None,
    policy: StrPath | None = None,
    max_risk: Literal["none", "low", "medium", "high"] | None = None,
    checkpoint: StrPath | None = None,
    baseline: StrPath | None = None,
    seal: StrPath | None = None,
    seal_keys: Paths = (),
    allow: str | Iterable[str] = (),
    strict: bool = False,
    kinds: str | Iterable[str] = (),
    transcripts: bool = False,
    local: bool = False,
    exclude: str | Iterable[str] = (),
    now: datetime | int | None = None,
    show_text: bool = False,
    details: bool = False,
    signatures: Literal["all", "last"] = "all",
    storage: bool = False,
    backend: Literal["shared", "local"] | None = None,
    jobs: int = 1,
) -> Report:
    """Inspect files and directories as `auditctl inspect` does.

    Bad evidence gives findings, never an exception. What the command calls a usage error raises ValueError.

    With `jobs` above 1, workers are started by `multiprocessing`. On Linux they are forked, which is safe only while
    the process has no other threads. Elsewhere the calling script needs an `if __name__ == "__main__":` guard.
    """
    options = _gather(Options, locals())
    return publish(inspect_paths(_several(paths), load_settings(options), Observer()))


def runs(paths: Paths = (), *, by: RunKey | None = None, prices: StrPath | None = None, **keywords: Any) -> Report:
    """List runs as `auditctl runs` does. The report's `answers` have `runs`, `totals` and, with `by`, `groups`.

    The other keywords are the filters, and those of `inspect` that the command has flags for.
    """
    options, filters = _options_and_filters(RunFilters, keywords, by, RunKey)
    options = options._replace(prices=None if prices is None else os.fspath(prices))
    return publish(list_runs(_several(paths), options, Observer(), RunsQuestion(filters, by)))


def calls(paths: Paths = (), *, by: CallKey | None = None, show_arguments: bool = False, **keywords: Any) -> Report:
    """List calls as `auditctl calls` does. The report's `answers` have `calls`, `totals` and, with `by`, `groups`.

    The other keywords are the filters, and those of `inspect` that the command has flags for.
    """
    options, filters = _options_and_filters(CallFilters, keywords, by, CallKey)
    return publish(
        list_calls(_several(paths), options._replace(show_arguments=show_arguments), Observer(), filters, by)
    )


def risks(paths: Paths = (), *, show_arguments: bool = False, **keywords: Any) -> Report:
    """List risks as `auditctl risks` does. The report's `answers` have `risks` and `totals`.

    The other keywords are those of `calls`.
    """
    options, filters = _options_and_filters(CallFilters, keywords, None, None)
    return publish(list_risks(_several(paths), options._replace(show_arguments=show_arguments), Observer(), filters))


def show(paths: Paths = (), **keywords: Any) -> Report:
    """Answer as `runs` does, and add a `story` to each run that has no parent among them."""
    options, filters = _options_and_filters(RunFilters, keywords, None, None)
    return publish(list_runs(_several(paths), options, Observer(), RunsQuestion(filters, with_stories=True)))


def _options_and_filters(filters: Any, keywords: Mapping[str, Any], by: str | None, keys: Any) -> tuple[Options, Any]:
    if unknown := keywords.keys() - {*filters._fields, *OPTIONS_FOR_RUNS}:
        raise TypeError(f"there is no keyword argument '{min(unknown)}' here")
    if by is not None:
        require_choice("by", by, choices_of(keys))
    return _gather(Options, {"jobs": 1, **keywords}), _gather(filters, keywords)


def _gather(declared: Any, keywords: Mapping[str, Any]) -> Any:
    """Return a tuple of options from the keywords that are its fields, with each value as a flag would give it."""
    fields = {}
    for name, default in declared._field_defaults.items():
        value = keywords.get(name)
        if value is None:
            continue
        if default == ():
            value = _several(value)
        elif isinstance(value, date):
            value = value.isoformat()
        elif isinstance(value, os.PathLike):
            value = os.fspath(value)
        elif name == "now":
            value = str(value)
        fields[name] = value
    return declared(**fields)


def _several(value: Paths | int | Iterable[int]) -> tuple[str, ...]:
    values = [value] if isinstance(value, str | int | os.PathLike) else value
    return tuple(str(one) if isinstance(one, int) else os.fspath(one) for one in values)
