"""The rules that each of the engine's documents has, under its own prefix."""

from auditctl.model.rules import Rules, name_causes


class EngineRules:
    """Declares the shared rules for one kind. `remake` tells the reader how to get a new document."""

    def __init__(self, kind: str, noun: str, remake: str) -> None:
        declare = Rules(kind)
        self.noun = noun
        refused = f"The engine refuses this {noun} too. {remake}"
        self.edited = edited = (
            f"It was changed after it was signed. Do not rely on it; get the original or a new {noun}."
        )
        self.not_derived = f"The engine derives this, so it did not write this {noun}. Find out who else has its key."
        self.encoding = declare.encoding()
        self.unsupported_version = declare.unsupported_version()
        self.duplicate_key = declare.duplicate_key()
        self.number = declare.error("number", "A number overflows a double, or an integer is not exactly one.", refused)
        self.unicode = declare.error(
            "unicode", "A string or name holds half a surrogate pair, or a noncharacter.", refused
        )
        self.missing_field = declare.error("missing-field", "A member that the format requires is absent.", refused)
        self.unknown_field = declare.error(
            "unknown-field", "An object has a member that the format does not list.", refused
        )
        self.identifier = declare.error("identifier", "An identifier does not have the required form.", refused)
        self.timestamp = declare.error(
            "timestamp", "A time does not have the required form, or is not a real date.", refused
        )
        self.value = declare.error("value", "A member has the wrong type or value.", refused)
        wrong_file = "Check which file was sent."
        self.tenant = declare.error(
            "tenant", f"The {noun} does not belong to the tenant that --tenant names.", wrong_file
        )
        self.project = declare.error(
            "project", f"The {noun} does not belong to the project that --project names.", wrong_file
        )
        self.signature_missing = declare.error(
            "signature-missing", f"The {noun} has no signature, although the engine signs every one.", edited
        )
        self.algorithm = declare.error("algorithm", "A signature names no algorithm that the engine has.", edited)
        self.signature_shape = declare.error(
            "signature-shape", "A signature does not have the form that its algorithm requires.", edited
        )
        self.signature = declare.error(
            "signature",
            "The signature does not hold: the content was changed, or another key made it.",
            "For HMAC, check that the key file is this project's .cce/secrets/signing.key, byte for byte. If it is, do "
            f"not rely on the {noun}.",
        )
        self.fingerprint = declare.error(
            "fingerprint", "A Lamport key does not have the fingerprint that it claims.", edited
        )
        self.untrusted_key = declare.error(
            "untrusted-key",
            "The Lamport key is not one whose fingerprint you gave. Anyone can make such a key.",
            f"Each {noun} has a key of its own. Ask the issuer for this {noun}'s fingerprint, by another route.",
        )
        self.key_reuse = declare.error(
            "key-reuse",
            "One Lamport key signed two different documents, which gives away enough of it to forge more.",
            f"Trust neither document. Revoke the fingerprint, and ask for a new {noun}.",
        )
        self.no_key = declare.unproven(
            "no-key",
            f"No key of the {noun}'s algorithm was given, so nobody vouches for it.",
            "For HMAC, pass the project's .cce/secrets/signing.key with --hmac-key-file. For Lamport, pass the "
            "fingerprint that the issuer sent you with --fingerprint.",
        )


_policy = Rules("policy")
POLICY_VERIFIER = _policy.attention(
    "verifier",
    "A verifier that the policy requires is not shown to have passed.",
    "Pin that verifier in the project's policy, run `cce-engine verify`, and send the new document.",
)
name_causes({POLICY_VERIFIER: "the verifier {} is not shown to have passed"})
