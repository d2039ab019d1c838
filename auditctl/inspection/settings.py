"""Turns what a caller asks for into a Context, reading the key, trust, policy and checkpoint files."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Iterable

from auditctl.config.context import Context
from auditctl.config.policy import Policy, load_policy
from auditctl.config.trust import material, store
from auditctl.config.trust.keys import Key, Trust, combine
from auditctl.kinds import registry
from auditctl.model.errors import UsageError
from auditctl.validators import times
from auditctl.validators.shapes import UUID
from auditctl.wording import suggestion


def flagged_keys(public_keys: Iterable[str], hmac_key_files: Iterable[str], fingerprints: Iterable[str]) -> list[Key]:
    return [
        *(Key("ed25519", material.public_key(value)) for value in public_keys),
        *(Key("hmac", material.hmac_secret(path)) for path in hmac_key_files),
        *(Key("lamport", material.fingerprint(value)) for value in fingerprints),
    ]


def make_trust(
    flagged: list[Key], trust_file: str | None, run_id: str | None, tenant: str | None, project: str | None
) -> Trust:
    if run_id is not None and not UUID.holds(run_id.lower()):
        raise UsageError("--run-id takes a UUID, as in the journal's name: AGENT.RUN.jsonl")
    named = (store.named_path(trust_file), run_id, tenant, project)
    explicit = bool(flagged) or any(value is not None for value in named)
    path, stored = store.load(trust_file)
    files = (path, *(key.file for key in stored if key.file))
    return Trust(combine(flagged, stored), explicit, run_id and run_id.lower(), tenant, project, files)


def make_context(
    trust: Trust,
    *,
    policy: str | None = None,
    checkpoint: str | None = None,
    allow: Iterable[str] = (),
    strict: bool = False,
    now: str | None = None,
    show_text: bool = False,
) -> Context:
    allow = frozenset(allow)
    for code in sorted(allow):
        registry.check_waivable(code)
    demands = Policy() if policy is None else load_policy(policy, registry.policy_sections(), registry.check_waivable)
    seen = None
    if checkpoint is not None:
        from auditctl.kinds.journal.checkpoint import load_checkpoint

        seen = load_checkpoint(checkpoint)
    now_ms = time.time_ns() // times.MILLISECOND if now is None else parse_now(now)
    return Context(trust, demands, seen, allow, strict, now_ms, now is not None, show_text=show_text)


def parse_now(text: str) -> float:
    if re.fullmatch(r"[0-9]{1,16}", text):
        return int(text)
    try:
        whole, rest = divmod(times.parse_time(text, needs_zone=True), times.MILLISECOND)
    except (ValueError, OverflowError):
        raise UsageError(
            "--now takes milliseconds since 1970, or a date and time with Z or an offset, such as 2027-01-31T09:00:00Z"
        ) from None
    return whole + rest / times.MILLISECOND if rest else whole


def parse_kinds(names: Iterable[str]) -> frozenset[str]:
    kinds = frozenset(names)
    for name in sorted(kinds - registry.KINDS.keys()):
        hint = suggestion(name, registry.KINDS) or f" The kinds are {', '.join(registry.KINDS)}."
        raise UsageError(f"there is no kind '{name}'.{hint}")
    return kinds


def parse_shard(text: str) -> tuple[int, int]:
    match = re.fullmatch(r"([0-9]{1,6})/([0-9]{1,6})", text)
    if not match or not 1 <= int(match[1]) <= int(match[2]):
        raise UsageError("--shard takes I/N, where I runs from 1 to N, such as 2/8")
    return int(match[1]), int(match[2])


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
