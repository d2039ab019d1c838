"""Two features together never pass what one alone refuses."""

import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.harness import FIXTURES, SIGNED, save
from tests.producers import claude_code, fixtures, journal, seal

FILES = {
    "done.jsonl": journal.completed().data(),
    "crashed.jsonl": journal.interrupted().data(),
    "edited.jsonl": journal.completed(2).data().replace(b"1001", b"1007"),
    "foreign.jsonl": journal.completed(3).data(journal.OTHER_SECRET),
    "agent.jsonl": claude_code.Session().bash("sudo ls").data(),
    **{member.file_name: member.data() for member in journal.family()[:2]},
    **{name: fixtures.files()[name] for name in ("capsule.json", "proof.json", "routing.json")},
}
WAIVER = '[[waiver]]\nreason = "known"\nexpires = 2027-01-20\n'
DEMANDS = [
    '[journal]\nallow_tools = ["get_*", "search"]\nmax_age_days = 10\n',
    '[transcript]\ndeny_commands = ["sudo"]\nmax_age_days = 3\n',
    "[capsule]\nmax_age_days = 10\n",
    "[proof]\nmax_age_days = 3\n",
    WAIVER + 'code = "policy/tool"\nsubject = "refund"\n',
    WAIVER + 'code = "policy/command"\n',
    WAIVER + 'code = "policy/age"\npath = "*.jsonl"\n',
    WAIVER + 'code = "journal/no-end"\n',
    WAIVER + 'code = "trust/unsigned"\n',
]
FLAGS = [("--strict",), ("--allow", "trust/unsigned"), ("--allow", "policy/tool"), ("--allow", "policy/children")]
CLOCKS = st.sampled_from(
    ["2027-01-01T00:00:00Z", "2027-01-16T00:00:00Z", "2027-01-19T00:00:00Z", "2027-03-01T00:00:00Z"]
)


def some(items, **size):
    return st.lists(st.sampled_from(items), unique=True, **size)


def judgement(ran):
    """An invalid file stays so whatever its age, so its other findings are not compared."""
    results = ran.report["results"]
    sound = (result for result in results if result["verdict"] != "invalid")
    found = {(result["path"], one["code"], one["waived"]) for result in sound for one in result["findings"]}
    return ran.code, {result["path"]: result["verdict"] for result in results}, found


@settings(max_examples=60)
@given(some(sorted(FILES), min_size=1), some(DEMANDS), some(FLAGS), st.integers(1, 3), CLOCKS, CLOCKS)
def test_shares_and_merge_give_what_one_inspect_gives(auditctl, names, demands, flags, count, then, now):
    shutil.rmtree("in", ignore_errors=True)
    fixtures.write_all(Path("in"), {name: FILES[name] for name in names})
    policy = save("policy.toml", "version = 1\n" + "".join(demands))
    shared = *SIGNED, "--hmac-key-file", FIXTURES / "capsule.key", "--policy", policy, *sum(flags, ())
    reports = [f"share-{index}.json" for index in range(1, count + 1)]
    for index, report in enumerate(reports, 1):
        auditctl.json("inspect", "in", *shared, "--now", then, "--shard", f"{index}/{count}", "--output", report)
    merged = auditctl.json("merge", *reports, *shared, "--now", now)
    assert judgement(merged) == judgement(auditctl.json("inspect", "in", *shared, "--now", now))


def test_a_waiver_that_expired_is_not_hidden_among_the_omitted_findings(auditctl):
    run = journal.Journal()
    for number in range(101):
        run.call(f"tool{number}" if number < 100 else "last")
    lasting = '[[waiver]]\ncode = "policy/tool"\nsubject = "tool*"\nreason = "fine"\nexpires = 2999-01-01\n'
    text = f'version = 1\n[journal]\nallow_tools = []\n{lasting}{WAIVER}code = "policy/tool"\nsubject = "last"\n'
    flags = *SIGNED, "--policy", save("policy.toml", text), "--now"
    path = save("run.jsonl", run.end().data())
    assert auditctl.json("inspect", path, *flags, "2027-01-16T00:00:00Z", "--output", "report.json").code == 0
    assert auditctl("merge", "report.json", *flags, "2027-03-01T00:00:00Z").code == 2


def test_an_expired_waiver_for_another_path_takes_nothing_back(auditctl):
    run = journal.Journal()
    for number in range(101):
        run.call(f"tool{number}")
    text = f'version = 1\n[journal]\nallow_tools = []\n{WAIVER}code = "policy/tool"\npath = "other/*"\n'
    flags = *SIGNED, "--policy", save("policy.toml", text), "--now", "2027-03-01T00:00:00Z"
    path = save("run.jsonl", run.end().data())
    assert auditctl.json("inspect", path, *flags, "--allow", "policy/tool", "--output", "report.json").code == 0
    assert auditctl("merge", "report.json", *flags).code == 0


@pytest.mark.parametrize(
    ("flags", "code"),
    [
        ((), 0),
        (("--seal-key", "desk.pub"), 0),
        (("--trust", "both.toml"), 0),
        (("--seal-key", "other.pub"), 1),
        (("--trust", "both.toml", "--signer", "other"), 1),
        (("--trust", "journals.toml"), 3),
    ],
)
def test_merge_counts_a_seal_only_under_its_own_keys(auditctl, flags, code):
    for name, key in (("desk", seal.ED25519), ("other", seal.P256)):
        auditctl("trust", "add", name, "--seal-key", save(f"{name}.pub", seal.public(key)), "--trust", "both.toml")
    auditctl("trust", "add", "runtime", *SIGNED, "--trust", "journals.toml")
    save("in/routing.json", FILES["routing.json"])
    auditctl("seal", "in", "--signing-key", save("desk.key", seal.private(seal.ED25519)), "--output", "seal")
    auditctl.json("inspect", "in", "--seal", "seal", "--seal-key", "desk.pub", "--output", "report.json")
    ran = auditctl.json("merge", "report.json", *flags)
    assert (ran.code, ran.result["authenticity"]) == (code, "unsigned" if code else "sealed")


@pytest.mark.parametrize("entry", ["bücher.example", "BÜCHER.example.", "xn--bcher-kva.example", "bü*.example"])
@pytest.mark.parametrize("host", ["xn--bcher-kva.example", "Bu\u0308cher\u3002example", "b%C3%BCcher.example"])
def test_the_spellings_of_a_host_are_one(auditctl, entry, host):
    path = save("run.jsonl", journal.Journal().call("get", f"GET https://{host}/").end().data())
    for key, code in (("deny_hosts", 2), ("allow_hosts", 0)):
        policy = save("policy.toml", f'version = 1\n[journal]\n{key} = ["{entry}"]\n')
        assert auditctl("inspect", path, *SIGNED, "--policy", policy).code == code
    assert len(auditctl.json("calls", path, *SIGNED, "--host", entry).report["calls"]) == 1
