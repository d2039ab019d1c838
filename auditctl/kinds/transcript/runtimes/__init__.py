"""The runtimes whose transcripts are read. Each has a module here whose `RUNTIME` describes it."""

from __future__ import annotations

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from auditctl.kinds.transcript.runtime import Runtime

# To add a runtime, list its name. Its module has that name, with an underscore for each hyphen.
NAMES = (
    "claude-code",
    "codex",
    "gemini",
    "copilot",
    "pi",
    "opencode",
    "otlp",
)


@cache
def all_runtimes() -> dict[str, Runtime]:
    """Return every runtime by its name."""
    return {name: import_module(f"{__name__}.{name.replace('-', '_')}").RUNTIME for name in NAMES}


def runtime_of(record: object) -> Runtime | None:
    """Return the runtime that claims a record, if one does."""
    if type(record) is not dict:
        return None
    return next((runtime for runtime in all_runtimes().values() if runtime.recognises(record)), None)
