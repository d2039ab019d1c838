"""The facts of a signature of the engine's, as a type."""

from typing import Annotated, TypedDict


class EngineSignature(TypedDict):
    """How a document is signed. The last three members let `merge` hold it to keys, and see that one signed twice."""

    algorithm: str | None
    key_id: Annotated[str | None, "A label outside the signed bytes. It proves nothing."]
    fingerprint: Annotated[str | None, "The fingerprint of a Lamport key, as computed from the key."]
    message_sha256: Annotated[str | None, "The digest of what a Lamport key signed."]
    verified_by: Annotated[str | None, "The id of the trusted key that verified it. An id gives no secret away."]
