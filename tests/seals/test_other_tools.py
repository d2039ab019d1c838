"""The manual's recipes work with the real cosign and sha256sum, on many files and on awkward names."""

import re
import subprocess

import pytest

from tests.harness import FIXTURES, ROOT, needs, posix_only, save
from tests.inspection.test_round_trips import ODD
from tests.producers import seal
from tests.producers.common import sha

PAGE = (ROOT / "man/auditctl-seals.md").read_text("utf-8")
ROUTING = (FIXTURES / "routing.json").read_bytes()
pytestmark = [posix_only, needs("cosign"), needs("jq"), needs("sha256sum")]


def recipe(start, *changes):
    command = re.search(rf"(?m)^\$ ({re.escape(start)}.*\n(?:    [-|].*\n)*)", PAGE)[1]
    for old, new in changes:
        command = command.replace(old, new)
    return subprocess.run(command, shell=True, capture_output=True).returncode


@pytest.fixture
def make_seal(auditctl):
    def make(form="PKCS8"):
        save("received/T4101.zip", (FIXTURES / "tickets/T4101.zip").read_bytes())
        save("desk.pub", seal.public(seal.ED25519))
        key = save("desk.key", seal.private(seal.ED25519, form))
        return auditctl("seal", "received", "--signing-key", key, "--output", "january.seal").err

    return make


def test_over_1024_files_with_awkward_names(make_seal):
    paths = [save(f"received/{name}.json", ROUTING) for name in (*ODD, "cr\r", *range(1024))]
    assert "--check-claims=false" in make_seal()
    assert recipe("cosign verify") != 0
    assert recipe("cosign verify", ("--insecure", "--check-claims=false --insecure")) == 0
    assert (recipe("jq"), recipe("(cd received")) == (0, 0)
    paths[4].write_bytes(b"{}")
    assert recipe("(cd received") == 1


def test_a_digest_stands_in_for_a_file(make_seal):
    assert "cosign" not in make_seal()
    digest = sha((FIXTURES / "tickets/T4101.zip").read_bytes())
    for given, code in ((digest, 0), ("0" * 64, 1)):
        assert recipe("cosign verify", ("received/T4101.zip", f"--digest {given} --digestAlg sha256")) == code


def test_the_pem_that_is_printed_for_an_openssh_key_works(make_seal):
    save("desk.pub", re.search(r"(?s)-----BEGIN.*", make_seal("OpenSSH"))[0])
    assert recipe("cosign verify") == 0
