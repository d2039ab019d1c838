"""The options of a run. The command line and the Python API both describe their work with them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple


class Options(NamedTuple):
    """What the caller asked for, before any file has been read. Most fields are the flag of the same name."""

    # Whom to trust, and whose evidence to expect.
    public_keys: Sequence[str] = ()
    hmac_key_files: Sequence[str] = ()
    fingerprints: Sequence[str] = ()
    seal_keys: Sequence[str] = ()
    trust: str | None = None
    signers: Sequence[str] = ()
    run_id: str | None = None
    tenant: str | None = None
    project: str | None = None

    # What to demand beyond sound evidence, and what to waive.
    policy: str | None = None
    checkpoint: str | None = None
    baseline: str | None = None
    seal: str | None = None
    allow: Sequence[str] = ()
    strict: bool = False
    now: str | None = None
    storage: bool = False

    # What to inspect, and how.
    files_from: Sequence[str] = ()
    kinds: Sequence[str] = ()
    exclude: Sequence[str] = ()
    backend: str | None = None
    signatures: str = "all"
    shard: str | None = None
    jobs: int | None = None

    # Which facts to report.
    show_text: bool = False
    details: bool = False
    timeline: bool = False
    calls: bool = False
    show_arguments: bool = False

    @property
    def settings_paths(self) -> list[str]:
        """The paths of the files that the options name to configure the run."""
        named = (self.trust, self.policy, self.checkpoint, self.baseline, self.seal)
        return [*self.public_keys, *self.hmac_key_files, *self.seal_keys, *self.files_from, *filter(None, named)]
