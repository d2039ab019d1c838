"""Collects what a reader finds about one run, and turns that into the model of a run."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from typing import Any, Literal, NamedTuple

from auditctl.effects.model import UNKNOWN, Action
from auditctl.effects.places import Site, project_at
from auditctl.effects.tools import Tool, action_of, unrecorded
from auditctl.kinds.transcript.open_call import Describe, Ending, OpenCall
from auditctl.kinds.transcript.values import text
from auditctl.model import rules as general
from auditctl.model.errors import Unreadable
from auditctl.runs.accounts import digest_of, serialised
from auditctl.runs.model import Aspect, Child, Run, Usage, add_up
from auditctl.runs.risks import with_run_risks
from auditctl.validators.pointers import Json, dig

_MOST_CALLS = 200_000
_MOST_TOKENS = 2**53
# Past this many calls, short ones are described only at the end, so that a file past the limit is refused quickly.
_DESCRIBED_AT_ONCE = 5000
_SHORT_ARGUMENTS = 1000  # bytes
_CALL_TYPES = ("_call", "Call", "tool_use")


@dataclass(slots=True)
class Notes:
    """What the readers of one file share: what is wanted of each call, and what they found wrong."""

    path: str = ""
    keeps_arguments: bool = False
    is_priced: bool = False
    wants_tests: bool = True  # without this, no output is searched for a test runner's summary
    gaps: list[tuple[int | None, str]] = field(default_factory=list)  # where a call may be missing, and why
    calls: int = 0


class _Waiting(NamedTuple):
    """A call that is still to be described."""

    call: OpenCall
    describe: Describe
    follows_shell: bool
    branch_notes: int  # how often the record had named the branch by then


@dataclass(slots=True)
class RunBuilder:
    """One run while it is read. The dictionaries without values are sets that keep their order."""

    runtime: str
    notes: Notes
    tools: Mapping[str, Tool]
    recorded: Collection[Aspect] = ()
    id: str | None = None
    parent: str | None = None
    agent: str | None = None
    project: str | None = None  # if it is not the working directory
    directory: str | None = None
    version: str | None = None
    part: str = ""
    aliases: list[str] = field(default_factory=list)
    branch: str | None = None
    branches: dict[str, None] = field(default_factory=dict)
    pull_requests: dict[int, None] = field(default_factory=dict)
    models: dict[str, None] = field(default_factory=dict)
    modes: dict[str, None] = field(default_factory=dict)
    usage: list[Usage] = field(default_factory=list)
    span_parents: dict[str, str] = field(default_factory=dict)
    calls: list[OpenCall] = field(default_factory=list)
    unlisted: list[int] = field(default_factory=list)  # the lines at which calls were made that are not named
    children: list[Child] = field(default_factory=list)
    turn: int = 0  # how many messages the user has sent
    last_line: int | None = None
    lacks_end: bool = False
    stopped_by: Literal["an error", "a limit", "an interrupt", "a hook", "a denial"] | None = None  # in the last turn
    has_global_ids: bool = False
    is_telemetry: bool = False
    first: tuple[datetime, str] | None = None
    last: tuple[datetime, str] | None = None

    _has_odd_count: bool = False
    _waiting: list[_Waiting] = field(default_factory=list)
    _branch_notes: int = 0
    _switch: _Waiting | None = None  # the last call that switched the branch
    _move: OpenCall | None = None  # the last call that left the runtime's one shell in another folder
    _shell_folder: str | None = None

    def note_time(self, time: Any) -> str | None:
        """Widen the run's span to hold a recorded time, and return that if it is one."""
        try:
            moment = datetime.fromisoformat(time)
        except (TypeError, ValueError):
            return None
        if moment.tzinfo is None or time[7] != "-":
            return None
        if self.last is None or moment > self.last[0]:
            self.last = moment, time
        if self.first is None or moment < self.first[0]:
            self.first = moment, time
        return str(time)

    def note_branch(self, branch: object) -> None:
        """Note the branch that the record gives from here on."""
        if type(branch) is str and branch:
            self.branch, self.branches[branch] = branch, None
            self._branch_notes += 1

    def note_model(self, model: object) -> str | None:
        """Note a model, and return its name if it is one."""
        if type(model) is not str or not model:
            return None
        self.models[model] = None
        return model

    def count(self, value: Any) -> int:
        """Return a recorded number of tokens. One that is no number makes the run's tokens unrecorded, and never 0."""
        if type(value) is int and 0 <= value < _MOST_TOKENS:
            return value
        if value is None:
            return 0
        try:
            number = math.ceil(float(value))
        except (TypeError, ValueError, OverflowError):
            number = -1
        if type(value) is bool or not 0 <= number < _MOST_TOKENS:
            self._has_odd_count = True
            return 0
        return number

    def counts(self, usage: Any, *names: str) -> list[int]:
        """Return the numbers of tokens under some names of an object. A dot leads into an inner object."""
        return [self.count(dig(usage, *name.split("."))) for name in names]

    def move_shell(self, folder: str | None) -> None:
        """Put the runtime's one shell in a folder, or back in the run's directory."""
        self._describe_waiting()
        self._move, self._shell_folder = None, folder and project_at(self.directory).resolve(folder)

    def add_call(
        self,
        line: int | None,
        time: str | None,
        call_id: object,
        tool: object,
        arguments: Any,
        *,
        folder: object = None,
        follows_shell: bool = False,
        describe: Describe | None = None,
    ) -> OpenCall:
        """Add a call, which is described by the runtime's table of tools unless `describe` is given.

        It is made in `folder`, or with `follows_shell` wherever earlier calls left the shell, or else in the run's
        directory. One without a name is noted as a fault, and is not listed.
        """
        notes, name, data = self.notes, text(tool) or "", serialised(arguments)
        notes.calls += 1
        if notes.calls > _MOST_CALLS:
            raise Unreadable(general.LIMIT, f"it has more than the limit of {_MOST_CALLS:,} calls", line=line)
        project = project_at(self.directory)
        site = Site(project, project.root, self.branch)
        kept = arguments if notes.keeps_arguments else digest_of(data, is_serialised=True)
        call = OpenCall(
            line, time, text(call_id), name, kept, self.turn, site if folder == self.directory else site.within(folder)
        )
        call.wants_summary = notes.wants_tests
        if not name:
            notes.gaps.append((line, "a call lacks the name of its tool, or is not an object"))
            return call
        self.calls.append(call)
        describe = describe or partial(action_of, name, self.tools.get(name), arguments)
        self._waiting.append(_Waiting(call, describe, follows_shell, self._branch_notes))
        if notes.calls <= _DESCRIBED_AT_ONCE or len(data) > _SHORT_ARGUMENTS:
            self._describe_waiting()
        return call

    def revise(self, call: OpenCall, arguments: Any, describe: Describe | None = None) -> None:
        """Give a call the arguments that a later record has for it."""
        if arguments is None or digest_of(arguments) == digest_of(call.arguments):
            return
        self._describe_waiting()
        call.arguments = arguments if self.notes.keeps_arguments else digest_of(arguments)
        call.action = (describe or partial(action_of, call.tool, self.tools.get(call.tool), arguments))(call.site)

    def add_if_a_call(self, line: int | None, time: str | None, record: Json) -> OpenCall | None:
        """Add a record of an unknown type as a call, if its type says that it is one. No new sort may slip past."""
        kind = record.get("type")
        if type(kind) is not str or not kind.endswith(_CALL_TYPES):
            return None
        call_id = record.get("call_id") or record.get("id")
        return self.add_call(line, time, call_id, kind, None, describe=lambda site: unrecorded(kind))

    def _describe_waiting(self) -> None:
        """Describe calls in their order, since one may leave the next in another folder or on another branch."""
        for waiting in self._waiting:
            call, switch = waiting.call, self._switch
            if switch and switch.branch_notes == waiting.branch_notes and not switch.call.ending.is_refusal:
                call.site = call.site._replace(branch=None)
            if waiting.follows_shell and (folder := self._folder_of_shell()):
                call.site = call.site._replace(folder=folder)
            call.action = action = waiting.describe(call.site)
            if action.switches_branch:
                self._switch = waiting
            if action.final_folder and waiting.follows_shell:
                self._move = call
        self._waiting.clear()

    def _folder_of_shell(self) -> str | None:
        move, self._move = self._move, None
        if move and move.keeps_folder and not move.ending.is_refusal:
            # Nothing shows whether a command that failed got past its `cd`.
            self._shell_folder = UNKNOWN if move.ending is Ending.ERROR else (move.action or Action()).final_folder
        return self._shell_folder

    def build(self, fallback_key: str, is_cut: bool, has_gaps: bool) -> Run:
        """Return the run. `fallback_key` tells it from others if it has no id."""
        self._describe_waiting()
        calls = with_run_risks([call.as_call() for call in self.calls])
        if is_cut or self.lacks_end:
            status = "incomplete"
        elif any(call.outcome == "unknown" and call.access != "read" for call in calls):
            status = "unknown_effects"
        else:
            status = "stopped" if self.stopped_by else "completed"
        usage = None if self._has_odd_count else self.usage or None
        opened = (call.pull_request for call in calls if call.pull_request)
        return Run(
            self.runtime,
            self.id,
            key=self.id or fallback_key,
            status=status,
            started=self.first[1] if self.first else None,
            ended=self.last[1] if self.last else None,
            has_ended=status != "incomplete",
            has_gaps=has_gaps or bool(self.unlisted),
            last_line=self.last_line,
            records=self.last_line or 0,
            recorded=self.recorded,
            part=self.part,
            aliases=self.aliases,
            agent=self.agent,
            project=self.project or self.directory,
            directory=self.directory,
            branches=list(self.branches),
            branch=self.branch,
            pull_requests=list(dict.fromkeys((*opened, *self.pull_requests))),
            modes=list(self.modes),
            is_child=self.parent is not None or bool(self.aliases),
            parent=self.parent,
            children=self.children,
            models=sorted(self.models),
            total=add_up(one.tokens for one in usage) if usage else None,
            usage=usage,
            span_parents=self.span_parents,
            calls=calls,
            is_telemetry=self.is_telemetry,
            has_global_ids=self.has_global_ids,
            unlisted=self.unlisted,
            denials=[(call.line, 1) for call in calls if call.denied_by],
        )
