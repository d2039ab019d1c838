"""The public function, `auditctl.inspect`."""

from __future__ import annotations

import os
from collections.abc import Iterable
from datetime import datetime
from typing import Literal

from auditctl.config.options import Options
from auditctl.inspection.run import carry_out, plan
from auditctl.inspection.settings import load_settings
from auditctl.model.errors import UsageError
from auditctl.model.report import Report

StrPath = str | os.PathLike[str]


def inspect(
    paths: StrPath | Iterable[StrPath],
    *,
    public_keys: StrPath | Iterable[StrPath] = (),
    hmac_key_files: StrPath | Iterable[StrPath] = (),
    fingerprints: str | Iterable[str] = (),
    trust: StrPath | None = None,
    signers: str | Iterable[str] = (),
    run_id: str | None = None,
    tenant: str | None = None,
    project: str | None = None,
    policy: StrPath | None = None,
    checkpoint: StrPath | None = None,
    baseline: StrPath | None = None,
    seal: StrPath | None = None,
    seal_keys: StrPath | Iterable[StrPath] = (),
    allow: str | Iterable[str] = (),
    strict: bool = False,
    kinds: str | Iterable[str] = (),
    exclude: str | Iterable[str] = (),
    now: datetime | int | None = None,
    show_text: bool = False,
    details: bool = False,
    signatures: Literal["all", "last"] = "all",
    storage: bool = False,
    backend: Literal["shared", "local"] | None = None,
    jobs: int = 1,
) -> Report:
    """Inspect files and directories as `auditctl inspect` does. Each argument is the flag of that name.

    Bad evidence gives findings, never an exception. What the command calls a usage error raises ValueError.

    With `jobs` above 1, workers are started by `multiprocessing`. On Linux they are forked, which is safe only while
    the process has no other threads. Elsewhere the calling script needs an `if __name__ == "__main__":` guard.
    """
    if signatures not in ("all", "last") or backend not in (None, "shared", "local") or jobs < 1:
        raise UsageError("signatures is 'all' or 'last', backend is 'shared' or 'local', and jobs is 1 or more")
    options = Options(
        public_keys=_several(public_keys),
        hmac_key_files=_several(hmac_key_files),
        fingerprints=_several(fingerprints),
        trust=_path(trust),
        signers=_several(signers),
        baseline=_path(baseline),
        seal=_path(seal),
        seal_keys=_several(seal_keys),
        run_id=run_id,
        tenant=tenant,
        project=project,
        policy=_path(policy),
        checkpoint=_path(checkpoint),
        allow=_several(allow),
        strict=strict,
        now=_time(now),
        show_text=show_text,
        kinds=_several(kinds),
        exclude=_several(exclude),
        details=details,
        signatures=signatures,
        storage=storage,
        backend=backend,
        jobs=jobs,
    )
    context = load_settings(options)
    named = _several(paths)
    if seal is None:
        return carry_out(plan(named, context), context)
    from auditctl.seals.run import carry_out_witnessed, witnessing

    context, opened = witnessing(named, context)
    return carry_out_witnessed(named[0], plan(named, context), context, opened).report


def _several(value: StrPath | Iterable[StrPath]) -> list[str]:
    return [os.fspath(value)] if isinstance(value, str | os.PathLike) else [os.fspath(item) for item in value]


def _path(value: StrPath | None) -> str | None:
    return None if value is None else os.fspath(value)


def _time(value: datetime | int | None) -> str | None:
    if isinstance(value, datetime):
        return value.isoformat()
    return None if value is None else str(value)
