"""Checks the options of an inspection, and loads the keys, the policy and the checkpoint that they name."""

import os
import re
import time
from collections.abc import Iterable

from auditctl.config.context import Context, SettingsFile
from auditctl.config.flags import check_choices
from auditctl.config.options import Options
from auditctl.config.policy import VARIABLE as POLICY_VARIABLE
from auditctl.config.policy import Policy, parse_policy
from auditctl.config.trust import material, store
from auditctl.config.trust.keys import Key, Trust, combine
from auditctl.evidence import limits
from auditctl.evidence.disk import Disk
from auditctl.evidence.pipes import require_one_reader
from auditctl.evidence.settings import read_setting
from auditctl.kinds import registry
from auditctl.kinds.base import HasSection
from auditctl.model.errors import UsageError
from auditctl.text.wording import suggestion
from auditctl.validators import times
from auditctl.validators.digests import sha256_hex


def load_settings(options: Options, *, for_reports: bool = False, policy_data: bytes | None = None) -> Context:
    """Return the context for an inspection with these options, or raise UsageError before any evidence is read.

    `policy_data` stands in for the content of the policy file, for a command that edits it.
    """
    check_choices(options)
    if options.jobs is not None and options.jobs < 1:
        raise UsageError("--jobs takes a number of 1 or more")
    options = options._replace(policy=policy_path(options))
    options = options._replace(files_from=list(dict.fromkeys(options.files_from)))
    require_one_reader(options._replace(trust=store.named_path(options.trust)).settings_paths)
    if options.seal_keys and options.seal is None and not for_reports:
        raise UsageError("--seal-key verifies a seal, so it needs --seal")
    if options.local and options.seal is not None:
        raise UsageError("--seal applies to one PATH, so it cannot be given with --local")
    trust = _load_trust(options)
    for code in sorted(options.allow):
        registry.check_waivable(code)
    _check_kinds(options.kinds)
    policy = Policy()
    if options.policy is not None:
        policy = checked_policy(_read_policy(options.policy) if policy_data is None else policy_data, options.policy)
    checkpoint = None
    if options.checkpoint is not None:
        data = read_setting(options.checkpoint, "the checkpoint", limits.FILE_BYTES)
        checkpoint = SettingsFile(options.checkpoint, sha256_hex(data), data)
    context = Context(
        options, trust, policy, checkpoint, _now_ms(options.now), options.jobs or _usable_cores(), disk=Disk()
    )
    if options.baseline is not None:
        from auditctl.config.baseline import load_baseline

        context = context._replace(baseline=load_baseline(options.baseline, registry.find_rule))
    for detector in registry.KINDS.values():
        detector.check_settings(context)
    return context


def policy_path(options: Options) -> str | None:
    """Return the path of the policy that the options or the environment name."""
    return os.environ.get(POLICY_VARIABLE) or None if options.policy is None else options.policy


def _read_policy(path: str) -> bytes:
    if path == os.environ.get(POLICY_VARIABLE) and path != "-" and not os.path.lexists(path):
        raise UsageError(
            f"${POLICY_VARIABLE} names {path}, and there is no such file. To start a policy that demands nothing, "
            "put the line `version = 1` in it. `auditctl policy init` learns one from your runs."
        )
    return read_setting(path, "the policy")


def checked_policy(data: bytes, path: str) -> Policy:
    """Return the policy in the content of a file, or raise UsageError for any mistake in it."""
    policy = parse_policy(data, path, registry.policy_sections, registry.check_waivable)
    for name, demands in policy.sections.items():
        if isinstance(kind := registry.KINDS[name].kind, HasSection):
            kind.check_section(demands, f"the policy {path}, [{name}]")
    return policy


def flagged_keys(options: Options) -> list[Key]:
    """Read the keys that the options give directly, as opposed to those of the trust file."""
    return [
        *(Key("ed25519", material.public_key(value, registry.key_file_objection)) for value in options.public_keys),
        *(Key("hmac", material.hmac_secret(path)) for path in options.hmac_key_files),
        *(Key("lamport", material.fingerprint(value)) for value in options.fingerprints),
        *(key for path in options.seal_keys for key in _seal_keys(path)),
    ]


def _seal_keys(path: str) -> list[Key]:
    from auditctl.config.trust import sealkeys

    return [Key("seal", der) for der in sealkeys.read_public_keys(path)]


def _load_trust(options: Options) -> Trust:
    flagged = flagged_keys(options)
    keys_named = (
        any(key.algorithm != "seal" for key in flagged)
        or bool(options.signers)
        or store.named_path(options.trust) is not None
    )
    explicit = keys_named or any(value is not None for value in (options.run_id, options.tenant, options.project))
    path, stored = store.load(options.trust)
    names = [key.name or "" for key in stored]
    for signer in options.signers:
        if signer not in names:
            raise UsageError(f"--signer: the trust file {path} has no key named '{signer}'.{suggestion(signer, names)}")
    return Trust(
        combine(flagged, stored, options.signers),
        explicit,
        options.run_id and options.run_id.lower(),
        options.tenant,
        options.project,
        files=(path, *(key.file for key in stored if key.file)),
        stored=tuple(stored),
        keys_named=keys_named,
    )


def _now_ms(text: str | None) -> float:
    if text is None:
        return time.time_ns() // times.MILLISECOND
    if re.fullmatch(r"[0-9]{1,16}", text):
        return int(text)
    try:
        whole, rest = divmod(times.parse_time(text, needs_zone=True), times.MILLISECOND)
    except (ValueError, OverflowError):
        raise UsageError(
            "--now takes milliseconds since 1970, or a date and time with Z or an offset, such as 2027-01-31T09:00:00Z"
        ) from None
    return whole + rest / times.MILLISECOND if rest else whole


def _check_kinds(names: Iterable[str]) -> None:
    for name in names:
        if name not in registry.KINDS:
            hint = suggestion(name, registry.KINDS) or f" The kinds are {', '.join(registry.KINDS)}."
            raise UsageError(f"there is no kind '{name}'.{hint}")


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
