"""Everything that a check may know beyond the evidence, and what it gives back."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

from auditctl.config.policy import Policy
from auditctl.config.trust.keys import Trust
from auditctl.model.report import Authenticity

if TYPE_CHECKING:
    from auditctl.kinds.journal.checkpoint import Checkpoint

Json = dict[str, Any]


class Context(NamedTuple):
    trust: Trust = Trust()
    policy: Policy = Policy()
    checkpoint: Checkpoint | None = None
    allow: frozenset[str] = frozenset()
    strict: bool = False
    now_ms: float = 0
    now_given: bool = False
    kinds: frozenset[str] = frozenset()
    exclude: tuple[str, ...] = ()
    backend: str | None = None
    jobs: int = 1
    settings_files: tuple[str, ...] = ()

    show_text: bool = False
    details: bool = False
    timeline: bool = False
    last_signature_only: bool = False
    storage: bool = False

    memo: dict[str, Any] | None = None  # what one run has worked out about a directory, to do it once
    searched: bool = False  # the file was met in a search or a family, so its neighbours should be there too
    unsigned_is_fine: bool = False  # the command is about an unsigned kind, so keys in the environment demand nothing


class Outcome(NamedTuple):
    """What a kind's check returns, beside its findings."""

    facts: Mapping[str, Any] = {}
    authenticity: Authenticity = Authenticity.UNSIGNED
    signer: str | None = None
