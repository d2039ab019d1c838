"""The options of an inspection. The command line and the Python API both describe their work with them."""

from collections.abc import Sequence
from typing import Annotated, Literal, NamedTuple

from auditctl.config.flags import KEYS, OUTPUT, POLICY, SELECTION, Flag

Text = str | None
Texts = Sequence[str]


class Options(NamedTuple):
    """What the caller asked for, before any file has been read."""

    public_keys: Annotated[
        Texts,
        Flag(
            "--public-key",
            "HEX_OR_FILE",
            "Trust this Ed25519 public key. Give 64 hex digits, or a file with the key as hex, base64 or PEM, "
            "or a saved log.",
            KEYS,
        ),
    ] = ()
    hmac_key_files: Annotated[
        Texts, Flag("--hmac-key-file", "FILE", "Trust the HMAC secret that is the exact bytes of this file.", KEYS)
    ] = ()
    fingerprints: Annotated[
        Texts, Flag("--fingerprint", "sha256:HEX", "Trust the Lamport key that has this fingerprint.", KEYS)
    ] = ()
    seal_keys: Annotated[
        Texts,
        Flag("--seal-key", "FILE", "Trust seals by this Ed25519 or P-256 public key, in PEM or OpenSSH form.", KEYS),
    ] = ()
    trust: Annotated[
        Text,
        Flag(
            "--trust",
            "FILE",
            "The trust file. The default is $AUDITCTL_TRUST, "
            "or else auditctl/trust.toml in your configuration directory.",
            KEYS,
        ),
    ] = None
    signers: Annotated[Texts, Flag("--signer", "NAME", "Count only this key of the trust file.", KEYS)] = ()
    run_id: Annotated[Text, Flag("--run-id", "UUID", "Require a journal to be the record of this run.", KEYS)] = None
    tenant: Annotated[
        Text, Flag("--tenant", "ID", "Require a capsule, proof or continuity receipt to belong to this tenant.", KEYS)
    ] = None
    project: Annotated[
        Text, Flag("--project", "ID", "Require a capsule, proof or continuity receipt to belong to this project.", KEYS)
    ] = None
    signatures: Annotated[
        Literal["all", "last"] | None,
        Flag(
            "--signatures",
            "WHICH",
            "Verify all of a journal's signatures, or only the last, which covers the earlier records through the "
            "hash chain. The default is all, except that the commands about runs verify the last.",
            KEYS,
        ),
    ] = None

    policy: Annotated[
        Text,
        Flag(
            "--policy",
            "FILE",
            "Hold the evidence to the demands in this TOML file. The default is $AUDITCTL_POLICY.",
            POLICY,
        ),
    ] = None
    max_risk: Annotated[
        Literal["none", "low", "medium", "high"] | None,
        Flag(
            "--max-risk",
            "LEVEL",
            "Make each risk above this level a finding: none, low, medium or high. "
            "If no limit is given here or in the policy, risks and status take medium.",
            POLICY,
        ),
    ] = None
    checkpoint: Annotated[
        Text,
        Flag(
            "--checkpoint",
            "FILE",
            "Hold journals to this checkpoint. They may have grown since, but not changed or disappeared.",
            POLICY,
        ),
    ] = None
    seal: Annotated[
        Text, Flag("--seal", "FILE", "Hold the one PATH to this seal. Its files must be as they were sealed.", POLICY)
    ] = None
    baseline: Annotated[
        Text,
        Flag(
            "--baseline",
            "REPORT",
            "Waive the findings that this earlier JSON report has for the very same evidence.",
            POLICY,
        ),
    ] = None
    allow: Annotated[
        Texts,
        Flag(
            "--allow",
            "CODE",
            "Waive findings with this code. It must be of level attention or warning, or be trust/unsigned.",
            POLICY,
        ),
    ] = ()
    strict: Annotated[
        bool, Flag("--strict", None, "Treat warnings as needing attention, so that they fail a gate.", POLICY)
    ] = False
    storage: Annotated[
        bool, Flag("--storage", None, "Also check the owners, modes and links of a live project's journals.", POLICY)
    ] = False
    now: Annotated[
        Text,
        Flag(
            "--now",
            "TIME",
            "Use this time instead of the clock. Give milliseconds since 1970, or ISO 8601 with Z or an offset.",
            POLICY,
        ),
    ] = None

    files_from: Annotated[
        Texts,
        Flag(
            "--files-from", "FILE", "Read paths from this file, one on each line. Use - for standard input.", SELECTION
        ),
    ] = ()
    kinds: Annotated[
        Texts,
        Flag(
            "--kind",
            "KIND",
            "Require every file to be of this kind. Any other file is reported as unreadable.",
            SELECTION,
        ),
    ] = ()
    transcripts: Annotated[
        bool,
        Flag(
            "--transcripts", None, "Read the transcripts that a search finds, even though a key is loaded.", SELECTION
        ),
    ] = False
    local: Annotated[
        bool,
        Flag("--local", None, "Also search the folders in which coding agents keep your own transcripts.", SELECTION),
    ] = False
    exclude: Annotated[
        Texts,
        Flag("--exclude", "GLOB", "Leave out the paths that match this glob, in which * also matches /.", SELECTION),
    ] = ()
    backend: Annotated[
        Literal["shared", "local"] | None,
        Flag(
            "--backend",
            "MODE",
            "Treat each PATH as a portfolio backend, shared or local, whatever it holds.",
            SELECTION,
        ),
    ] = None
    shard: Annotated[
        Text,
        Flag(
            "--shard",
            "I/N",
            "Inspect only share I of N, counted from 1. Join the JSON reports of all shares with merge.",
            SELECTION,
        ),
    ] = None
    jobs: Annotated[
        int | None, Flag("--jobs", "N", "Use this many workers. The default is one for each usable core.", SELECTION)
    ] = None

    details: Annotated[
        bool, Flag("--details", None, "Show every file in full, with each journal's effects and permissions.", OUTPUT)
    ] = False
    show_text: Annotated[
        bool,
        Flag("--show-text", None, "Also print recorded error texts and review claims, with secrets masked.", OUTPUT),
    ] = False
    show_arguments: Annotated[
        bool, Flag("--show-arguments", None, "Also print each call's arguments, with secrets masked.", OUTPUT)
    ] = False
    prices: Annotated[
        Text, Flag("--prices", "FILE", "Add what each run cost, by this price list in LiteLLM's JSON form.", OUTPUT)
    ] = None

    @property
    def settings_paths(self) -> list[str]:
        """The paths of the files that the options name to configure the inspection."""
        named = (self.trust, self.policy, self.checkpoint, self.baseline, self.seal, self.prices)
        return [*self.public_keys, *self.hmac_key_files, *self.seal_keys, *self.files_from, *filter(None, named)]
