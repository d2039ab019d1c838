"""For the commands that ask their own question of the files that they name."""

from __future__ import annotations

from collections.abc import Callable
from typing import Generic, NamedTuple, TypeVar

from auditctl.cli.flags import ReportFlags
from auditctl.cli.protection import protect
from auditctl.config.context import Context, Outcome
from auditctl.evidence.source import Source
from auditctl.inspection.across import complete
from auditctl.inspection.run import inspect_one
from auditctl.model.errors import UsageError
from auditctl.model.findings import Findings
from auditctl.model.report import Report, Result

Value = TypeVar("Value")


class Read(NamedTuple, Generic[Value]):
    """Without a value, the result says why."""

    result: Result
    value: Value | None


class Asker:
    """Keys in the environment demand nothing here, as the command itself names the kind of each file."""

    def __init__(self, flags: ReportFlags, *paths: str | None) -> None:
        if paths.count("-") > 1:
            raise UsageError("standard input can be read only once")
        self.context = flags.context()._replace(unsigned_is_fine=True)
        protect(flags.output, (*paths, *self.context.settings_files))

    def read(
        self,
        path: str,
        kind: str,
        load: Callable[[Source, Findings], Value | None],
        answer: Callable[[Value, Findings], Outcome] | None = None,
    ) -> Read[Value]:
        values: list[Value] = []

        def check(source: Source, context: Context, out: Findings) -> Outcome:
            value = load(source, out)
            if value is None:
                return Outcome()
            outcome = answer(value, out) if answer else Outcome()
            values.extend([] if out.errors else [value])
            return outcome

        result = inspect_one(path, kind, self.context, check)
        return Read(result, next(iter(values), None))

    def report(self, *results: Result) -> Report:
        return complete(results, self.context)
