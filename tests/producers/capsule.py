"""Writes Session Capsules, signed with HMAC or a Lamport key."""

import hashlib
import hmac

from tests.producers.common import compact, digest, sha, without

SECRET = b"auditctl simulator, not a secret"
STAMP = "2027-01-15T12:00:00.000000Z"


def assumption(node_id="asm_1", status="active", confidence=0.9, statement="Amounts are stored in cents"):
    return {
        "node_id": node_id,
        "statement": statement,
        "status": status,
        "criticality": "high",
        "confidence": confidence,
    }


def _control(node_id, entity_type):
    return {
        "node_id": node_id,
        "entity_type": entity_type,
        "origin": "runtime",
        "confirmation": None,
        "status": "active",
        "criticality": "high",
        "authority": None,
        "confidence": 0.9,
        "valid_from": STAMP,
        "valid_to": None,
        "authority_scope": {"kind": "global"},
        "content": {},
    }


def content(version=2, assumptions=None, invalidations=(), gaps=()):
    """A capsule without its digests and signature."""
    identity = {"tenant_id": "ten_demo", "project_id": "prj_ledger"}
    checks = {"completed_checks": [], "failed_or_stale_checks": []}
    packet = {
        "schema_version": f"cce.resume.v{version}",
        "packet_id": "rsp_" + sha("packet")[:24],
        "generated_at": STAMP,
        "project_state_at": "evt_7",
        "project_state_basis": {"event_seq": 7, "control_basis_digest": digest(7), "artifact_inputs": {}},
        "target": {},
        "mission": {
            "project": "ledger",
            "objective": "",
            "target": {},
            "pinned_control_state": [],
            "retired_control_state": [],
        },
        "authority": {
            "instruction_precedence": ["human_decision"],
            "active_requirements": [],
            "active_constraints": [],
        },
        **{name: [] for name in ("accepted_decisions", "verified_progress", "invalidations", "evidence_index")},
        **{name: [] for name in ("omissions", "recent_context")},
        "assumptions": {"active": [], "uncertain": []},
        "open_work": {"tasks": [], "blockers": [], "next_safe_action": {"summary": "Wait."}},
        "environment": [{"os": "linux"}],
        "trust": {"autonomy_level": 2, "required_verifiers": list(gaps), "gaps": list(gaps), **checks},
        "continuity_lineage": {"source_session": None, "checkpoints": [], "packet_generation_time": STAMP},
        "evidence_coverage": 0.5,
        "token_estimate": 600,
    }
    if version == 2:
        packet["trust"]["policy"] = {}
        packet |= {**identity, "scope": {"kind": "project"}, "complete": True, "max_response_bytes": 131_072}
        packet |= {
            "response_format": "engine-json",
            "mandatory_control": [_control("asm_1", "assumption"), _control("req_1", "requirement")],
        }
    return {
        "schema_version": f"cce.capsule.v{version}",
        "capsule_id": "cap_" + sha("capsule")[:24],
        "created_at": STAMP,
        **identity,
        "source": {"session_id": None, "model": "example-model", "runtime": "example"},
        "target": {"adapter": "generic"},
        "resume_packet": packet,
        "observable_state": {
            "active_assumptions": assumptions or [assumption()],
            "open_invalidations": list(invalidations),
        },
        "lineage": {"exported_from_session": None, "event_watermark": "evt_7"},
    }


def digested(capsule):
    packet = capsule.get("resume_packet")
    if isinstance(packet, dict):
        if "mandatory_control" in packet:
            packet["authority_set_digest"] = digest(packet["mandatory_control"])
        packet["packet_digest"] = digest(without(packet, "packet_digest", "signature"))
    return {**capsule, "content_digest": digest(without(capsule, "content_digest", "signature"))}


def with_hmac(capsule, secret=SECRET):
    value = hmac.new(secret, compact(without(capsule, "signature")), "sha256").hexdigest()
    return {**capsule, "signature": {"key_id": "local", "algorithm": "hmac-sha256", "value": value}}


def with_lamport(capsule, seed=0):
    secrets = [[hashlib.sha256(b"%d %d %d" % (seed, bit, side)).digest() for side in (0, 1)] for bit in range(256)]
    public = [[sha(block) for block in pair] for pair in secrets]
    message = int(sha(without(capsule, "signature")), 16)
    signature = {
        "key_id": "once",
        "algorithm": "lamport-sha256/1",
        "fingerprint": digest(bytes.fromhex("".join(block for pair in public for block in pair))),
        "public_key": public,
        "value": [pair[message >> (255 - bit) & 1].hex() for bit, pair in enumerate(secrets)],
    }
    return {**capsule, "signature": signature}


def signed(capsule):
    return with_hmac(digested(capsule))
