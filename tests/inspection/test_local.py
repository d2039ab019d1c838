"""--local finds the runtimes' own folders. Every test here has a temporary home."""

from pathlib import Path

import pytest

from tests.harness import save
from tests.producers import claude_code, codex, copilot, gemini, opencode, pi

PLACES = {
    "claude-code": ("CLAUDE_CONFIG_DIR", ".claude", "projects/shop/a.jsonl", claude_code.Session().bash("ls").data()),
    "codex": ("CODEX_HOME", ".codex", "sessions/2027/01/15/rollout-a.jsonl", codex.mending().data()),
    "gemini": ("GEMINI_CLI_HOME", "", ".gemini/tmp/shop/chats/session-a.jsonl", gemini.Session().bash("ls").data()),
    "copilot": ("COPILOT_HOME", ".copilot", "session-state/a/events.jsonl", copilot.Session().bash("ls").data()),
    "pi": ("PI_CODING_AGENT_DIR", ".pi/agent", "sessions/--shop--/a.jsonl", pi.Session().bash("ls").data()),
    "opencode": ("XDG_DATA_HOME", ".local/share", "opencode/opencode.db", opencode.database_bytes()),
}


def test_each_folder_is_found_and_named(auditctl):
    for _, folder, name, data in PLACES.values():
        save(Path.home() / folder / name, data)
    (Path.home() / ".codex/archived_sessions").mkdir()  # an empty one is no fault
    ran = auditctl.json("runs", "--local")
    assert (ran.code, {run["runtime"] for run in ran.report["runs"]}) == (0, set(PLACES))
    assert [
        word for word in ("projects", "sessions", "chats", "session-state", "opencode") if word not in ran.err
    ] == []


@pytest.mark.parametrize("runtime", PLACES)
def test_a_variable_moves_the_folder(auditctl, monkeypatch, runtime):
    variable, folder, name, data = PLACES[runtime]
    save(Path.home() / folder / name, b"{ this one is not read")
    save(Path("moved[1]") / name, data)
    monkeypatch.setenv(variable, "moved[1]")
    ran = auditctl.json("runs", "--local")
    assert (ran.code, [run["runtime"] for run in ran.report["runs"]]) == (0, [runtime])


def test_without_the_flag_no_home_folder_is_read(auditctl):
    save(Path.home() / ".claude/projects/a.jsonl", claude_code.Session().bash("rm -rf ~").data())
    other = save("other.jsonl", pi.Session().bash("ls").data())
    assert [auditctl("risks", *words).code for words in ([], [other], [other, "--local"])] == [64, 0, 2]


def test_the_next_command_can_be_pasted(auditctl):
    save(Path.home() / ".claude/projects/a.jsonl", claude_code.Session().bash("rm -rf ~").data())
    command = next(line for line in auditctl("risks", "--local").out.splitlines() if "auditctl show" in line)
    assert "high: recursively deleted ~" in auditctl(*command.split()[1:]).flat


def test_finding_nothing_is_never_a_pass(auditctl):
    assert "It looked for" in auditctl("risks", "--local").err
    (Path.home() / ".claude/projects").mkdir(parents=True)
    assert auditctl.json("risks", "--local").codes == ["input/nothing"]
