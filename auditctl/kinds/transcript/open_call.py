"""A call while its transcript is read, and what came of it."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from typing import Any

from auditctl.effects.model import Action
from auditctl.effects.output import Summary, pull_request_in, summary_of
from auditctl.effects.places import Site
from auditctl.runs.model import Call, Request, access_of
from auditctl.runs.testing import result_of_call

Describe = Callable[[Site], Action]  # works out what a call does, once it is known where it was made


class Ending(Enum):
    """What came of a call."""

    OK = "ok"
    ERROR = "error"
    REJECTED = "user"
    DENIED = "policy"
    UNKNOWN = "unknown"  # it was interrupted, or has no result

    @property
    def is_refusal(self) -> bool:
        """Whether a person or a rule kept the call from running."""
        return self is Ending.REJECTED or self is Ending.DENIED


@dataclass(slots=True, eq=False)
class OpenCall:
    """A call whose ending may still be to come. Its action is None until its run has had it described."""

    line: int | None
    time: str | None
    id: str | None
    tool: str
    arguments: Any
    turn: int
    site: Site
    action: Action | None = None
    ending: Ending = Ending.UNKNOWN
    may_have_run: bool = False  # even if it is recorded as refused
    approver: str | None = None
    keeps_folder: bool = True  # a `cd` in it holds for later calls, where the runtime has one shell for all
    has_exit_code: bool = True  # without one, a command that reported no error may still have failed
    wants_summary: bool = True
    summary: Summary | None = None
    pull_request: int | None = None

    def end(self, ending: Ending, output: str = "") -> None:
        """Note what came of the call, with the text of its result."""
        self.ending = ending
        if output:
            self.read_output(output)

    def read_output(self, output: str) -> None:
        """Keep what counts in the call's output. The output itself is never kept."""
        if self.wants_summary and (self.action is None or self.action.test) and self.summary is not Summary.FAILURE:
            self.summary = summary_of(output) or self.summary
        if self.action is None or self.action.opens_pull_request:
            self.pull_request = pull_request_in(output) or self.pull_request

    def as_call(self) -> Call:
        """Return the call as the model has it."""
        action, ending = self.action or Action(), self.ending
        requests = [Request(self.line, url, host) for url, host in action.addresses] if action.addresses else ()
        if ending is Ending.REJECTED or ending is Ending.DENIED:
            return Call(
                self.line,
                self.time,
                self.id,
                self.tool,
                denied_by="user" if ending is Ending.REJECTED else "policy",
                requests=requests,
                action=action,
                arguments=self.arguments,
                may_have_run=self.may_have_run,
                branch=self.site.branch,
                turn=self.turn,
                test_result="unknown" if action.test and self.may_have_run else None,
            )
        has_error, is_known = ending is Ending.ERROR, ending is not Ending.UNKNOWN
        test = action.test
        if test and not self.has_exit_code:
            test = test._replace(fails_call=False)
        return Call(
            self.line,
            self.time,
            self.id,
            self.tool,
            access="read" if has_error and action.is_file_tool else access_of(action.effects),
            outcome="recorded" if is_known else "unknown",
            approver=self.approver,
            error=has_error,
            ran_as=self.tool,
            requests=requests,
            action=action,
            arguments=self.arguments,
            branch=self.site.branch,
            turn=self.turn,
            test_result=test and result_of_call(test, self.summary, is_known, has_error),
            pull_request=self.pull_request if action.opens_pull_request else None,
        )
