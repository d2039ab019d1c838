"""Writes proofs of causal-continuity-engine, as envelopes and as in-toto statements."""

from tests.producers.capsule import STAMP, with_hmac
from tests.producers.common import digest, sha, without

LABEL = "https://raw.githubusercontent.com/thequantumfalcon/causal-continuity-engine/"
RELEASES = {1: "v0.1.0", 2: "v0.2.0"}
BUILD = digest(b"the built program")


def report(verifier="unit-tests", result="passed", source="executed"):
    control = {"command_present": True, "status": "held", "exit_code": 1, "details": "It failed on a broken copy."}
    return {"verifier": verifier, "result": result, "source": source, "details": "12 ran", "control": control}


def content(version=2, failing=()):
    """A proof of two required verifiers, without its digest and signature."""
    names = ["type-check", "unit-tests"]
    inputs = [{"name": "artifact:dist/app.whl", "digest": BUILD, "kind": "artifact"}]
    if version == 2:
        inputs.append({"name": "continuity:obligations:tsk_1", "digest": digest("tsk_1"), "kind": "continuity"})
    return {
        "schema_version": f"cce.proof.v{version}",
        "proof_id": "prf_" + sha(["proof", *failing])[:24],
        "created_at": STAMP,
        "tenant_id": "ten_demo",
        "project_id": "prj_ledger",
        "action_id": "act_1",
        "action_intent": {"type": "task_complete", "statement": "Rounding is mended.", "requirement_ids": []},
        "actor": {"name": "example-agent"},
        "environment": {"folder": "/srv/ledger"},
        "subject": [{"name": "release-notes.md", "digest": digest(b"notes")}],
        "inputs": inputs,
        "execution": [],
        "verifications": [report(name, "failed" if name in failing else "passed") for name in names],
        "policy_decision": {"decision": "allow"},
        "continuity_links": {"task_ids": ["tsk_1"]},
        "evidence_context": {"unpinned_required": [], "policy_pinned": names},
        "status": "failed" if failing else "verified",
        "verification_summary": {
            "required": names,
            "passed": [name for name in names if name not in failing],
            "failed": sorted(failing),
            **{name: [] for name in ("inconclusive", "missing", "skipped", "unbacked_self_assertions")},
        },
    }


def digested(proof):
    return {**proof, "proof_digest": digest(without(proof, "proof_digest", "signature"))}


def signed(proof):
    return with_hmac(digested(proof))


def statement(proof):
    version = int(proof["schema_version"][-1])
    return {
        "_type": "https://in-toto.io/Statement/v1",
        "predicateType": f"{LABEL}{RELEASES[version]}/schemas/cce.proof-predicate.v{version}.json",
        "subject": [{"name": one["name"], "digest": {"sha256": one["digest"][7:]}} for one in proof["subject"]],
        "predicate": without(proof, "subject", "schema_version"),
    }
