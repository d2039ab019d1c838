"""No file of the user's is lost, and no pipe changes an exit code."""

import json
import os
import select
import subprocess
import time
from pathlib import Path

import pytest

from tests.harness import FIXTURES, PROGRAM, SIGNED, save
from tests.producers import capsule, journal

RUN = FIXTURES / "run.jsonl"


def test_a_checkpoint_rolls_forward_and_survives_a_failure(auditctl):
    first = journal.completed().write(Path("p"))
    roll = "journal", "checkpoint", "p", *SIGNED, "--output", "seen.json"
    auditctl(*roll)
    journal.completed(1).write(Path("p"))
    assert auditctl(*roll, "--checkpoint", "seen.json")[::2] == (0, "")
    good = Path("seen.json").read_bytes()
    save(first, first.read_bytes().replace(b"1001", b"1007"))
    ran = auditctl(*roll, "--checkpoint", "seen.json")
    assert (ran.code, "INVALID" in ran.out, Path("seen.json").read_bytes()) == (1, True, good)
    first.unlink()
    assert "1 entry of it lost" in auditctl(*roll).err


@pytest.mark.skipif(not os.path.exists("/dev/stdout"), reason="there is no /dev/stdout")
def test_standard_output_by_name_is_appended_to():
    with open(save("log", "earlier\n"), "ab") as log:
        subprocess.run([*PROGRAM, "inspect", RUN, *SIGNED, "--output", "/dev/stdout"], stdout=log, check=True)
    assert Path("log").read_text().startswith("earlier\nPASS")


@pytest.mark.skipif(os.name != "posix", reason="only POSIX pipes can be waited for")
def test_non_blocking_pipes_are_read_and_written_whole():
    (their_input, our_output), (our_input, their_output) = os.pipe(), os.pipe()
    os.set_blocking(their_input, False)
    os.set_blocking(their_output, False)
    command = [*PROGRAM, "inspect", "--files-from", "-", *SIGNED, "--format", "json"]
    with subprocess.Popen(command, stdin=their_input, stdout=their_output) as process:
        os.close(their_output)
        os.write(our_output, f"{RUN}\n".encode() * 59)
        while select.select([their_input], [], [], 0)[0]:  # until it has taken all that there is so far
            time.sleep(0.01)
        os.write(our_output, f"{FIXTURES}/tampered.jsonl\n".encode())
        os.close(our_output)
        select.select([our_input], [], [])
        with open(our_input, "rb") as pipe:
            report = json.load(pipe)
    os.close(their_input)
    assert (process.returncode, len(report["results"])) == (1, 60)


def test_a_revocation_outlives_the_secrets_file(auditctl):
    sealed = FIXTURES / "capsule.json"
    auditctl("trust", "add", "old", "--hmac-key-file", save("secret", capsule.SECRET))
    auditctl("trust", "revoke", "old")
    save("new.json", capsule.with_hmac(capsule.digested(capsule.content()), b"the next secret"))
    save("secret", b"the next secret")
    assert auditctl("inspect", "new.json", "--hmac-key-file", "secret").code == 0
    os.unlink("secret")
    assert "trust/revoked" in auditctl.json("inspect", sealed, "--hmac-key-file", FIXTURES / "capsule.key").codes
    assert auditctl("trust", "add", "again", "--hmac-key-file", FIXTURES / "capsule.key").code == 64
    assert auditctl("inspect", RUN, *SIGNED).code == 0


def test_a_missing_secret_stops_only_the_checks_that_need_it(auditctl):
    entry = (
        f'version = 1\n[[key]]\nname = "a"\ned25519 = "{journal.KEY}"\n[[key]]\nname = "b"\nhmac_key_file = "gone"\n'
    )
    trust = "--trust", save("trust.toml", entry)
    assert [auditctl("inspect", path, *trust).code for path in (RUN, FIXTURES / "capsule.json")] == [0, 3]
    # The entry revokes a secret that nobody can name any more, so no secret is known to be good.
    save("trust.toml", entry + "revoked = true\n")
    assert auditctl("inspect", FIXTURES / "capsule.json", *trust, "--hmac-key-file", FIXTURES / "capsule.key").code == 3
