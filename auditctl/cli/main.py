"""The entry point, which owns the exit codes: Typer's own 1 and 2 would read as verdicts."""

import gc
import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from auditctl.cli import INTERNAL, INTERRUPTED, USAGE


def main() -> NoReturn:
    """Run the command line, and end the process with its exit code."""
    # Parsing makes millions of objects and no cycles; the default thresholds would spend a third of the time on them.
    gc.set_threshold(1_000_000, 50, 100)
    if sys.platform == "win32" and not os.environ.get("PYTHONIOENCODING"):
        # A console takes UTF-8 already. Redirected output would be in a code page, which lacks most characters.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    code = run(sys.argv[1:])
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(OSError, ValueError):
            stream.flush()
    os._exit(code)  # an orderly exit would flush a closed pipe again, and change the code to 120


def run(arguments: Sequence[str]) -> int:
    """Run one command and return its exit code. No exception gets out."""
    try:
        return _dispatch(list(arguments))
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception as error:
        from auditctl.cli.output import complain
        from auditctl.model.errors import Failure, UsageError, describe_bug

        if isinstance(error, UsageError | Failure):
            complain(str(error))
            return USAGE if isinstance(error, UsageError) else INTERNAL
        complain("out of memory" if isinstance(error, MemoryError) else f"internal error: {describe_bug(error)}")
        return INTERNAL


def _dispatch(arguments: list[str]) -> int:
    import typer

    from auditctl.cli.app import build_app
    from auditctl.cli.output import complain, tell

    name = "agent-auditctl" if os.path.basename(sys.argv[0]) == "agent-auditctl" else "auditctl"
    command = build_app(arguments[:2])
    try:
        code = command.main(arguments, prog_name=name, standalone_mode=False)
    except typer.Abort:
        return INTERRUPTED
    except typer.TyperException as error:
        context = getattr(error, "ctx", None)
        if context and type(error).__name__ == "NoArgsIsHelpError":
            tell(context.get_help() + "\n")
        else:
            message = getattr(error, "format_message", error.__str__)()
            complain(message, f"Try '{context.command_path if context else name} --help'.")
        return USAGE
    except SystemExit as stop:  # shell completion, or help written to a closed pipe
        return 0 if not stop.code or isinstance(stop.__context__, BrokenPipeError) else USAGE
    return code if isinstance(code, int) else 0
