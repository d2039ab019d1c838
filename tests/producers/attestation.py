"""Writes signed findings of agentic-security. They are signed with the key of the simulated journals."""

import base64

from tests.producers import journal
from tests.producers.common import compact, sha, without

SCHEMA = "agentic-security/finding-evidence@1"
FINGERPRINT = sha(bytes.fromhex("302a300506032b6570032100" + journal.KEY))


def content(tier=None, ran=True):
    """An attestation without its signature."""
    return {
        "schema": SCHEMA,
        "finding": {
            "id": "sql-orders-42",
            "stableId": sha("finding")[:16],
            "severity": "high",
            "vuln": "SQL injection",
            "file": "src/orders.js",
            "line": 42,
            "cwe": "CWE-89",
        },
        "evidence": {"proofTier": tier, "proofEvidence": tier and {"ran": ran, "tier": tier, "observed": "Two rows."}},
        "engine": {"engineVersion": "0.163.0", "commit": sha("commit")[:40]},
        "proves": "The finding is as it was signed.",
        "doesNotProve": "That the flaw is real.",
        "issuance": {
            "trustBasis": "self-issued-local-key",
            "independentlyCertified": False,
            "issuer": {
                "kind": "local-install",
                "id": f"local-install:{FINGERPRINT[:16]}",
                "keyFingerprint": FINGERPRINT,
            },
        },
    }


def signed(attestation):
    value = base64.b64encode(journal.SECRET.sign(compact(without(attestation, "signature")))).decode()
    return {**attestation, "signature": {"algorithm": "ed25519", "canonicalisation": SCHEMA, "value": value}}
