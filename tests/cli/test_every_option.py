"""Every option of every command has its own effect, or is refused. A new one needs a scenario and an effect here."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from auditctl.inspection import plans
from tests.harness import FIXTURES, SIGNED, save
from tests.producers import capsule, catalog, claude_code, journal, seal
from tests.tools import reference

ONCE = capsule.with_lamport(capsule.digested(capsule.content()))
FAILED = journal.Journal().think().call("refund", "POST https://shop.example.com/refunds", error="declined").end()
# A waiver that has expired is a warning under every command, which gives --strict, --allow and --now work to do.
WARNS = '[[waiver]]\ncode = "policy/tool"\nreason = "old"\nexpires = 2020-01-01\n'
JOURNAL = "fixtures/interrupted.jsonl"

# For each command, arguments with which it does its usual work.
USUAL = {
    "inspect": "failed.jsonl fixtures/capsule.json once.json",
    "status": "failed.jsonl --since 2018-01-01",
    "waive": "failed.jsonl --reason fine --policy waivers.toml",
    "policy update": "failed.jsonl",
    "journal review": "project --outcome failed --rationale seen --evidence list.txt --effects-stopped",
    "risks": "failed.jsonl",
    "show": "failed.jsonl",
    "runs": "failed.jsonl",
    "calls": "failed.jsonl",
    "merge": "report.json",
    "explain": "journal/empty",
    "schema": "",
    "diff": "failed.jsonl fixtures/run.jsonl",
    "seal": "failed.jsonl --statement --output statement.json",
    "policy init": "failed.jsonl",
    "trust retire": "demo --trust keys.toml --at 2027-01-01",
    "trust remove": "demo --trust keys.toml",
    "journal calls": "failed.jsonl",
    "journal timeline": "failed.jsonl",
    "journal tree": "failed.jsonl",
    "journal list": "failed.jsonl fixtures/capsule.json once.json",
    "journal checkpoint": "failed.jsonl",
    "projection reduce": "fixtures/projection.json",
    "projection timeline": "fixtures/session.zip",
    "capsule challenge": "fixtures/capsule.json",
    "catalog list": "fixtures/catalog.json",
    "catalog permits": "fixtures/catalog.json POST /api/notes/c1",
    "catalog diff": "fixtures/catalog.json fixtures/catalog.json",
    "catalog coverage": "fixtures/catalog.json --openapi openapi.json",
    "trust add": "new --trust keys.toml",
    "trust list": "",
    "trust revoke": "demo --trust keys.toml",
}
# What follows the bar is added to what precedes it, in which {} stands for the command's usual arguments. A scenario
# for one command stands before that for the option in general.
SCENARIOS = {
    "--public-key": f"{{}} | {journal.OTHER_KEY}",
    "--hmac-key-file": "{} | fixtures/capsule.key",
    "--fingerprint": f"{{}} | {ONCE['signature']['fingerprint']}",
    "--trust": "{} | keys.toml",
    "--run-id": "{} | 11111111-1111-1111-1111-111111111111",
    "--tenant": "{} | another",
    "--project": "{} | another",
    "--policy": "{} --strict | warns.toml",
    "--allow": "{} --policy warns.toml --strict | policy/waiver-expired",
    "--strict": "{} --policy warns.toml |",
    "--now": "{} --policy warns.toml --strict | 2019-01-01T00:00:00Z",
    "--show-text": "{} |",
    "--format": "{} --policy warns.toml --strict | json",
    "--output": "{} | written",
    "--files-from": "{} | list.txt",
    "--kind": "{} | catalog",
    "--transcripts": f"{{}} fixtures/agents --public-key {journal.KEY} |",
    "seal --transcripts": f"fixtures/agents --statement --output statement.json --public-key {journal.KEY} |",
    "--local": "{} |",
    "--max-risk": "{} fixtures/team | low",
    "--branch": "fixtures/team/claude | other",
    "--pr": "{} | 7",
    "--does": "{} | push",
    "--risk": "{} | upload",
    "--exclude": "{} | failed*",
    "--jobs": "{} --jobs 1 | 2",
    "--signatures": f"{{}} --public-key {journal.KEY} --format json | last",
    "--storage": "{} |",
    "--checkpoint": "{} | seen.json",
    "--details": "{} |",
    "--backend": "{} | shared",
    "--shard": "{} | 1/2",
    "--since": "{} | 2030-01-01",
    "--until": "{} | 2020-01-01",
    "--agent": "{} | other",
    "--tool": "{} | other",
    "--host": "{} | other",
    "--status": "{} | completed",
    "--invocation": "{} | other",
    "--trust-state": "{} | quarantined_import",
    "--against": "{} | once.json",
    "--category": "{} | sync",
    "--agent-safe": "{} |",
    "--user-only": "{} |",
    "--action": "fixtures/catalog.json | add-note",
    "--exclusions": "{} | excluded.txt",
    "--openapi": "fixtures/catalog.json | openapi.json",
    "--not-after": f"{{}} --public-key {journal.OTHER_KEY} | 2027-01-01",
    "--signer": "{} | absent",
    "--baseline": "{} | report.json",
    "--report": "{} | json=written",
    "--run": "{} | ffff",
    "--last": "fixtures/fleet |",
    "--show-arguments": "{} |",
    "--by": "{} | agent",
    "--runtime": "{} | other",
    "--model": "{} | other",
    "--cause": "{} | journal/empty",
    "--prices": "{} | prices.json",
    "--file": "{} | other",
    "--command": "{} | git",
    "--approver": "{} | other",
    "--writes": "fixtures/run.jsonl |",
    "--denied": "{} |",
    "--unapproved": "fixtures/run.jsonl |",
    "--at": "demo --trust keys.toml | 2020-01-01",
    "trust retire --format": "{} | json",
    "trust retire --trust": "demo --at 2027-01-01 | keys.toml",
    "trust remove --format": "{} | json",
    "trust remove --trust": "demo | keys.toml",
    "policy init --signatures": f"{{}} --public-key {journal.KEY} --tenant a --format json | last",
    "policy init --output": f"{{}} --public-key {journal.KEY} | written",
    "journal list --show-text": "{} --details |",
    "journal list --storage": "{} --details |",
    "projection reduce --baseline": "{} --policy warns.toml --strict | warned.json",
    "--seal": "{} | report.json",
    "--seal-key": "{} | desk.pub",
    "--signing-key": "failed.jsonl --output statement.json | desk.key",
    "--statement": "failed.jsonl --output statement.json |",
    "seal --output": "failed.jsonl --statement | written",
    "explain --format": "{} | json",
    "schema --format": "{} | sarif",
    "trust add --format": f"{{}} --public-key {journal.OTHER_KEY} | json",
    "trust add --trust": f"new --public-key {journal.OTHER_KEY} | keys.toml",
    "trust list --format": "{} | json",
    "trust revoke --format": "{} | json",
    "trust revoke --trust": "demo | keys.toml",
    "journal checkpoint --signatures": f"{{}} absent.jsonl --public-key {journal.KEY} --format json | last",
    "journal checkpoint --output": f"{{}} --public-key {journal.KEY} | written",
    "merge --allow": "warned.json --policy warns.toml --strict | policy/waiver-expired",
    "merge --strict": "warned.json --policy warns.toml |",
    "merge --now": "warned.json --policy warns.toml | 2019-01-01T00:00:00Z",
    "merge --format": "{} | json",
    "capsule challenge --trust": "{} | secret.toml",
    "capsule challenge --fingerprint": f"once.json | {ONCE['signature']['fingerprint']}",
    # A key of another algorithm is applied too: it replaces the trust file's, and is refused if it is none.
    "capsule challenge --public-key": "{} | fixtures/capsule.key",
}
KEYED = f"--public-key {journal.KEY}"
CAPSULE_TO_WAIVE = "fixtures/capsule.json --hmac-key-file fixtures/capsule.key --reason fine --policy waivers.toml"
SCENARIOS |= {
    "status --since": "failed.jsonl | 2030-01-01",
    "waive --reason": f"failed.jsonl {KEYED} --policy waivers.toml | fine",
    "waive --policy": f"failed.jsonl {KEYED} --reason fine | waivers.toml",
    "waive --allow": f"{{}} {KEYED} | journal/unknown-effect",
    "waive --strict": f"stopped.jsonl {KEYED} --reason fine --policy waivers.toml |",
    "waive --now": f"{{}} {KEYED} --expires 2020-01-01 | 2019-01-01T00:00:00Z",
    "waive --baseline": f"{{}} {KEYED} | report.json",
    "waive --storage": f"{{}} {KEYED} |",
    "waive --run": f"{{}} {KEYED} | ffff",
    "waive --tenant": f"{CAPSULE_TO_WAIVE} | a",
    "waive --project": f"{CAPSULE_TO_WAIVE} | a",
    "--code": f"{{}} {KEYED} | journal/empty",
    "--expires": f"{{}} {KEYED} | 2020-01-01",
    "--write": f"{{}} {KEYED} --policy narrow.toml |",
    "policy update --policy": "{} | warns.toml",
    "policy init --transcripts": f"fixtures/agents {KEYED} |",
    "policy update --transcripts": f"fixtures/agents {KEYED} |",
    "waive --by": f"{{}} {KEYED} | ''",
    "risks --max-risk": "{} --format json | low",
    "waive --max-risk": "fixtures/team --run 0815 --reason fine --policy waivers.toml | low",
    "seal --max-risk": "fixtures/team --statement --output statement.json | low",
    "merge --max-risk": "{} | low",
    "risks --details": "fixtures/team many.jsonl |",
    "show --details": "fixtures/fleet |",
    "risks --show-arguments": "fixtures/team |",
    "risks --last": "fixtures/team |",
    "show --last": "fixtures/team |",
    "show --prices": "{} --format json | prices.json",
    "policy update --signatures": f"{{}} {KEYED} --tenant a --format json | last",
    "policy update --output": f"{{}} {KEYED} | written",
    "journal review --output": f"{{}} {KEYED} | written",
    "journal review --now": "{} | never",
    "--outcome": f"project {KEYED} --rationale seen --evidence list.txt --effects-stopped | failed",
    "--rationale": f"project {KEYED} --outcome failed --evidence list.txt --effects-stopped | seen",
    "--evidence": f"project {KEYED} --outcome failed --rationale seen --effects-stopped | list.txt",
    "--effects-stopped": f"project {KEYED} --outcome failed --rationale seen --evidence list.txt |",
}
for name in (
    *("journal calls", "journal timeline", "journal tree", "journal checkpoint"),
    *("diff", "policy init", "policy update", "seal", "waive"),
):
    SCENARIOS[f"{name} --hmac-key-file"] = "{} | absent.key"
    SCENARIOS[f"{name} --fingerprint"] = "{} | none"
for name in ("status", "runs", "calls", "risks", "show"):
    SCENARIOS[f"{name} --signatures"] = f"{{}} --public-key {journal.KEY} --format json | all"
    SCENARIOS[f"{name} --show-text"] = "{} --details |"
for name in ("risks", "show"):
    SCENARIOS[f"{name} --show-text"] = "{} --format json |"

KEY_FLAG = r"exit 1|Added 'new'|verified nothing|unsigned kind|signature was asked for"
NO_MATCH = "0 match|no calls|0 calls|no run fits"
# A pattern for what can be observed with the option and not without it. After a minus, it is the other way round.
EFFECTS = {
    "--public-key": f"{KEY_FLAG}|as a private key is",
    "--hmac-key-file": f"{KEY_FLAG}|cannot read the HMAC key|1 to look at|needs a look|authentic; the challenge",
    "--fingerprint": f"{KEY_FLAG}|a fingerprint is|1 clean|2 files are not|authentic; the challenge",
    "--trust": rf"{KEY_FLAG}|exit 2|1 to look at|needs a look|(is|in) keys\.toml",
    "--run-id": "exit 1|held to --run-id",
    "--tenant": "exit 1|trust/unanswered",
    "--project": f"exit 1|trust/unanswered|{NO_MATCH}",
    "--signer": "has no key named 'absent'",
    "--policy": "policy/waiver-expired|made without a policy|verdict is attention",
    "--allow": "waived policy/waiver-expired|Policy met|exit 0",
    "--strict": "exit 2|Policy not met by",
    "--now": "-policy/waiver-expired",
    "--baseline": r"\d new, \d known|exit 64 .*baseline",
    "--checkpoint": "evidence is gone|made without a checkpoint",
    "--storage": "journal/storage",
    "--seal": "exit 64 .* seal",
    "--seal-key": "--seal-key verifies a seal|Added 'new'",
    "--show-text": "Recorded: declined|CLAIM-TEXT|Objective|--show-text adds nothing",
    "--show-arguments": "note=PRIVATE-TEXT",
    "--details": r"Line Effect|Signer nobody|Limits ",
    "--format": r'"(schema|code|path)": |takes one of',
    "--output": "written: True",
    "--report": "written: True",
    "--jobs": r"jobs: \[2",
    "--signatures": '"signatures_checked": 1,',
    **{f"{name} --signatures": '"signatures_checked": 12,' for name in ("status", "runs", "calls", "risks", "show")},
    **dict.fromkeys(("risks --show-text", "show --show-text"), "declined"),
    "--local": "--local found no transcripts",
    "--max-risk": "discard-work is above the limit|files need a look|policy/risk|exit 2|must be the same",
    "risks --max-risk": '"max_risk": "low"',
    "status --max-risk": "discarded work",
    "waive --by": "--by must name",
    "risks --details": "/opt/19",
    "show --details": "-these are the latest 10",
    "risks --show-arguments": "git push -fu",
    "risks --last": "1 run, 3 calls",
    "show --last": "PASS OpenCode in",
    "show --prices": '"cost": ',
    "risks --writes": "1 run, 1 call",
    "risks --denied": NO_MATCH,
    "risks --unapproved": "1 run, 2 calls",
    **dict.fromkeys(("--branch", "--pr", "--does", "--risk"), NO_MATCH),
    "status --since": "no runs",
    "status --storage": "and 1 more",
    "policy update --transcripts": "4 unproven",
    **dict.fromkeys(
        (f"status {flag}" for flag in ("--seal", "--seal-key", "--checkpoint", "--shard")), "takes no seal"
    ),
    **dict.fromkeys((f"waive {flag}" for flag in ("--reason", "--policy", "--strict", "--now")), r"Added \d waiver"),
    **dict.fromkeys((f"waive {flag}" for flag in ("--public-key", "--tenant", "--project")), "is invalid"),
    **dict.fromkeys(("waive --allow", "waive --baseline"), "nothing to waive"),
    "waive --run-id": "is invalid",
    "waive --trust": r"Added \d waiver",
    "waive --storage": "journal/storage",
    "waive --run": "no run here has an id",
    "--code": "no journal/empty needs attention",
    "--expires": "has passed",
    "--write": "narrow.toml was updated",
    "journal review --trust": "snapshot_hash",
    "journal review --now": "--now takes",
    "--outcome": '"outcome": "failed"',
    "--rationale": '"rationale": "seen"',
    "--evidence": '"reference": "list.txt"',
    "--effects-stopped": '"effects_stopped": true',
    "--files-from": "88ca38c5|no --files-from",
    "--kind": "input/unexpected-kind|files are unreadable",
    "--transcripts": r"4 (transcripts|clean|files)|5 runs",
    "--exclude": "input/nothing|2 capsules|0 runs",
    "--backend": "backend/not-a-directory",
    "--shard": "share 1 of 2",
    "--by": "█",
    "--prices": "Cost",
    "--runtime": "--runtime takes one of",
    "--run": "input/nothing",
    "--last": "-pick one with --run|calls in 2[0-9] runs|2[0-9] runs",
    "--writes": "1 write in 1 run",
    "--denied": "no denied calls",
    "--unapproved": "2 unapproved calls",
    "--signing-key": "seals 1 file",
    "--statement": "lists 1 file",
    "--trust-state": '"trust_state":"quarantined_import"',
    "--against": "against the newer capsule",
    "--exclusions": "exclusion list|is excluded",
    "--category": "1 action:",
    "--agent-safe": "4 actions: 4 agent-safe",
    "--user-only": "2 actions: 2 user-only",
    "--action": "add-note is permitted",
    "--openapi": "3 of 3 writes decided",
    "--not-after": "until 2027-01-01",
    "--at": "until 2020-01-01",
    **dict.fromkeys(("--since", "--until", "--agent", "--tool", "--host", "--status", "--invocation"), NO_MATCH),
    **dict.fromkeys(("--model", "--cause", "--file", "--command", "--approver"), NO_MATCH),
}
OPTIONS = [
    (" ".join(words), parameter.opts[0])
    for words, command in reference.all_commands().items()
    for parameter in command.params
    if parameter.param_type_name == "option"
]


@pytest.fixture
def outcome(auditctl, monkeypatch):
    """Runs a command line on fresh files, and returns all that a user could observe, with the workers that it had."""
    shutil.copytree(FIXTURES, "fixtures")
    save("failed.jsonl", FAILED.data())
    save("stopped.jsonl", journal.Journal().think().end("Timeout").data())
    FAILED.write(Path("project"))
    save(FAILED.companion(Path("project"), "jsonl"), FAILED.claim())
    many = claude_code.Session()
    for number in reversed(range(20)):
        many.bash(f"touch /opt/{number}")
    save("many.jsonl", many.data())
    save("narrow.toml", "version = 1\n[journal]\nallow_tools = []\n")
    save("empty.toml", "version = 1\n")
    save("once.json", ONCE)
    save("warns.toml", "version = 1\n" + WARNS)
    save("secret.toml", 'version = 1\n[[key]]\nname = "s"\nhmac_key_file = "fixtures/capsule.key"\n')
    save("prices.json", {"example-model": {"input_cost_per_token": 1, "output_cost_per_token": 2}})
    save("list.txt", JOURNAL)
    save("desk.key", seal.private(seal.P256))
    save("desk.pub", seal.public(seal.P256))
    save("excluded.txt", "POST /api/notes/{sContainerId}\n")
    save("openapi.json", catalog.openapi(catalog.catalog()))
    auditctl("journal", "checkpoint", "fixtures/run.jsonl", "fixtures/family", *SIGNED, "--output", "seen.json")
    stored = "inspect", "failed.jsonl", "fixtures/catalog.json", "--format", "json"
    auditctl(*stored, "--output", "report.json")
    auditctl(*stored, "--policy", "warns.toml", "--output", "warned.json")
    jobs, inspect_targets = [], plans.inspect_targets

    def counting(targets, context, progress):
        jobs.append(context.jobs)
        return inspect_targets(targets, context, progress)

    monkeypatch.setattr(plans, "inspect_targets", counting)

    def run(line):
        save("keys.toml", f'version = 1\n[[key]]\nname = "demo"\ned25519 = "{journal.KEY}"\n')
        jobs.clear()
        Path("statement.json").unlink(missing_ok=True)
        Path("waivers.toml").unlink(missing_ok=True)
        if line.startswith("policy update"):
            monkeypatch.setenv("AUDITCTL_POLICY", "empty.toml")
        ran = auditctl(*shlex.split(line))
        assert ran.code != 70, ran.err
        assert "No such option" not in ran.err
        said = " ".join((ran.err + ran.out).split())
        return f"exit {ran.code} {said} jobs: {jobs} written: {Path('written').exists()}"

    return run


@pytest.mark.parametrize(("command", "option"), OPTIONS)
def test_the_option_is_applied_or_refused(outcome, command, option):
    before, _, value = (SCENARIOS.get(f"{command} {option}") or SCENARIOS[option]).partition("|")
    line = f"{command} {before.format(USUAL[command])}"
    effect = EFFECTS.get(f"{command} {option}") or EFFECTS[option]
    without, with_it = outcome(line), outcome(f"{line} {option} {value}")
    if effect.startswith("-") and not effect.startswith("--"):
        effect, without, with_it = effect[1:], with_it, without
    assert set(re.findall(f"({effect})", with_it)) - set(re.findall(f"({effect})", without)), (without, with_it)


@pytest.mark.parametrize("words", reference.all_commands(), ids=" ".join)
def test_a_single_demand_cannot_be_given_twice(auditctl, words):
    for parameter in reference.all_commands()[words].params:
        option = parameter.opts[0]
        if parameter.param_type_name == "argument" or parameter.is_flag or parameter.multiple:
            continue
        if option not in ("--format", "--output", "--jobs", "--now"):
            ran = auditctl(*words, option, "one", f"{option}=two")
            assert (ran.code, f"{option} was given twice" in ran.err) == (64, True)


def test_the_same_value_or_a_later_format_is_no_fault(auditctl):
    policy = "--policy", FIXTURES / "policy.toml"
    ran = auditctl.json("inspect", FIXTURES / "run.jsonl", *SIGNED, *policy, *policy, "--format", "html")
    assert ran.codes.count("policy/tool") == 1
