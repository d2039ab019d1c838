"""The story of a run, and the demand that its tests passed."""

import pytest

import auditctl as api
from tests.harness import FIXTURES, save
from tests.producers.claude_code import Session

TEAM = FIXTURES / "team"
GO_FAILED = "--- FAIL: TestTotal (0.00s)\nFAIL\nFAIL\texample.com/shop\t0.012s"
GO_PASSED = "ok  \texample.com/shop\t0.012s"


@pytest.fixture
def story(auditctl):
    def told(*sessions):
        for session in sessions:
            save(f"in/{session.file_name}", session.data())
        return auditctl.json("show", "in").report["runs"][0]["story"]

    return told


def test_a_story_covers_all_that_a_run_did():
    parent, child = api.show(TEAM, pull_requests=212).answers["runs"]
    expected = {
        "changed": ["./src/refund.py", "./tests/test_refund.py"],
        "deleted": [],
        "commits": 1,
        "pushes": 1,
        "hosts": ["docs.example.com"],
        "installed": ["httpx"],
        "tests": "passed",
        "risks": {"high": 0, "medium": 1, "low": 0},
    }
    assert ({name: parent["story"][name] for name in expected}, "story" in child) == (expected, False)


@pytest.mark.parametrize(
    ("command", "output", "is_error", "result"),
    [
        ("go test ./...", "", False, "passed"),
        ("cd api && go test ./...", "", True, "failed"),
        ("go test ./... | tail -5", GO_FAILED, False, "failed"),
        ("go test ./... | tail -5", GO_PASSED, False, "passed"),
        ("go test ./... | head -5", GO_PASSED, False, "unknown"),
        ("go test ./... | tail -5", "", False, "unknown"),
        ("set -o pipefail; go test ./... | tail -5", "", False, "passed"),
        ("pytest || true", "", False, "unknown"),
        ("pytest; echo done", "\x1b[31m== 2 failed, 3 passed in 0.10s ==\x1b[0m", False, "failed"),
        ("ruff check && pytest", "", True, "unknown"),
        ("npm test 2>&1 | tail", "Tests:       1 failed, 9 passed, 10 total", False, "failed"),
        ("cargo test | tail", "test result: ok. 3 passed; 0 failed", False, "passed"),
        ("pytest", None, False, "unknown"),
        ("pytest && touch a.py", "", False, "stale"),
        ("pytest && touch /tmp/done", "", False, "passed"),
        ("echo pytest", "", False, None),
    ],
)
def test_the_result_of_the_tests(story, command, output, is_error, result):
    assert story(Session().bash(command, output, is_error=is_error))["tests"] == result


@pytest.mark.parametrize(
    ("after", "result"), [("git commit -am a", "passed"), ("git pull", "stale"), ("rm a", "stale")]
)
def test_a_later_change_makes_them_stale(story, after, result):
    assert story(Session().bash("pytest").bash(after))["tests"] == result


@pytest.mark.parametrize(("work", "codes"), [("pytest", []), ("touch b.py", ["policy/tests"])])
def test_require_tests_goes_by_the_whole_family(auditctl, story, work, codes):
    parent = Session().write("a.py").bash("ls" if work == "pytest" else "pytest")
    story(parent, parent.delegate().bash(work))
    policy = "--policy", save("policy.toml", "version = 1\n[transcript]\nrequire_tests = true\n")
    assert auditctl.json("inspect", "in", *policy).codes == codes
    shares = [save(f"{one}.json", auditctl.json("inspect", "in", *policy, "--shard", f"{one}/2").out) for one in (1, 2)]
    assert auditctl.json("merge", *shares, *policy).codes == codes


def test_the_latest_ten_are_told(auditctl):
    for seed in range(12):
        save(f"in/{seed}.jsonl", Session(seed).write(f"file{seed}.py").data())
    ran = auditctl("show", "in")
    assert ("file1.py" in ran.out, "file2.py" in ran.out, "latest 10 of 12" in ran.flat) == (False, True, True)


def test_the_comment_for_a_pull_request_is_short_and_private(auditctl):
    ran = auditctl("show", TEAM, "--pr", "212", "--format", "markdown")
    assert "- **Tests**: passed, after the last change" in ran.out
    assert (len(ran.out.splitlines()) < 15, "mend the failing" in ran.out, "Round refunds" in ran.out) == (1, 0, 0)
