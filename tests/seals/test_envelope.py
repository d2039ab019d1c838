"""The envelope and the statement are as their specifications say, whether or not cosign is here to agree."""

import base64
import json
from pathlib import Path

import pytest
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec

from tests.harness import FIXTURES, NOW, save
from tests.producers import seal
from tests.producers.common import DROP, compact, edited, sha

TYPE = "application/vnd.in-toto+json"
DATA = (FIXTURES / "routing.json").read_bytes()
SUBJECT = {"name": "routing.json", "digest": {"sha256": sha(DATA)}, "annotations": {"size": len(DATA)}}
STATEMENT = {
    "_type": "https://in-toto.io/Statement/v1",
    "subject": [SUBJECT],
    "predicateType": "urn:auditctl:seal:v1",
    "predicate": {"sealed_at": "2027-01-01T00:00:00Z", "verifier": "another", "verdict": "pass"},
}


def message(kind, payload):
    return b" ".join([b"DSSEv1", str(len(kind)).encode(), kind.encode(), str(len(payload)).encode(), payload])


def envelope(key=seal.ED25519, statement=STATEMENT, kind=TYPE, signed_kind=None):
    payload = compact(statement)
    how = () if key is seal.ED25519 else (ec.ECDSA(hashes.SHA256()),)
    signature = key.sign(message(signed_kind or kind, payload), *how)
    return {
        "payloadType": kind,
        "payload": base64.b64encode(payload).decode(),
        "signatures": [{"sig": "AAAA"}, {"sig": base64.urlsafe_b64encode(signature).decode()}],
    }


@pytest.fixture
def held(auditctl):
    def run(document, key=seal.ED25519):
        save("in/routing.json", DATA)
        return auditctl.json(
            "inspect", "in", "--seal", save("seal", document), "--seal-key", save("pub", seal.public(key))
        )

    return run


@pytest.mark.parametrize("key", [seal.ED25519, seal.P256], ids=["Ed25519", "P-256"])
def test_each_algorithm_verifies_its_own_signature_alone(held, key):
    assert held(envelope(key), key).result["authenticity"] == "sealed"
    ran = held(envelope(key, signed_kind="text/plain"), key)
    assert (ran.code, ran.codes, ran.result["authenticity"]) == (1, ["seal/signature"], "unsigned")


def test_what_is_signed_is_the_message_of_the_specification(auditctl):
    key = save("key", seal.private(seal.ED25519))
    auditctl("seal", save("routing.json", DATA), "--signing-key", key, "--output", "seal", *NOW)
    made = json.loads(Path("seal").read_text())["dsseEnvelope"]
    expected = seal.ED25519.sign(message(TYPE, base64.b64decode(made["payload"])))
    assert base64.b64decode(made["signatures"][0]["sig"]) == expected


@pytest.mark.parametrize(
    "document",
    [
        envelope(kind="text/plain"),
        envelope(statement=edited(STATEMENT, {"/predicateType": "other"})),
        envelope(statement=edited(STATEMENT, {"/subject": []})),
        envelope(statement=edited(STATEMENT, {"/subject": [SUBJECT | {"name": name} for name in ("\xe9", "e\u0301")]})),
    ],
    ids=["payload type", "predicate type", "no subject", "one name twice"],
)
def test_a_signed_statement_of_another_form_vouches_for_nothing(held, document):
    ran = held(document)
    assert (ran.code, ran.codes, ran.result["authenticity"]) == (1, ["seal/statement"], "unsigned")


def test_the_size_must_match_as_well_as_the_digest(held):
    assert held(envelope(statement=edited(STATEMENT, {"/subject/0/annotations/size": 1}))).codes == ["seal/changed"]


def test_an_envelope_that_repeats_a_member_is_no_seal(held):
    assert held(b'{"payload":"AAAA",' + compact(envelope())[1:]).code == 64


def test_a_payload_that_is_not_base64_is_no_seal(held):
    ran = held(envelope() | {"payload": "not base64!"})
    assert (ran.code, "its payload is not base64" in ran.err) == (64, True)


@pytest.mark.parametrize("signatures", [DROP, [], [{"sig": "not base64!"}]])
def test_an_envelope_without_a_readable_signature_vouches_for_nothing(held, signatures):
    ran = held(edited(envelope(), {"/signatures": signatures}))
    assert (ran.code, ran.result["authenticity"]) == (1, "unsigned")


def test_a_signed_statement_that_repeats_a_member_vouches_for_nothing(held):
    payload = b'{"subject":[],' + compact(STATEMENT)[1:]
    signature = base64.b64encode(seal.ED25519.sign(message(TYPE, payload))).decode()
    ran = held({"payloadType": TYPE, "payload": base64.b64encode(payload).decode(), "signatures": [{"sig": signature}]})
    assert (ran.code, ran.codes, ran.result["authenticity"]) == (1, ["seal/statement"], "unsigned")
