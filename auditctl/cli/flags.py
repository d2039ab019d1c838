"""The flags that commands share. Each one sets a field of `Options` or of `Output`."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Annotated, Any, NamedTuple

import typer

from auditctl.config.options import Options
from auditctl.kinds.registry import KINDS, all_rules
from auditctl.model.errors import UsageError


class Format(StrEnum):
    """The formats of a report."""

    TABLE = "table"
    JSON = "json"
    JSONL = "jsonl"
    SARIF = "sarif"
    JUNIT = "junit"
    GITHUB = "github"
    MARKDOWN = "markdown"
    HTML = "html"


class PlainFormat(StrEnum):
    """The formats of a command that prints something other than a report."""

    TABLE = "table"
    JSON = "json"


class _Signatures(StrEnum):
    ALL = "all"
    LAST = "last"


class _Backend(StrEnum):
    SHARED = "shared"
    LOCAL = "local"


class Output(NamedTuple):
    """How a report is to be written, and where. Without a path, it goes to standard output."""

    format: Format = Format.TABLE
    path: str | None = None
    reports: Sequence[str] = ()  # further formats of the same run, each as FORMAT=FILE

    def destinations(self) -> list[tuple[Format, str | None]]:
        """Return each format to write and its path, or raise UsageError."""
        found = [(self.format, self.path)]
        for report in dict.fromkeys(self.reports):
            name, _, path = report.partition("=")
            if name not in list(Format) or not path:
                raise UsageError(f"--report takes FORMAT=FILE, where FORMAT is one of {', '.join(Format)}")
            found.append((Format(name), path))
        return found


def option(name: str, metavar: str | None, text: str, **more: Any) -> Any:
    """Declare a flag for Typer. Its help text states the default, so Typer does not."""
    return typer.Option(name, metavar=metavar, help=text, show_default=False, **more)


def argument(metavar: str, text: str, **more: Any) -> Any:
    """Declare a positional argument for Typer."""
    return typer.Argument(metavar=metavar, help=text, show_default=False, **more)


def complete_code(incomplete: str) -> list[str]:
    """Return the finding codes that start with some text, for shell completion."""
    return [rule.code for rule in all_rules() if rule.code.startswith(incomplete)]


def _complete_kind(incomplete: str) -> list[str]:
    return [name for name in KINDS if name.startswith(incomplete)]


Text = str | None
Texts = list[str] | None
Flags = dict[str, tuple[Any, Any]]  # for each field that is set, the flag's type and its declaration

TRUST_FILE: Flags = {
    "trust": (
        Text,
        option(
            "--trust",
            "FILE",
            "The trust file. The default is $AUDITCTL_TRUST, "
            "or else auditctl/trust.toml in your configuration directory.",
        ),
    ),
}
KEYS: Flags = {
    "public_keys": (
        Texts,
        option(
            "--public-key",
            "HEX_OR_FILE",
            "Trust this Ed25519 public key. Give 64 hex digits, or a file with the key as hex, base64 or PEM, "
            "or a saved log.",
        ),
    ),
    "hmac_key_files": (
        Texts,
        option("--hmac-key-file", "FILE", "Trust the HMAC secret that is the exact bytes of this file."),
    ),
    "fingerprints": (Texts, option("--fingerprint", "sha256:HEX", "Trust the Lamport key that has this fingerprint.")),
    **TRUST_FILE,
}
REPORT: Flags = {
    **KEYS,
    "signers": (Texts, option("--signer", "NAME", "Count only this key of the trust file.")),
    "run_id": (Text, option("--run-id", "UUID", "Require a journal to be the record of this run.")),
    "tenant": (
        Text,
        option("--tenant", "ID", "Require a capsule, proof or continuity receipt to belong to this tenant."),
    ),
    "project": (
        Text,
        option("--project", "ID", "Require a capsule, proof or continuity receipt to belong to this project."),
    ),
    "policy": (
        Text,
        option(
            "--policy", "FILE", "Hold the evidence to the demands in this TOML file. The default is $AUDITCTL_POLICY."
        ),
    ),
    "baseline": (
        Text,
        option(
            "--baseline", "REPORT", "Waive the findings that this earlier JSON report has for the very same evidence."
        ),
    ),
    "allow": (
        Texts,
        option(
            "--allow",
            "CODE",
            "Waive findings with this code. It must be of level attention or warning, or be trust/unsigned.",
            autocompletion=complete_code,
        ),
    ),
    "strict": (bool, option("--strict", None, "Treat warnings as needing attention, so that they fail a gate.")),
    "show_text": (
        bool,
        option("--show-text", None, "Also print recorded error texts and review claims, with secrets masked."),
    ),
    "now": (
        Text,
        option(
            "--now",
            "TIME",
            "Use this time instead of the clock. Give milliseconds since 1970, or ISO 8601 with Z or an offset.",
        ),
    ),
}
OUTPUT: Flags = {
    "format": (
        Format,
        option(
            "--format",
            "FORMAT",
            "Print the report as table (the default), json, jsonl, sarif, junit, github, markdown or html.",
        ),
    ),
    "path": (
        Text,
        option("--output", "FILE", "Write to this file instead of standard output. An input is never overwritten."),
    ),
    "reports": (
        Texts,
        option("--report", "FORMAT=FILE", "Also write the report of this run in this format to this file."),
    ),
}
SEARCH: Flags = {
    "files_from": (
        Texts,
        option("--files-from", "FILE", "Read paths from this file, one on each line. Use - for standard input."),
    ),
    "kinds": (
        Texts,
        option(
            "--kind",
            "KIND",
            "Require every file to be of this kind. Any other file is reported as unreadable.",
            autocompletion=_complete_kind,
        ),
    ),
    "exclude": (
        Texts,
        option("--exclude", "GLOB", "Leave out the paths that match this glob, in which * also matches /."),
    ),
    "jobs": (
        int | None,
        option("--jobs", "N", "Use this many workers. The default is one for each usable core.", min=1),
    ),
}
SEAL_KEYS: Flags = {
    "seal_keys": (
        Texts,
        option("--seal-key", "FILE", "Trust seals by this Ed25519 or P-256 public key, in PEM or OpenSSH form."),
    ),
}
SEAL: Flags = {
    "seal": (Text, option("--seal", "FILE", "Hold the one PATH to this seal. Its files must be as they were sealed.")),
    **SEAL_KEYS,
}
CHECKPOINT: Flags = {
    "checkpoint": (
        Text,
        option(
            "--checkpoint",
            "FILE",
            "Hold journals to this checkpoint. They may have grown since, but not changed or disappeared.",
        ),
    ),
}
JOURNALS: Flags = {
    "signatures": (
        _Signatures,
        option(
            "--signatures",
            "WHICH",
            "Verify all of a journal's signatures (the default), or only the last, "
            "which covers the earlier records through the hash chain.",
        ),
    ),
    "storage": (
        bool,
        option("--storage", None, "Also check the owners, modes and links of a live project's journals."),
    ),
    **CHECKPOINT,
}
DETAILS: Flags = {
    "details": (
        bool,
        option("--details", None, "Show every file in full, with each journal's effects and permissions."),
    ),
}
BACKEND: Flags = {
    "backend": (
        _Backend | None,
        option("--backend", "MODE", "Treat each PATH as a portfolio backend, shared or local, whatever it holds."),
    ),
}
SHARD: Flags = {
    "shard": (
        Text,
        option(
            "--shard",
            "I/N",
            "Inspect only share I of N, counted from 1. Join the JSON reports of all shares with merge.",
        ),
    ),
}

# A command's parameter of one of these types stands for all the flags that the type lists.
ReportOptions = Annotated[Options, REPORT]
ReportOutput = Annotated[Output, OUTPUT]

Plain = Annotated[PlainFormat, option("--format", "FORMAT", "Print a table (the default) or json.")]
Paths = Annotated[Texts, argument("PATH...", "Files, directories or archives. Use - for standard input.")]
