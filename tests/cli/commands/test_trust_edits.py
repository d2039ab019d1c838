"""No sequence of edits trusts a key more without saying so, or moves a line to another key's paragraph."""

import errno
import os
import tomllib
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.harness import FIXTURES, SIGNED, posix_only, save
from tests.producers import journal, seal

KEYS = {"first": journal.KEY, "second": journal.OTHER_KEY}
START = "version = 1\n" + "".join(
    f'\n# About {name}\n[[key]]\nname = "{name}"\ned25519 = "{key}"  # checked\n' for name, key in KEYS.items()
)
EDITS = [
    "add",
    "revoke",
    "remove",
    "retire",
    "retire --at 2020-01-01",
    "retire --at 2021-06-01T00:00Z",
    "retire --at 2999-01-01",
]


def standings(auditctl):
    """For each key, up to when it counts if a flag gives it."""
    listed = auditctl.json("trust", "list", "--trust", "keys.toml").report["keys"]
    until = {key["name"]: "" if key["revoked"] else key["not_after"] or "9999" for key in listed}
    return {name: until.get(name, "9999") for name in KEYS}


@settings(max_examples=60)
@given(st.lists(st.tuples(st.sampled_from(EDITS), st.sampled_from(sorted(KEYS))), max_size=6))
def test_an_edit_that_trusts_more_says_so(auditctl, edits):
    save("keys.toml", START)
    for edit, name in edits:
        before = standings(auditctl)
        key = ("--public-key", KEYS[name]) if edit == "add" else ()
        ran = auditctl.json("trust", *edit.split(), name, *key, "--trust", "keys.toml")
        after = standings(auditctl)
        assert ran.code in (0, 64)
        assert {**before, name: ""} == {**after, name: ""}
        if after[name] > before[name]:
            assert before[name]
            assert edit != "retire"
            assert before[name][:10] in ran.err
    text = Path("keys.toml").read_text()
    first, _, rest = text.partition("# About second\n")
    entries = tomllib.loads(text).get("key", [])
    assert "# About first\n" in first
    assert tomllib.loads(first).get("key", []) + tomllib.loads(rest).get("key", []) == entries


@posix_only
@pytest.mark.parametrize("number", [errno.ENOSYS, errno.ENOLCK])
def test_an_edit_needs_no_locks_and_leaves_no_file(auditctl, monkeypatch, number):
    def refuse(*_):
        raise OSError(number, os.strerror(number))

    monkeypatch.setattr("fcntl.flock", refuse)
    monkeypatch.setattr("fcntl.lockf", refuse)
    assert auditctl("trust", "add", "a", *SIGNED, "--trust", "gate/keys.toml").code == 0
    assert os.listdir("gate") == ["keys.toml"]


@pytest.mark.parametrize("forms", [("PEM", "PEM"), ("OpenSSH", "OpenSSH"), ("PEM", "OpenSSH")])
def test_every_key_of_a_bundle_is_trusted(auditctl, forms):
    keys = seal.ED25519, seal.P256
    save("keys.pub", b"# Our desks\n" + b"\n".join(map(seal.public, keys, forms)))
    auditctl("trust", "add", "desks", "--seal-key", "keys.pub", "--trust", "keys.toml")
    for number, key in enumerate(keys):
        auditctl("seal", FIXTURES / "routing.json", "--signing-key", save("key", seal.private(key)), "--output", number)
        for flags in (("--seal-key", "keys.pub"), ("--trust", "keys.toml")):
            ran = auditctl.json("inspect", FIXTURES / "routing.json", "--seal", number, *flags)
            assert (ran.code, ran.result["authenticity"]) == (0, "sealed")


@pytest.mark.parametrize(
    ("edit", "code"), [("revoke", 64), ("retire --at 2020-01-01", 64), ("retire --at 2999-01-01", 0)]
)
def test_a_key_that_no_longer_counts_makes_no_seal(auditctl, edit, code):
    auditctl("trust", "add", "desk", "--seal-key", save("desk.pub", seal.public(seal.P256)))
    auditctl("trust", *edit.split(), "desk")
    key = save("desk.key", seal.private(seal.P256))
    ran = auditctl("seal", FIXTURES / "routing.json", "--signing-key", key, "--output", "seal")
    assert (ran.code, Path("seal").exists(), "'desk'" in ran.err) == (code, not code, bool(code))
