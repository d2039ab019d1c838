"""The facts of a proof, as types."""

from typing import Annotated, Literal, NotRequired, TypedDict

from auditctl.kinds.shared.engine.schema import EngineSignature


class ProofArtifact(TypedDict):
    """A file that a proof is about."""

    name: str
    digest: str | None
    measured: Annotated[bool, "Whether the engine measured it. Otherwise the caller only declared it."]


class ProofVerifier(TypedDict):
    """One verifier that a proof requires or reports on."""

    name: str
    required: bool
    pinned: Annotated[bool, "Whether it is required, and the project's policy chose its command."]
    result: Annotated[str | None, "Its observed result, if it has one."]
    asserted: Annotated[bool, "Whether its only reports are the claimant's own word."]


class ProofFacts(TypedDict):
    """The facts of a proof. What cannot be read from a damaged one is null."""

    schema_version: Annotated[str | None, "The version of the proof's format."]
    form: Annotated[Literal["envelope", "in-toto"], "Whether the proof is bare, or in an in-toto statement."]
    proof_id: Annotated[str | None, "The proof's own id."]
    created_at: Annotated[str | None, "When it was made, as it is written."]
    tenant_id: Annotated[str | None, "The tenant that it belongs to."]
    project_id: Annotated[str | None, "The project that it belongs to."]
    proof_digest: Annotated[str | None, "The digest that it records for its content."]
    signature: Annotated[EngineSignature | None, "How it is signed."]
    status: Annotated[str | None, "One of verified, failed, incomplete and inconclusive, if the proof is sound."]
    required: Annotated[list[str] | None, "The verifiers that the signer requires."]
    passed: Annotated[list[str] | None, "The verifiers that passed, required or not."]
    failed: Annotated[list[str] | None, "The judged verifiers that failed."]
    inconclusive: Annotated[list[str] | None, "The judged verifiers that gave no clear answer."]
    missing: Annotated[list[str] | None, "The required verifiers that have no result."]
    skipped: Annotated[list[str] | None, "The required verifiers that were skipped."]
    unbacked_self_assertions: Annotated[list[str] | None, "The required verifiers that only the claimant reports on."]
    verifiers: Annotated[list[ProofVerifier] | None, "Each verifier, the faulty first. Null after an error."]
    intent: Annotated[str | None, "The sort of action that is claimed."]
    policy_decision: Annotated[str | None, "Whether the project's policy let it be verified: allow or deny."]
    task_ids: Annotated[list[str] | None, "The tasks that it is for."]
    grade: Annotated[str | None, "How hard its evidence would be to fake, from A to F. Null after an error."]
    artifacts: Annotated[list[ProofArtifact], "The files that the engine measured, and then those only declared."]
    statement: NotRequired[Annotated[str | None, "The claim in the claimant's words. Present with --show-text."]]
