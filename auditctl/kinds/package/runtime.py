"""Triage of all that is not a turn: cells, kernels, model calls, delegated agents and the installation."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from auditctl.kinds.package import rules, turns
from auditctl.kinds.package.session import Session
from auditctl.kinds.package.turns import tallied, whole, word
from auditctl.model.rules import Rule
from auditctl.text.quoting import token
from auditctl.text.wording import count, tally
from auditctl.validators.pointers import Json, dig, dig_objects, dig_text

if TYPE_CHECKING:
    from auditctl.kinds.package.schema import PackageCounts


_EXCEPTION = re.compile(
    r"\s*+(?:[A-Za-z_]\w*+\.)*([A-Za-z_]\w*(?:Error|Exception|Interrupt|Exit|Warning|Timeout|Failure))\b", re.ASCII
)
_SLOW_START_MS = 60_000


def exception_type(error: str) -> str:
    """Return the name of the exception at the end of a traceback, without any of its message."""
    lines = [line for line in error.splitlines() if line.strip()][-6:]
    matches = (_EXCEPTION.match(line.lstrip()[:1000]) for line in reversed(lines))
    return next((token(match[1]) for match in matches if match), None) or "error"


class Runtime:
    """Reads what a package records about the installation at work. Each method reports one area."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self.environment = session.other("runtime/environment.json")
        self._frames = session.other("runtime/frames.json")
        self._ledgers = [dig_objects(ledger, "groups") for ledger in dig_objects(self._frames, "child_ledgers")]
        self._child_turns = [turns.gather(groups) for groups in self._ledgers]
        self._generations = {
            "environment.json": session.records("generations"),
            "runtime/frames.json": dig_objects(self._frames, "child_generations"),
        }

    def _summarise(
        self, rule: Rule, member: str, what: str, names: Iterable[str | None], subject: str | None = None
    ) -> None:
        """One finding for all the records of a kind: a session may have thousands."""
        if counts := tallied(names, "unknown"):
            self._session.out.add(rule, f"{what}: {tally(counts)}", member=member, subject=subject)

    def report_cells(self) -> dict[str, int]:
        """Report the cells that did not finish, and return how many raised each type of exception."""
        cells = [(at, dig_text(cell, "error"), cell.get("interrupted")) for at, cell in self._session.placed("cells")]
        errors = tallied((exception_type(error) for _, error, _ in cells if error), "error")
        if troubled := [at for at, error, interrupted in cells if error or interrupted]:
            causes = tally(errors | {"interrupted": sum(bool(interrupted) for _, _, interrupted in cells)})
            message = f"{len(troubled):,} of {count(len(cells), 'cell')} did not finish: {causes}"
            self._session.add(rules.CELL_ERRORS, message, troubled[0])
        return errors

    def report_kernels(self) -> dict[str, int]:
        """Report the kernels that died or were not restored, and return how many ended in each state."""
        for member, generations in self._generations.items():
            ended = (one for one in generations if word(one, "state") in ("crashed", "failed", "abandoned", "partial"))
            self._summarise(
                rules.KERNEL_ENDED, member, "kernels", (_with(one, "state", "ended_reason") for one in ended)
            )
            states = (word(one, "environment", "sandbox", "state") for one in generations)
            lacking = (state for state in states if state in ("unavailable", "disabled"))
            self._summarise(rules.POSTURE, member, "kernels without a sandbox", lacking, "kernel without a sandbox")
        failed = _having(self._session.records("recovery_journal"), "status", "failed", "partial")
        self._summarise(
            rules.RECOVERY_FAILED, "snapshots.json", "recoveries", (_with(one, "status", "phase") for one in failed)
        )
        return tallied((word(one, "state") for group in self._generations.values() for one in group), "unknown")

    def report_host_calls(self) -> dict[str, int]:
        """Report the host's methods that failed, and return how often each did."""
        member = "runtime/host_calls.json"
        failures: dict[str, int] = {}
        for index, total in enumerate(dig_objects(self._session.other(member), "totals")):
            failed = whole(total, "failed") or 0
            calls = whole(total, "calls")
            method = word(total, "method") or "unnamed"
            if failed > 0:
                failures[method] = failures.get(method, 0) + failed
                message = f"{method} failed {count(failed, 'time')}" + (f" in {count(calls, 'call')}" if calls else "")
                self._session.out.add(rules.HOST_CALL_FAILURES, message, ("totals", index), member=member)
        return failures

    def report_work(self) -> None:
        """Report steps that were left running, remote jobs that failed, and refused permissions."""
        member = "runtime/activity.json"
        steps = [
            step for frame in dig_objects(self._session.other(member), "frames") for step in dig_objects(frame, "steps")
        ]
        running = (word(step, "kind") for step in _having(steps, "status", "running"))
        self._summarise(rules.STEPS_RUNNING, member, "steps left running", running)
        member = "runtime/compute_jobs.json"
        jobs = _having(
            dig_objects(self._session.other(member), "jobs"), "status", "failed", "timed_out", "cancelled", "unknown"
        )
        self._summarise(rules.COMPUTE_JOBS, member, "jobs", (word(job, "status") for job in jobs))
        member = "runtime/permissions.json"
        requests = dig_objects(self._session.other(member), "requests")
        refused = (
            _with(one, "tool", "state") for one in requests if word(one, "state") not in (None, "approved", "allowed")
        )
        self._summarise(rules.PERMISSION_REFUSED, member, "requests not granted", refused)

    def report_children(self) -> None:
        """Report the delegated agents that failed or were stopped."""
        member = "runtime/frames.json"
        stopped = _having(dig_objects(self._frames, "delegation", "children"), "status", "failed", "stopped")
        self._summarise(
            rules.CHILDREN_FAILED, member, "children", (_with(one, "status", "stop_reason") for one in stopped)
        )
        outcomes = (turn.facts["outcome"] for child in self._child_turns for turn in child)
        failed = (outcome for outcome in outcomes if outcome not in turns.SUCCESSFUL)
        self._summarise(rules.CHILDREN_FAILED, member, "children's turns that did not succeed", failed)

    def report_model_calls(self, own: list[turns.Turn]) -> None:
        """Report replies that were cut short, and model calls that were slow or retried."""
        delegated = [
            call for pair in zip(self._ledgers, self._child_turns, strict=True) for call in turns.model_calls(*pair)
        ]
        ledgers = {
            "ledger.json": turns.model_calls(self._session.records("groups"), own),
            "runtime/frames.json": delegated,
        }
        for member, calls in ledgers.items():
            cut = (word(call, "finish_reason") for call in _having(calls, "finish_reason", "length", "max_tokens"))
            self._summarise(rules.OUTPUT_TRUNCATED, member, "replies cut short, by finish_reason", cut)
            slow = ["retried" for call in calls if (whole(call, "attempts") or 0) > 1]
            slow += ["slow to begin" for call in calls if (whole(call, "first_delta_ms") or 0) >= _SLOW_START_MS]
            self._summarise(rules.MODEL_SLOW, member, "model calls", slow)

    def report_installation(self) -> None:
        """Report unusual settings, and the evidence that the exporter left out."""
        out, llm = self._session.out, self.environment.get("llm")
        local = dig(llm, "capabilities", "local_endpoint") is True and dig(llm, "capabilities", "tool_calling") is False
        is_off = word(self.environment, "posture", "kernel_sandbox") == "off"
        for applies, subject, message in (
            (is_off, "sandbox off", "the kernel's sandbox is switched off"),
            (dig(llm, "stream") is False, "no streaming", "the model's replies are not streamed"),
            (local, "local model without tools", "the model is a local one without tool calls"),
        ):
            if applies:
                out.add(rules.POSTURE, message, member="runtime/environment.json", subject=subject)
        sections = self._session.other("runtime/collection.json").get("sections")
        for name, section in sections.items() if type(sections) is dict else ():
            status = word(section, "status") or "ok"
            if status != "ok" or dig(section, "truncated") is True:
                message = f"the section {token(name) or 'unnamed'} is {'cut short' if status == 'ok' else status}"
                out.add(rules.EVIDENCE_OMITTED, message, member="runtime/collection.json")
        excluded = self._session.documents["artifacts.json"].get("excluded")
        if type(excluded) in (list, dict) and excluded:
            message = f"the export left out {count(len(excluded), 'artifact')}"
            out.add(rules.EVIDENCE_OMITTED, message, ("excluded",), member="artifacts.json")

    def report_diagnosis(self, counts: PackageCounts) -> None:
        """Report if the exporter's own count of turns differs from the ledger, which shows a later edit."""
        member = "runtime/diagnosis.json"
        diagnosis = self._session.other(member)
        for key, actual in (("turns", counts["turns"]), ("failed_turns", counts["failed_turns"])):
            recorded = whole(diagnosis, "counts", key)
            if recorded is not None and recorded != actual:
                message = f"the export counted {recorded:,} for {key}, but the ledger has {actual:,}"
                self._session.out.add(rules.STALE_DIAGNOSIS, message, ("counts", key), member=member)


def _having(records: list[Json], key: str, *values: str) -> list[Json]:
    return [record for record in records if word(record, key) in values]


def _with(record: Json, key: str, detail: str) -> str:
    more = word(record, detail)
    return (word(record, key) or "unnamed") + (f" ({more})" if more else "")
