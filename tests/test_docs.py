"""The README, the manual and the fixtures are those of today's product."""

import re
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest

from auditctl.kinds.registry import KINDS, all_rules, policy_sections
from tests.harness import FIXTURES, NOW, ROOT, needs, posix_only, save
from tests.producers import fixtures, journal
from tests.tools import manual

README = (ROOT / "README.md").read_text("utf-8")


@pytest.fixture
def shell(on_path):
    shutil.copytree(FIXTURES, "fixtures")
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    return lambda command: subprocess.run(command, shell=True, **streams)


def examples(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", (manual.FOLDER / page).read_text("utf-8"))


def follow(shell, page):
    """Runs the page's console sessions in order. A line of three dots stands for any number of lines."""
    session = "".join(examples(page, "console"))
    steps = re.findall(r"(?m)^\$ (.*\n(?:    [-|].*\n)*)((?:(?!\$ ).*\n)*)", session)
    assert steps
    for command, shown in steps:
        done = shell(command)
        pattern = "(?:.*\n)*".join(map(re.escape, re.split(r"(?m)^\.\.\.\n", shown)))
        assert done.returncode in (0, 1, 2), (command, done.stdout)
        assert re.fullmatch(pattern, done.stdout), (command, done.stdout)


@pytest.mark.parametrize(
    "page", ["../README.md", "auditctl-risks.md", "auditctl-agents.md", "auditctl-triage.md", "auditctl-runs.md"]
)
def test_the_examples_show_real_output(shell, page):
    follow(shell, page)


def test_the_readmes_first_answer_is_about_the_users_own_agents(shell, tmp_path, monkeypatch):
    shutil.copytree(FIXTURES / "team/pi", tmp_path / "home/.pi/agent/sessions")
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("USERPROFILE", str(tmp_path / "home"))
    _install, ask = examples("../README.md", "sh")[0].splitlines()
    done = shell(ask.removeprefix(".venv/bin/"))
    assert (done.returncode, "read ~/.aws/credentials" in done.stdout) == (2, True)


@posix_only
def test_the_pipe_from_an_agent_keeps_a_copy_and_fails_the_job(shell):
    (script,) = examples("auditctl-agents.md", "sh")
    save("job.sh", f"claude() {{ cat fixtures/agent-run.jsonl; }}\n{script}")
    shutil.copy("fixtures/agent-policy.toml", ".")
    assert shell("bash job.sh").returncode == 2
    assert Path("run.jsonl").read_bytes() == (FIXTURES / "agent-run.jsonl").read_bytes()


def test_the_row_that_the_development_page_shows_is_in_the_table():
    (row,) = examples("auditctl-development.md", "python")
    assert row.strip() in (ROOT / "auditctl/effects/programs/databases.py").read_text("utf-8")


@needs("openssl")
def test_the_answer_to_an_auditor_can_be_followed(shell):
    follow(shell, "auditctl-auditor.md")


@needs("cosign")
@needs("jq")
@needs("openssl")
@needs("sha256sum")
def test_the_auditors_page_can_be_followed(shell):
    follow(shell, "auditctl-seals.md")


def test_the_gate_guide_leads_to_a_green_job_that_a_new_fault_turns_red(shell, tmp_path):
    follow(shell, "auditctl-gate.md")
    (job,) = re.findall(r"- (auditctl inspect .*\n.*)", "".join(examples("auditctl-gate.md", "yaml")))
    command = " ".join(job.split())
    assert shell(command).returncode == 0
    added = journal.interrupted().write(tmp_path / "runs/new")
    assert shell(command).returncode == 2
    added.unlink()
    next(tmp_path.glob("runs/shop/.symbiont/governed/*.jsonl")).unlink()
    assert "journal/missing" in shell(command).stdout


@needs("parallel")
def test_the_manuals_examples_run(shell):
    commands = re.findall(r"(?m)^((?:.*\\\n)*.+)", "".join(examples("auditctl.md", "sh")))
    assert len(commands) == 13
    assert [(command, shell(command).returncode) for command in commands] == [(command, 0) for command in commands]


def test_the_manuals_trust_file_and_policy_work(auditctl):
    trust, policy = examples("auditctl-config.md", "toml")
    ran = auditctl.json(
        "inspect", FIXTURES / "run.jsonl", "--trust", save("trust", trust), "--policy", save("policy", policy), *NOW
    )
    assert (ran.result["signer"], "policy/tool" in ran.codes) == ("demo", True)


def test_the_example_of_the_api_holds(monkeypatch):
    monkeypatch.chdir(ROOT)
    (example,) = examples("auditctl-api.md", "python")
    assert "assert" in example
    exec(example, {})


def test_the_manual_has_every_policy_key():
    documented = set(re.findall(r"`(\w+)", (manual.FOLDER / "auditctl-config.md").read_text("utf-8")))
    assert {key for section in policy_sections().values() for key in section.members} <= documented


def test_the_manual_has_every_finding_code_and_the_facts_of_every_kind():
    text = "".join(page.read_text("utf-8") for page in manual.PAGES)
    explained = set(re.findall(r"- `([\w/-]+)` \(", text))
    assert [rule.code for rule in all_rules() if f"`{rule.code}`" not in text] == []
    assert [one.code for one in all_rules() if not {one.code, re.sub(r"\w+/", "KIND/", one.code)} & explained] == []
    assert set(re.findall(r"generated: members (\w+)", text)) == {"report", *KINDS} - {"backend"}
    assert "### BackendFacts" in text
    assert "../shared" not in text + README


each_page = pytest.mark.parametrize("page", manual.PAGES, ids=lambda page: page.name)


@each_page
def test_each_page_is_current_installed_and_listed(page):
    roff = manual.roff_path(page)
    assert page.read_text("utf-8") == manual.regenerated(page), "run python -m tests.tools.manual"
    assert roff.read_text("utf-8").endswith(manual.stamp(page)), "run python -m tests.tools.manual"
    wheel = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]["targets"]["wheel"]
    assert wheel["shared-data"][f"man/roff/{roff.name}"] == f"share/man/man{roff.suffix[1:]}/{roff.name}"
    assert f"(man/{page.name})" in README


@needs("pandoc")
@each_page
def test_each_roff_page_is_what_pandoc_makes(page):
    stored, made = manual.roff_path(page).read_text("utf-8"), manual.roff(page)
    if re.findall(r"Pandoc [\d.]+", stored) != re.findall(r"Pandoc [\d.]+", made):
        pytest.skip("another release of pandoc made the stored page")
    assert stored == made


@pytest.mark.parametrize("page", [ROOT / "README.md", *manual.PAGES], ids=lambda page: page.name)
def test_every_link_leads_to_a_file_and_a_heading(page):
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        text = (page.parent / (path or page.name)).read_text("utf-8")
        headings = {heading.lower().replace(" ", "-") for heading in re.findall(r"(?m)^#+ (.*)", text)}
        assert not anchor or anchor in headings, (path, anchor)


@needs("mandoc")
def test_the_manual_is_sound_roff():
    pages = map(manual.roff_path, manual.PAGES)
    assert subprocess.run(["mandoc", "-T", "lint", "-W", "warning", *pages], capture_output=True).stdout == b""


@posix_only
def test_the_fixtures_are_the_simulators():
    stored = {
        path.relative_to(FIXTURES).as_posix(): path.read_bytes() for path in FIXTURES.rglob("*") if path.is_file()
    }
    assert stored == fixtures.files(), "run python -m tests.producers.fixtures"


@pytest.mark.parametrize("package", ["runs", "queries", "reporters"])
def test_the_code_that_serves_every_source_of_runs_names_no_format(package):
    sources = "".join(path.read_text("utf-8") for path in (ROOT / "auditctl" / package).rglob("*.py"))
    assert re.findall(r"(?i)journal|symbiont|kinds\.transcript|\"transcript|claude|codex|otlp|gemini", sources) == []
