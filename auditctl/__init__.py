"""Inspect the audit evidence that AI-agent runtimes leave on disk.

The public API is `inspect()` and the types of the report that it returns. Everything else may change.
"""

from typing import TYPE_CHECKING, Any

from auditctl.model.report import Authenticity, Finding, Level, Location, Report, Result, Shard, Verdict

if TYPE_CHECKING:
    from auditctl.api import inspect

__version__ = "0.2.0"
__all__ = ["Authenticity", "Finding", "Level", "Location", "Report", "Result", "Shard", "Verdict", "inspect"]


def __getattr__(name: str) -> Any:
    # Imported late, so that `auditctl --help` does not load the inspector.
    if name == "inspect":
        from auditctl.api import inspect

        return inspect
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
