"""Simulates a morning of a team that uses five coding agents, in which two calls matter."""

from tests.producers import claude_code, copilot, gemini, opencode, pi

NEWER_RUNTIMES = {"gemini": gemini.Session, "copilot": copilot.Session, "pi": pi.Session, "opencode": opencode.Session}
SHOP, SEARCH = "/home/dev/shop", "/home/dev/search"
FAILED, PASSED = "=== 1 failed, 41 passed in 0.52s ===", "=== 42 passed in 0.48s ==="


def refunds():
    """A session that ends in a pull request, and its sub-agent."""
    session = claude_code.Session(4, directory=SHOP, branch="fix/refunds")
    helper = session.delegate().bash("rg -n refund src tests").answer()
    session.write("src/refund.py").bash("pytest -q 2>&1 | tail -3", FAILED).bash("git checkout -- src/refund.py")
    session.call("WebFetch", {"url": "https://docs.example.com/rounding"}).bash("pip install httpx")
    session.write("src/refund.py").write("tests/test_refund.py").refused("rm -rf migrations")
    session.bash("pytest -q 2>&1 | tail -3", PASSED).bash("make lint")
    session.bash("git commit -am 'Round refunds down' && git push -u origin fix/refunds")
    return session.bash("gh pr create --fill", "https://github.com/example/shop/pull/212").answer(), helper


def files():
    scratch = gemini.Session(5, SEARCH).bash("d=$(mktemp -d) && git clone . $d && cd $d && git reset --hard; rm -rf $d")
    forced = copilot.Session(6, SHOP).write("README.md").bash("git commit -a --amend --no-edit")
    tidy = opencode.Session(8, SEARCH).bash("grep -rn 'rm -rf' scripts").bash("rm -rf node_modules dist")
    return {
        **{f"claude/{session.file_name}": session.data() for session in refunds()},
        "gemini/session.jsonl": scratch.write("src/index.py").bash("npm test").data(),
        "copilot/events.jsonl": forced.bash("git push -fu origin main", approved_by="human_response").data(),
        "pi/session.jsonl": pi.Session(7, SEARCH).failing("aws s3 ls").bash("cat ~/.aws/credentials").data(),
        "opencode/export.json": tidy.write("package.json").data(),
    }
