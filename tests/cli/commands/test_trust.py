from pathlib import Path

import pytest

from tests.harness import FIXTURES, SIGNED, save
from tests.producers import capsule, journal

RUN = FIXTURES / "run.jsonl"
LAST_RECORD = journal.completed().entries[-1]["timestamp"]


def trust_file(*more, key=journal.KEY):
    return "\n".join(["version = 1  # ours", "[[key]]", 'name = "runtime"', f'ed25519 = "{key}"', *more, ""])


def test_a_trusted_key_needs_no_flag_until_it_is_revoked(auditctl):
    assert auditctl("trust", "add", "runtime", *SIGNED).code == 0
    ran = auditctl.json("inspect", RUN)
    assert (ran.code, ran.result["signer"]) == (0, "runtime")
    assert auditctl("trust", "revoke", "runtime").code == 0
    assert "revoked" in auditctl("trust", "list").out
    for flags in ((), SIGNED):
        ran = auditctl.json("inspect", RUN, *flags)
        assert (ran.code, "trust/revoked" in ran.codes) == (1, True)
    assert auditctl("trust", "add", "again", *SIGNED).code == 64


def test_editing_keeps_comments_and_stores_no_secret(auditctl):
    path = save("keys/trust.toml", trust_file("# rotated yearly"))
    secret = "--hmac-key-file", save("keys/signing.key", capsule.SECRET)
    printed = (
        auditctl("trust", "add", "engine", *secret, "--trust", path).out
        + auditctl("trust", "revoke", "runtime", "--trust", path).out
    )
    text = path.read_text()
    assert ["# ours" in text, "# rotated yearly" in text, capsule.SECRET.decode() in text + printed] == [
        True,
        True,
        False,
    ]
    Path("keys").rename("moved")
    assert (
        auditctl.json("inspect", FIXTURES / "capsule.json", "--trust", "moved/trust.toml").result["signer"] == "engine"
    )


def test_the_trust_file_is_never_taken_from_the_working_directory(auditctl, monkeypatch):
    save("trust.toml", trust_file()), save("auditctl/trust.toml", trust_file())
    assert auditctl("inspect", RUN).code == 3
    monkeypatch.setenv("AUDITCTL_TRUST", "trust.toml")
    assert auditctl("inspect", RUN).code == 0
    assert auditctl("inspect", RUN, "--public-key", journal.OTHER_KEY).code == 1


@pytest.mark.parametrize(("not_after", "exit_code"), [(LAST_RECORD, 0), (LAST_RECORD[:19] + "Z", 1)])
def test_a_retired_key_vouches_only_for_its_time(auditctl, not_after, exit_code):
    ran = auditctl.json("inspect", RUN, "--trust", save("trust.toml", trust_file(f"not_after = {not_after}")))
    assert (ran.code, "trust/retired" in ran.codes) == (exit_code, bool(exit_code))


def test_revocation_holds_for_capsules_too(auditctl):
    auditctl("trust", "add", "engine", "--hmac-key-file", FIXTURES / "capsule.key")
    auditctl("trust", "revoke", "engine")
    assert auditctl.json("inspect", FIXTURES / "capsule.json", "--hmac-key-file", FIXTURES / "capsule.key").codes == [
        "trust/revoked"
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_trust_file_from_windows(auditctl, encoding):
    path = save("trust.toml", trust_file().replace("\n", "\r\n").encode(encoding))
    assert auditctl("inspect", RUN, "--trust", path).code == 0
    assert auditctl("trust", "revoke", "runtime", "--trust", path).code == 0
    assert auditctl("inspect", RUN, "--trust", path).code == 1


@pytest.mark.parametrize(
    ("text", "hint"),
    [
        (trust_file("revokd = true"), "Did you mean 'revoked'?"),
        (trust_file('revoked = "yes"'), "true or false"),
        (trust_file(key="0" * 64), "small order"),
        ("version = 2", "version"),
    ],
)
def test_a_mistake_in_the_trust_file_is_a_usage_error(auditctl, text, hint):
    ran = auditctl("inspect", RUN, "--trust", save("trust.toml", text))
    assert (ran.code, hint in ran.err) == (64, True), ran.err


def test_a_key_is_retired_and_removed_but_a_revoked_one_stays(auditctl):
    entries = (
        f'# about {name}\n[[key]]\nname = "{name}"\ned25519 = "{key}"\n'
        for name, key in (("old", journal.KEY), ("new", journal.OTHER_KEY))
    )
    trust = "--trust", save("trust.toml", "version = 1\n" + "".join(entries))
    run = "inspect", FIXTURES / "run.jsonl", *trust
    for day, code in (("2027-01-15", 0), ("2027-01-14", 1)):
        auditctl("trust", "retire", "old", "--at", day, *trust)
        assert auditctl(*run).code == code
    assert auditctl("trust", "remove", "old", *trust).code == 0
    assert auditctl.json(*run).codes[0] == "journal/untrusted-key"
    auditctl("trust", "revoke", "new", *trust)
    assert (auditctl("trust", "remove", "new", *trust).code, "# about new" in Path("trust.toml").read_text()) == (
        64,
        True,
    )


def test_a_journal_under_another_key_than_its_project_is_a_warning(auditctl):
    paths = [journal.Journal(seed=seed).end().write(Path("p")) for seed in range(3)]
    save(paths[0], journal.Journal(seed=0).end().data(journal.OTHER_SECRET))
    results = auditctl.json("inspect", "p", *SIGNED, "--public-key", journal.OTHER_KEY).report["results"]
    assert [result["path"] for result in results if result["findings"]] == [paths[0].as_posix()]


def test_an_empty_path_is_not_taken_for_no_trust_file(auditctl):
    ran = auditctl("inspect", FIXTURES / "run.jsonl", "--trust", "")
    assert (ran.code, "--trust needs a path" in ran.err) == (64, True)


def test_a_revocation_holds_for_a_report_that_was_made_before_it(auditctl):
    auditctl("trust", "add", "prod", "--public-key", FIXTURES / "public.key")
    auditctl.json("inspect", FIXTURES / "run.jsonl", "--output", "report.json")
    assert auditctl("merge", "report.json").code == 0
    auditctl("trust", "revoke", "prod")
    assert "trust/revoked" in auditctl.json("merge", "report.json").codes


def test_a_secret_whose_file_is_gone_is_not_the_empty_secret(auditctl):
    auditctl("trust", "add", "engine", "--hmac-key-file", save("secret", capsule.SECRET))
    Path("secret").unlink()
    forged = capsule.with_hmac(capsule.digested(capsule.content()), b"")
    assert auditctl.json("inspect", save("capsule.json", forged)).code not in (0, 2)
