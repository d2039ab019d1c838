"""The README, the manual and the fixtures are those of today's product."""

import os
import re
import shutil
import subprocess
import tomllib

import pytest

from auditctl.kinds.registry import policy_sections
from tests.harness import FIXTURES, NOW, ROOT, needs, save
from tests.producers import fixtures, journal
from tests.tools import manual

README = (ROOT / "README.md").read_text("utf-8")


@pytest.fixture
def shell(on_path):
    shutil.copytree(FIXTURES, "fixtures")
    return lambda command, **options: subprocess.run(command, shell=True, capture_output=True, text=True, **options)


def examples(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", (manual.FOLDER / page).read_text("utf-8"))


@pytest.mark.parametrize("session", re.findall(r"(?s)```console\n(.*?)```", README), ids=lambda text: text[2:50])
def test_the_readme_shows_real_output(shell, session):
    for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", session):
        done = shell(command)
        pattern = "(?:.*\n)*".join(map(re.escape, re.split(r"(?m)^\.\.\.\n", shown)))
        assert (done.stderr, bool(re.fullmatch(pattern, done.stdout))) == ("", True), done.stdout


def test_the_readmes_gitlab_job_gates(shell, tmp_path):
    (command,) = re.findall(r"- (auditctl inspect .*)", README)
    environment = {**os.environ, "AUDIT_PUBLIC_KEY": journal.KEY}
    shutil.copy("fixtures/policy.toml", ".")
    assert shell(command, env=environment).returncode == 4
    journal.Journal().think().call("get_order").end().write(tmp_path)
    assert shell(command, env=environment).returncode == 0


@needs("parallel")
def test_the_manuals_examples_run(shell):
    commands = re.findall(r"(?m)^((?:.*\\\n)*.+)", "".join(examples("auditctl.md", "sh")))
    assert len(commands) == 10
    assert [(command, shell(command).returncode) for command in commands] == [(command, 0) for command in commands]


def test_the_manuals_trust_file_and_policy_work(auditctl):
    trust, policy = examples("auditctl-config.md", "toml")
    ran = auditctl.json(
        "inspect", FIXTURES / "run.jsonl", "--trust", save("trust", trust), "--policy", save("policy", policy), *NOW
    )
    assert (ran.result["signer"], "policy/tool" in ran.codes) == ("demo", True)


def test_the_manual_has_every_policy_key():
    documented = set(re.findall(r"`(\w+)", (manual.FOLDER / "auditctl-config.md").read_text("utf-8")))
    assert {key for section in policy_sections().values() for key in section.members} <= documented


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


def test_the_fixtures_are_the_simulators():
    stored = {
        path.relative_to(FIXTURES).as_posix(): path.read_bytes() for path in FIXTURES.rglob("*") if path.is_file()
    }
    assert stored == fixtures.files(), "run python -m tests.producers.fixtures"
