"""Replays the token budget that a run shares with its descendants."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from auditctl.kinds.journal import rules
from auditctl.kinds.journal.read.events import U32_MAX
from auditctl.kinds.journal.read.records import Break
from auditctl.runs.model import Tokens, Usage
from auditctl.validators.pointers import Json

if TYPE_CHECKING:
    from auditctl.kinds.journal.schema import BudgetScope, Share
    from auditctl.kinds.journal.schema import Usage as ReportedUsage


_NIL = "00000000-0000-0000-0000-000000000000"
_SCOPES = 4096  # the runtime's limit on the scopes of one budget


def usage_of(prompt: int, completion: int, total: int) -> ReportedUsage:
    """Return three numbers of tokens in the form that the report gives them."""
    return {"prompt_tokens": prompt, "completion_tokens": completion, "total_tokens": total}


class Scope:
    """One run's part of a budget. What a scope spends is also charged to each scope above it."""

    __slots__ = ("completion", "exceeded", "limit", "parent", "prompt", "reserved", "uncertain", "used")

    def __init__(self, parent: int | None, limit: int) -> None:
        self.parent, self.limit = parent, limit
        self.prompt = self.completion = self.used = self.reserved = self.uncertain = 0
        self.exceeded = False

    def available(self) -> int:
        """Return how many tokens can still be reserved in this scope."""
        return 0 if self.exceeded else max(0, self.limit - self.used - self.reserved - self.uncertain)


class _Reservation(NamedTuple):
    scopes: list[Scope]
    amount: int
    output: int
    model: str
    run_id: str | None
    time: str


class Ledger:
    """The state of a budget, as its records are replayed. A record that does not add up raises Break."""

    def __init__(self) -> None:
        self.root_id: str | None = None
        self.models: dict[str, list[int]] = {}
        self._settled: list[Usage] = []
        self.irregular: list[tuple[int, str, str, int, int]] = []  # (line, outcome, model, reserved, reported)
        self._scopes: dict[int, Scope] = {}  # a parent comes before its children
        self._open: dict[str, _Reservation] = {}

    def open(self, root_id: str, limit: int) -> None:
        """Open the budget, which a journal does at most once."""
        if self.root_id:
            raise _fault("the budget is opened a second time")
        if root_id == _NIL:
            raise _fault("the budget's root_id is all zeros")
        self.root_id, self._scopes[0] = root_id, Scope(None, limit)

    def _require_root(self, root_id: str) -> None:
        if root_id != self.root_id:
            raise _fault(f"root_id: expected {self.root_id}, found {root_id}" if self.root_id else "no budget is open")

    def reserve(self, reservation: Json, time: str) -> None:
        """Reserve tokens for a model call, in its scope and in each scope above that."""
        self._require_root(reservation["root_id"])
        output = reservation["output_tokens"]
        amount = reservation["input_tokens"] + output
        if reservation["id"] == _NIL or not output or amount > U32_MAX:
            raise _fault("a reservation needs an id, some output tokens, and an amount below 2^32")
        scopes = self._ancestry(reservation["ancestors"])
        for scope in scopes:
            if amount > scope.available():
                raise _fault(f"it reserves {amount:,} tokens where {scope.available():,} are available")
            scope.reserved += amount
        audit = reservation.get("audit")
        run_id = audit and audit["run_id"]
        self._open[reservation["id"]] = _Reservation(scopes, amount, output, reservation["model"], run_id, time)

    def _ancestry(self, ancestors: list[Json]) -> list[Scope]:
        """A scope keeps its parent, so a chain that starts at scope 0 cannot hold one scope twice."""
        scopes: list[Scope] = []
        above: int | None = None
        if not ancestors or ancestors[-1]["scope"] != 0:
            raise _fault("the reservation's ancestors do not end at scope 0")
        for ancestor in reversed(ancestors):
            number, limit = ancestor["scope"], ancestor["limit"]
            if ancestor.get("parent") != above or number >= _SCOPES:
                raise _fault(f"scope {number} is not a scope below {_SCOPES:,} whose parent is the next ancestor")
            if scopes and limit > scopes[-1].limit:
                raise _fault(f"scope {number} has the limit {limit:,}, above its parent's {scopes[-1].limit:,}")
            scope = self._scopes.get(number) or self._scopes.setdefault(number, Scope(above, limit))
            if scope.parent != above or scope.limit != limit:
                raise _fault(f"scope {number} was seen before with another parent or limit")
            scopes.append(scope)
            above = number
        return scopes

    def settle(self, settlement: Json, line: int, time: str) -> None:
        """Charge a model call's usage, and release its reservation, which is known to be open."""
        self._require_root(settlement["root_id"])
        scopes, amount, output, model, run_id, _ = self._open.pop(settlement["reservation_id"])
        usage = settlement["usage"]
        prompt, completion, total = usage["prompt_tokens"], usage["completion_tokens"], usage["total_tokens"]
        over = total < prompt + completion or total > amount or completion > output
        outcome = "exceeded" if over else "confirmed"
        if not (prompt or completion or total):
            outcome = "unknown"
        if settlement["outcome"] != outcome:
            raise _fault(f"outcome: that usage makes it '{outcome}', found '{settlement['outcome']}'")
        charged = max(total, prompt + completion)
        for scope in scopes:
            scope.reserved -= amount
            scope.uncertain += 0 if charged else amount
            scope.prompt += prompt
            scope.completion += completion
            scope.used += charged
            scope.exceeded |= over
        tokens = Tokens(charged, 0 if charged else amount, prompt, completion)
        self._settled.append(Usage(tokens, model, time, line, run_id))
        sums = self.models.get(model, (0, 0, 0))
        self.models[model] = [sums[0] + prompt, sums[1] + completion, sums[2] + total]
        if outcome != "confirmed":
            self.irregular.append((line, outcome, model, amount, charged))

    def total(self) -> Tokens | None:
        """Return what the whole budget has spent, or None if no budget was opened."""
        root = self._scopes.get(0)
        if root is None:
            return None
        return Tokens(min(root.used, U32_MAX), root.uncertain + root.reserved, root.prompt, root.completion)

    def usage(self) -> list[Usage]:
        """Return the tokens of each model call. What is still reserved at the end is uncertain."""
        unsettled = (Usage(Tokens(0, one.amount), one.model, one.time, None, one.run_id) for one in self._open.values())
        return [*self._settled, *unsettled]

    def shares(self) -> list[Share]:
        """Return what each run spent on each model."""
        shares: dict[tuple[str | None, str | None], Share] = {}
        for usage in self.usage():
            tokens, model, run_id = usage.tokens, usage.model, usage.spender
            empty: Share = {"run_id": run_id, "model": model or "", "used": 0, "uncertain": 0}
            share = shares.setdefault((run_id, model), empty)
            share["used"] += tokens.used
            share["uncertain"] += tokens.uncertain
        return list(shares.values())

    def snapshots(self) -> list[BudgetScope]:
        """Return the state of each scope at the end of the journal, where what is still reserved is uncertain."""
        snapshots: dict[int, BudgetScope] = {}
        for number, scope in self._scopes.items():
            available, exceeded = scope.available(), scope.exceeded
            if scope.parent is not None:
                available = min(available, snapshots[scope.parent]["available_tokens"])
                exceeded = exceeded or snapshots[scope.parent]["exceeded"]
            snapshots[number] = {
                "root_id": self.root_id,
                "scope": number,
                "limit": scope.limit,
                # The runtime's counters stop at the largest 32-bit number.
                "usage": usage_of(*(min(tokens, U32_MAX) for tokens in (scope.prompt, scope.completion, scope.used))),
                "reserved_tokens": 0,
                "uncertain_tokens": scope.uncertain + scope.reserved,
                "available_tokens": available,
                "exceeded": exceeded,
            }
        return [snapshots[number] for number in sorted(snapshots)]


def _fault(message: str) -> Break:
    return Break(rules.LEDGER, message)
