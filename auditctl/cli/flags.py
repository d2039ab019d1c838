"""The flags that commands share."""

from enum import StrEnum
from typing import Annotated, Any, NamedTuple

import typer

from auditctl.config.context import Context
from auditctl.inspection import settings
from auditctl.kinds.registry import KINDS, all_rules


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"
    JSONL = "jsonl"
    SARIF = "sarif"
    JUNIT = "junit"
    GITHUB = "github"
    MARKDOWN = "markdown"
    HTML = "html"


class PlainFormat(StrEnum):
    TABLE = "table"
    JSON = "json"


class Signatures(StrEnum):
    ALL = "all"
    LAST = "last"


def option(name: str, metavar: str | None, text: str, **more: Any) -> Any:
    return typer.Option(name, metavar=metavar, help=text, show_default=False, **more)


def argument(metavar: str, text: str) -> Any:
    return typer.Argument(metavar=metavar, help=text, show_default=False)


def complete_code(incomplete: str) -> list[str]:
    return [rule.code for rule in all_rules() if rule.code.startswith(incomplete)]


def complete_kind(incomplete: str) -> list[str]:
    return [name for name in KINDS if name.startswith(incomplete)]


Text = str | None
Texts = list[str] | None
TrustFile = Annotated[
    Text,
    option(
        "--trust",
        "FILE",
        "The trust file. Default: $AUDITCTL_TRUST, else auditctl/trust.toml in your configuration directory.",
    ),
]
Plain = Annotated[PlainFormat, option("--format", "FORMAT", "table (the default) or json.")]
CheckpointFile = Annotated[
    Text,
    option("--checkpoint", "FILE", "Hold journals to this checkpoint: they may have grown, but not changed or gone."),
]


PublicKeys = Annotated[
    Texts,
    option(
        "--public-key",
        "HEX_OR_FILE",
        "An Ed25519 public key for journals: hex, or a file of hex, base64, PEM or a saved log.",
    ),
]
HmacKeyFiles = Annotated[
    Texts, option("--hmac-key-file", "FILE", "A file whose exact bytes are an HMAC secret for capsules.")
]
Fingerprints = Annotated[Texts, option("--fingerprint", "sha256:HEX", "The fingerprint of a capsule's Lamport key.")]


class ReportFlags(NamedTuple):
    """Taken by every command that prints a report."""

    public_key: PublicKeys = None
    hmac_key_file: HmacKeyFiles = None
    fingerprint: Fingerprints = None
    trust: TrustFile = None
    run_id: Annotated[Text, option("--run-id", "UUID", "The run that a journal must be of.")] = None
    tenant: Annotated[Text, option("--tenant", "ID", "The tenant that a capsule must be of.")] = None
    project: Annotated[Text, option("--project", "ID", "The project that a capsule must be of.")] = None
    format: Annotated[
        Format,
        option("--format", "FORMAT", "table (the default), json, jsonl, sarif, junit, github, markdown or html."),
    ] = Format.TABLE
    output: Annotated[Text, option("--output", "FILE", "Write to this file, atomically. It may not be an input.")] = (
        None
    )
    policy: Annotated[Text, option("--policy", "FILE", "What a gate demands beyond sound evidence, as TOML.")] = None
    allow: Annotated[
        Texts,
        option(
            "--allow", "CODE", "Waive an attention or warning finding, or trust/unsigned.", autocompletion=complete_code
        ),
    ] = None
    strict: Annotated[bool, option("--strict", None, "Let warnings give the verdict attention.")] = False
    show_text: Annotated[
        bool, option("--show-text", None, "Add recorded error texts and review claims, with secrets masked.")
    ] = False
    now: Annotated[
        Text,
        option("--now", "TIME", "Stand in for the clock: milliseconds since 1970, or ISO 8601 with Z or an offset."),
    ] = None

    def context(self, checkpoint: str | None = None) -> Context:
        keys = settings.flagged_keys(self.public_key or (), self.hmac_key_file or (), self.fingerprint or ())
        context = settings.make_context(
            settings.make_trust(keys, self.trust, self.run_id, self.tenant, self.project),
            policy=self.policy,
            checkpoint=checkpoint,
            allow=self.allow or (),
            strict=self.strict,
            now=self.now,
            show_text=self.show_text,
        )
        named = (*(self.public_key or ()), *(self.hmac_key_file or ()), self.policy, checkpoint)
        return context._replace(
            jobs=settings.usable_cores(), settings_files=(*context.trust.files, *filter(None, named))
        )


class JournalFlags(NamedTuple):
    signatures: Annotated[
        Signatures,
        option(
            "--signatures",
            "WHICH",
            "all (the default), or last: verify only a journal's last signature, which covers the rest by the chain.",
        ),
    ] = Signatures.ALL
    storage: Annotated[bool, option("--storage", None, "Check a live project's owners, modes and links too.")] = False
    checkpoint: CheckpointFile = None

    def context(self, flags: ReportFlags) -> Context:
        last = self.signatures is Signatures.LAST
        return flags.context(self.checkpoint)._replace(last_signature_only=last, storage=self.storage)


class SearchFlags(NamedTuple):
    files_from: Annotated[
        Text, option("--files-from", "FILE", "Read paths from this file, one a line; - is standard input.")
    ] = None
    kind: Annotated[
        Texts,
        option("--kind", "KIND", "What must be there; any other file is unreadable.", autocompletion=complete_kind),
    ] = None
    exclude: Annotated[Texts, option("--exclude", "GLOB", "Leave out paths that match as reported; * crosses /.")] = (
        None
    )
    jobs: Annotated[int | None, option("--jobs", "N", "How many workers. Default: the usable cores.", min=1)] = None


Details = Annotated[
    bool, option("--details", None, "List each journal's effects and permissions, and show every file in full.")
]
Paths = Annotated[Texts, argument("PATH...", "Files, directories or archives; - is standard input.")]
