"""The sets of flags that commands share, by the fields that they set, and the flags for output."""

from collections.abc import Sequence
from typing import Annotated, Literal, NamedTuple, get_args

from auditctl.cli.command import Argument, Uses
from auditctl.config.flags import OUTPUT, Flag
from auditctl.config.options import Text, Texts
from auditctl.model.errors import UsageError

Format = Literal["table", "json", "jsonl", "sarif", "junit", "github", "markdown", "html"]
_FORMATS = "table (the default), json, jsonl, sarif, junit, github, markdown or html"


class Output(NamedTuple):
    """How a report is to be written, and where. Without a path, it goes to standard output."""

    format: Annotated[Format, Flag("--format", "FORMAT", f"Print the report as {_FORMATS}.", OUTPUT)] = "table"
    path: Annotated[
        Text,
        Flag(
            "--output", "FILE", "Write to this file instead of standard output. An input is never overwritten.", OUTPUT
        ),
    ] = None
    reports: Annotated[
        Texts, Flag("--report", "FORMAT=FILE", "Also write the report of this run in this format to this file.", OUTPUT)
    ] = ()
    # A command that lists runs or calls has this flag in place of the first.
    list_format: Annotated[
        Format | Literal["csv"] | None,
        Flag("--format", "FORMAT", f"Print the list as csv, or the report as {_FORMATS}.", OUTPUT),
    ] = None

    def for_a_list(self) -> "Output":
        """Return the output of a command that has `list_format`."""
        return self._replace(list_format=self.list_format or "table")

    def destinations(self) -> list[tuple[str, str | None]]:
        """Return each format to write and its path, or raise UsageError."""
        formats = (*get_args(Format), "csv") if self.list_format else get_args(Format)
        found: list[tuple[str, str | None]] = [(self.list_format or self.format, self.path)]
        for report in dict.fromkeys(self.reports):
            name, _, path = report.partition("=")
            if name not in formats or not path:
                raise UsageError(f"--report takes FORMAT=FILE, where FORMAT is one of {', '.join(formats)}")
            found.append((name, path))
        return found

    @property
    def has_page(self) -> bool:
        """Whether an HTML page is among what is written."""
        return any(format == "html" for format, _ in self.destinations())


JOURNAL_KEYS = ("public_keys", "run_id")
ENGINE_KEYS = ("hmac_key_files", "fingerprints", "tenant", "project")
TRUST_FILE = ("trust", "signers")
KEYS = (*JOURNAL_KEYS, *ENGINE_KEYS, *TRUST_FILE)
GATE = ("policy", "baseline", "allow", "strict", "now")
REPORT = (*KEYS, *GATE, "show_text")
SEARCH = ("files_from", "kinds", "transcripts", "exclude", "jobs")
JOURNALS = ("signatures", "storage", "checkpoint")
ON_RUNS = ("local", "max_risk")
SEAL = ("seal", "seal_keys")

ReportOutput = Annotated[Output, Uses(("format", "path", "reports"))]
ListOutput = Annotated[Output, Uses(("list_format", "path", "reports"))]
Plain = Annotated[Literal["table", "json"], Flag("--format", "FORMAT", "Print a table (the default) or json.", OUTPUT)]
Paths = Annotated[Sequence[str], Argument("PATH...", "Files, directories or archives. Use - for standard input.")]
