"""What the detectors of the engine's documents share."""

from functools import partial
from typing import Any

from auditctl.kinds.detector import Detector, FileRules
from auditctl.validators.pointers import dig_text

# The engine labels its schemas with addresses under this one. They are never fetched.
SCHEMAS = "https://raw.githubusercontent.com/thequantumfalcon/causal-continuity-engine/"
# For each form that wraps a signed document, the place of that document.
WRAPPED_IN = {"in-toto": ("predicate",), "check": ("continuity_receipt",)}
PROOF_LABEL, RECEIPT_LABEL = "cce.proof.", "cce.continuity-receipt."


def version_of(value: Any) -> str:
    """Return a document's `schema_version`, or an empty string."""
    return dig_text(value, "schema_version") or ""


def is_proof_statement(value: Any) -> bool:
    """Whether a value is labelled as one of the engine's in-toto statements, and not as a document of its own."""
    is_own = version_of(value).startswith((PROOF_LABEL, RECEIPT_LABEL))
    return not is_own and (dig_text(value, "predicateType") or "").startswith(SCHEMAS)


def _is_project_secret(path: str) -> bool:
    return f"/{path}".endswith("/secrets/signing.key")


# Describes a kind that the engine signs with the project's key.
engine_detector = partial(
    Detector,
    producer="causal-continuity-engine",
    files=FileRules(is_never_sealed=_is_project_secret),
    signed=True,
    answers_flags=("--tenant", "--project"),
)
