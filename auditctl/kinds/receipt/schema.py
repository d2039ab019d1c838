"""The facts of oracle receipts, as types."""

from typing import Annotated, TypedDict


class OracleRun(TypedDict):
    """One run of an oracle, which tests a hypothesis about a flaw."""

    outcome: Annotated[str | None, "Confirmed or refuted. Any other outcome is undecided."]
    receipt: Annotated[str | None, "The digest that its receipt records."]
    oracle: Annotated[str | None, "The class of the oracle."]
    hypothesis: str | None
    commit: str | None
    satisfied: bool | None
    preconditions_held: bool | None
    invariant: str | None
    violated: Annotated[list[str] | None, "The ids of the assertions that were violated."]


class ReceiptFacts(TypedDict):
    """The facts of a file of oracle receipts."""

    form: Annotated[str | None, "One of receipt, run and results."]
    runs: Annotated[list[OracleRun], "Each run in the file."]
