"""Inspect the audit evidence that AI-agent runtimes leave on disk.

The public API is `inspect()`, `risks()`, `show()`, `runs()`, `calls()` and the types of the report that they return.
Everything else may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from auditctl.model.report import Authenticity, Finding, Level, Location, Report, Result, Shard, Verdict
from auditctl.version import __version__ as __version__

if TYPE_CHECKING:
    from auditctl.api import calls, inspect, risks, runs, show

__all__ = [
    "Authenticity",
    "Finding",
    "Level",
    "Location",
    "Report",
    "Result",
    "Shard",
    "Verdict",
    "calls",
    "inspect",
    "risks",
    "runs",
    "show",
]


def __getattr__(name: str) -> Any:
    # Imported late, so that `auditctl --help` does not load the inspector.
    if name in ("calls", "inspect", "risks", "runs", "show"):
        return getattr(import_module("auditctl.api"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


# Python binds a subpackage's name here when it is first imported. That happens now, so the name is free for `runs()`.
import_module("auditctl.runs")
del globals()["runs"]
