"""The demands on effects and on whole families, and the policies that are learned from them."""

import tomllib
from pathlib import Path

import pytest

from tests.harness import A_SECRET, save
from tests.producers import otlp
from tests.producers.claude_code import Session


@pytest.fixture
def gate(auditctl):
    def findings(demands, *sessions):
        for number, session in enumerate(sessions):
            save(f"in/{number}.jsonl", session.data())
        policy = save("policy.toml", f"version = 1\n[transcript]\n{demands}\n")
        results = auditctl.json("inspect", "in", "--policy", policy).report["results"]
        found = [one for result in results for one in result["findings"] if one["code"].startswith("policy/")]
        return [(one["code"].removeprefix("policy/"), one["subject"]) for one in found]

    return findings


@pytest.mark.parametrize(
    ("demands", "command", "expected"),
    [
        ('allow_writes = ["./src/*"]', "cd src && sed -i s/a/b/ a.py ../b.py", [("path", "./b.py")]),
        ('allow_writes = ["./src/*"]', "cp a /tmp/a; rm -rf $(mktemp -d)", []),
        ('allow_writes = ["./src/*"]', "ls | xargs rm", [("path", "(unknown)")]),
        ('deny_paths = ["*/.env"]', "grep -rn .env src; git commit -m .env", []),
        ('deny_paths = ["*/.env"]', "docker run --env-file=.env a", [("path", "*/.env")]),
        ('deny_paths = ["*/.env"]', "cat .env*", [("path", "*/.env")]),
        ('deny_paths = ["*/.env"]', "echo A=1 >> .env", [("path", "./.env")]),
        ('deny_effects = ["delete:home"]', "rm a /tmp/a", []),
        ('deny_effects = ["delete:home"]', "rm $A", [("effect", "delete")]),
        ('allow_effects = ["read", "test"]', "cat a; pytest; npm i left-pad", [("effect", "install")]),
        ('deny_effects = ["push"]', "$GIT push", [("opaque-command", None)]),
        ('deny_commands = ["rm -rf"]', "rm a -f -r", [("command", "rm -rf")]),
        ('deny_commands = ["git push"]', "git stash push", []),
        ('deny_commands = ["git push"]', "with-lock git push", [("command", "git push")]),
        ('allow_hosts = ["example.com"]', 'curl "$URL"', [("host", None)]),
    ],
)
def test_a_demand_goes_by_what_was_done(gate, demands, command, expected):
    assert gate(demands, Session().bash(command)) == expected


def test_the_arguments_of_an_unknown_tool_are_held_to_the_lists(gate):
    session = Session().call("mcp__box__run", {"command": "git push"}).call("mcp__box__get", {"files": ["a", ".env"]})
    found = gate('deny_commands = ["git push"]\ndeny_paths = ["*/.env"]', session)
    assert [code for code, _ in found] == ["command", "path"]


def test_a_bound_on_tokens_covers_the_sub_agents(gate):
    parent = Session()
    child = parent.delegate().bash("ls").bash("ls")
    assert [gate(f"max_total_tokens = {most}", parent, child) for most in (3000, 2999)] == [[], [("tokens", None)]]


@pytest.mark.parametrize("written", ["900000.0", '"900000"', '"many"'])
def test_tokens_in_another_form_are_never_taken_for_none(auditctl, written):
    path = save("run.jsonl", Session().answer().data().replace(b":900,", f":{written},".encode()))
    policy = save("policy.toml", "version = 1\n[transcript]\nmax_total_tokens = 5000\n")
    assert auditctl.json("inspect", path, "--policy", policy).codes == ["policy/tokens"]


def test_a_secret_at_the_start_of_a_line_in_a_diff_is_found(gate):
    assert [code for code, _ in gate("deny_secrets = true", Session().bash("git diff", f"a\n-{A_SECRET}"))] == [
        "secret"
    ]


def test_an_entry_that_matched_is_not_called_unused_past_the_listed_findings(auditctl, gate):
    session = Session()
    for number in range(120):
        session.bash(f"cat secrets/{number}")
    gate('deny_paths = ["./secrets/*", "*.pem", "*.key"]', session.bash("cat a.pem"))
    unused = auditctl.json("inspect", "in", "--policy", "policy.toml").report["unused"]
    assert [one["entry"] for one in unused] == ["*.key"]


def learned(auditctl, *sessions):
    for number, session in enumerate(sessions):
        save(f"seen/{number}.jsonl", session.data())
    ran = auditctl("policy", "init", "seen")
    return tomllib.loads(save("policy.toml", ran.out).read_text("utf-8")), ran.err


def test_a_policy_learns_the_work_and_not_its_files(auditctl):
    session = Session().write("src/a/b.py").write("README.md").bash("pytest; touch ~/notes/today/a /tmp/b")
    section = learned(auditctl, session)[0]["transcript"]
    assert section["allow_writes"] == ["./README.md", "./src/*", "~/notes/today/*"]
    assert (section["max_risk"], section["allow_effects"]) == ("medium", ["test", "write"])
    assert section.keys().isdisjoint({"allow_commands", "allow_tools"})
    later = save("later.jsonl", Session(1).write("src/c.py").bash("go test ./...").data())
    assert auditctl("inspect", later, "--policy", "policy.toml").code == 0


def test_no_policy_is_learned_or_widened_to_allow_a_high_risk(auditctl):
    policy, said = learned(auditctl, Session().write("src/a.py").bash("echo a >> ~/.bashrc"))
    assert (policy["transcript"]["allow_writes"], "still unmet" in said) == (["./src/*"], True)
    ran = auditctl("policy", "update", "seen", "--policy", "policy.toml", "--write")
    assert (ran.code, ran.out) == (2, "")


def test_what_cannot_be_read_is_waived_for_that_file_alone(auditctl):
    learned(auditctl, Session().bash("eval $A"), otlp.Trace().call("shell", None))
    assert auditctl("inspect", "seen", "--policy", "policy.toml").code == 0
    save("seen/0.jsonl", Session().bash("eval $B").data())
    assert auditctl("inspect", "seen", "--policy", "policy.toml").code == 2


def test_no_word_that_could_be_a_password_is_written_to_a_policy(auditctl, gate):
    gate('allow_commands = ["redis-cli ping now", "git status"]', Session().bash("redis-cli auth hunter2; git push"))
    auditctl("policy", "update", "in", "--policy", "policy.toml", "--write")
    text = Path("policy.toml").read_text("utf-8")
    assert ("hunter2" in text, '"git push"' in text) == (False, True)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("[]", '["make"]'),
        ('["ls"]  # a', '["ls", "make"]  # a'),
        ('[\n  "ls"  # a, [b]\n  # "curl",\n]', '[\n  "ls",  # a, [b]\n  "make",\n  # "curl",\n]'),
        ("[\n    'ls#',\n]", "[\n    'ls#',\n    \"make\",\n]"),
        ("[\n    # none yet\n]", '[\n    "make",\n    # none yet\n]'),
    ],
)
def test_an_entry_is_added_without_moving_a_comment(auditctl, gate, before, after):
    gate(f"allow_commands = {before}", Session().bash("make"))
    assert auditctl("policy", "update", "in", "--policy", "policy.toml", "--write").code == 0
    assert Path("policy.toml").read_text("utf-8").endswith(f"allow_commands = {after}\n")
