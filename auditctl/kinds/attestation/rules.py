"""What can be found in a signed finding."""

from auditctl.model.rules import Rules, name_causes

_rules = Rules("attestation")
_EDITED = "The scanner writes no such file. Do not rely on it; ask for the original."
_FIND_KEY = (
    "The signer has the key as agentic-security/attest-key.pub.pem in their configuration directory. Get it by another "
    "route than this file, and pass it with --public-key."
)

ENCODING = _rules.encoding()
UNSUPPORTED_VERSION = _rules.unsupported_version()
DUPLICATE_KEY = _rules.duplicate_key()
SECRET = _rules.secret()
SHAPE = _rules.error("shape", "A signed member is absent, or has the wrong type.", _EDITED)
EXTRA_MEMBER = _rules.error("extra-member", "The file has a member that its signature does not cover.", _EDITED)
SIGNATURE_MISSING = _rules.error(
    "signature-missing", "The file has no signature, although the scanner signs every one.", _EDITED
)
SIGNATURE_SHAPE = _rules.error("signature-shape", "The signature does not have the form of the scanner's.", _EDITED)
NO_KEY = _rules.unproven("no-key", "No Ed25519 key was given, so anyone could have written this finding.", _FIND_KEY)
UNTRUSTED_KEY = _rules.error(
    "untrusted-key", "The finding names an issuer whose key is not among those given.", _FIND_KEY
)
SIGNATURE = _rules.error(
    "signature",
    "The signature does not hold: the finding was changed, or another key signed it.",
    "Check that you have the signer's key. If you do, do not rely on the finding.",
)
ISSUER = _rules.error("issuer", "What the finding says of its issuer is not what the scanner writes.", _EDITED)
UNDATED = _rules.unproven(
    "undated",
    "The key has been retired, and a finding has no date to show that it was signed before then.",
    "Ask for the finding to be signed with the present key, or show its age with a seal from that time.",
)
PROVEN = _rules.attention(
    "proven", "An exploit of the flaw ran and worked.", "Treat the flaw as real. Mend it, and scan again."
)
PROOF_UNBACKED = _rules.attention(
    "proof-unbacked",
    "The finding says that an exploit was run, but records no such run.",
    "Treat it as unproven, and ask the signer for the record of the run.",
)
UNKNOWN_TIER = _rules.warning(
    "unknown-tier",
    "The finding has a tier of proof that auditctl does not know.",
    "Upgrade auditctl, or ask the signer what it means.",
)
UNBOUND = _rules.note(
    "unbound", "The finding does not say which commit was scanned.", "Ask the signer which code it is about."
)

name_causes({PROVEN: "an exploit of {} worked"})
