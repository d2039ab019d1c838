"""The facts of portfolio state and of a backend, as types."""

from typing import Annotated, TypedDict


class UnitName(TypedDict):
    """One unit of work: a task on a repository."""

    unit: str
    repository: str
    task: str


class StoppedUnit(UnitName):
    """A unit that is blocked, has failed or was canceled."""

    state: str


class UnitLease(UnitName):
    """A unit that a worker holds."""

    holder: str | None
    attempt: str | None
    expires_at: float | None
    expired: bool


class StoreFacts(TypedDict):
    """How far the work in a store has come."""

    plan_id: str | None
    synthetic: bool
    units: int
    states: Annotated[dict[str, int], "How many units are in each state."]
    events: int
    stale_results: Annotated[int, "How many results were withdrawn."]
    repositories: int
    repositories_verified: Annotated[int, "How many repositories have only verified units."]
    leases: list[UnitLease]
    stopped: list[StoppedUnit]


class Spending(TypedDict):
    """What a whole portfolio has used, under the producer's own names."""

    wallMs: float
    spendUsd: float
    requests: float
    storageBytes: float


class LedgerFacts(TypedDict):
    """The totals of a budget ledger."""

    usage: Spending
    reservations: int
    settled: int
    overruns: int
    cancellations: int


class RetentionFacts(TypedDict):
    """The totals of a retention log."""

    entries: int
    deleted: int
    unresolved: Annotated[int, "Deletions that were begun or failed, and never recorded as done."]


class PortfolioFacts(TypedDict):
    """The facts of an export, a store or a retention log."""

    form: Annotated[str | None, "One of export, store and retention-log."]
    now: Annotated[float, "The time at which it was judged. For an export that is its own time, unless --now is given."]
    digest: Annotated[str | None, "The digest that an export records."]
    exported_at: Annotated[float | None, "When the export was made."]
    store: Annotated[StoreFacts | None, "How far the work has come."]
    ledger: Annotated[LedgerFacts | None, "What has been spent."]
    retention: Annotated[RetentionFacts | None, "What has been deleted."]


class NamedLease(TypedDict):
    """A lease on a shared resource of a backend."""

    resource: str
    holder: str | None
    fence: float
    expires_at: float
    state: Annotated[str, "One of live, expired and released."]


class Lock(TypedDict):
    """A lock file in a backend."""

    member: str
    stale: bool


class BackendFacts(TypedDict):
    """The facts of a backend's directory."""

    mode: Annotated[str, "Either shared or local."]
    id: Annotated[str | None, "The id in a shared backend's marker."]
    now: Annotated[float, "The time at which it was judged."]
    store: Annotated[StoreFacts | None, "How far the work has come."]
    ledger: Annotated[LedgerFacts | None, "What has been spent."]
    leases: Annotated[list[NamedLease], "Its named leases."]
    locks: Annotated[list[Lock], "Its lock files."]
