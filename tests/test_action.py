"""The script of the GitHub action, run as a runner would run it."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from tests.harness import FIXTURES, ROOT, SIGNED, needs, save
from tests.producers import journal, seal

ACTION = ROOT / ".github/actions/auditctl"
pytestmark = needs("bash")


@pytest.fixture
def action(on_path, tmp_path):
    def run(**inputs):
        names = re.findall(r"INPUT_\w+", (ACTION / "action.yml").read_text())
        given = {name: str(inputs.get(name.removeprefix("INPUT_").lower(), "")) for name in names}
        runner = {"RUNNER_TEMP": str(tmp_path), "GITHUB_OUTPUT": "outputs", "GITHUB_STEP_SUMMARY": "summary"}
        save("outputs", "")
        done = subprocess.run(
            ["bash", ACTION / "inspect.sh"], env=os.environ | given | runner, capture_output=True, text=True
        )
        return done, dict(line.split("=", 1) for line in Path("outputs").read_text().splitlines())

    return run


def test_the_step_fails_by_the_verdict_and_shows_why(action):
    inputs = {"paths": f"{FIXTURES}/run.jsonl\n{FIXTURES}/family\n", "public_key": FIXTURES / "public.key"}
    done, outputs = action(**inputs, arguments="--kind=journal\n--strict")
    assert (done.returncode, outputs["verdict"], Path(outputs["report"]).exists()) == (0, "pass", True)
    done, outputs = action(**inputs, policy=FIXTURES / "policy.toml", sarif="out.sarif")
    assert (done.returncode, outputs["verdict"]) == (2, "attention")
    assert all(
        "policy/tool" in text for text in (done.stdout, Path("summary").read_text(), Path("out.sarif").read_text())
    )


def test_it_gates_on_risks_and_tells_the_story(action):
    assert action(paths=FIXTURES / "team")[1]["verdict"] == "pass"
    assert "**Changed**" not in Path("summary").read_text()
    done, outputs = action(paths=FIXTURES / "team", max_risk="medium", story="true")
    assert (outputs["verdict"], "force-pushed main" in done.stdout) == ("attention", True)
    assert "**Tests**: passed, after the last change" in Path("summary").read_text()


def test_no_paths_and_a_bad_policy_fail_too(action):
    assert action(paths="")[1]["verdict"] == "unreadable"
    done, outputs = action(paths=FIXTURES, policy="absent.toml")
    assert (done.returncode, outputs) == (64, {"verdict": "error"})


def test_inputs_are_never_read_as_code(action):
    done, _ = action(paths="$(touch made); touch made\n--help", arguments="--exclude=`touch made`")
    assert (done.returncode, Path("made").exists()) == (4, False)
    expressions = [line for line in (ACTION / "action.yml").read_text().splitlines() if "${{" in line]
    assert all(re.fullmatch(r" +([A-Z_]+|value): \$\{\{ [\w.-]+ \}\}", line) for line in expressions)


def test_it_takes_a_baseline_and_a_checkpoint(action, auditctl):
    inputs = {"paths": FIXTURES / "run.jsonl", "public_key": journal.KEY, "policy": FIXTURES / "policy.toml"}
    baseline = action(**inputs)[1]["report"]
    assert action(**inputs, baseline=baseline)[1]["verdict"] == "pass"
    auditctl("journal", "checkpoint", FIXTURES / "family", *SIGNED, "--output", "seen.json")
    assert "journal/missing" in action(**inputs, baseline=baseline, checkpoint="seen.json")[0].stdout


def test_it_holds_one_path_to_a_seal(action, auditctl):
    path = save("in/routing.json", (FIXTURES / "routing.json").read_bytes())
    auditctl("seal", "in", "--signing-key", save("key", seal.private(seal.P256)), "--output", "seal")
    inputs = {"paths": "in\n", "seal": "seal", "seal_key": save("key.pub", seal.public(seal.P256))}
    assert action(**inputs)[1]["verdict"] == "pass"
    path.write_bytes(path.read_bytes() + b" ")
    assert action(**inputs)[1]["verdict"] == "invalid"


@pytest.mark.parametrize(
    ("name", "is_taken"),
    [
        *((name, True) for name in ("catalog.json", "a/agent-actions.JSON", "actionCatalog.json", "CATALOG_v2.json")),
        *((name, False) for name in ("transactions.json", "Reactions.json", "catalog/a.json", "cataloguer.json")),
    ],
)
def test_the_hook_takes_only_names_with_the_whole_word(name, is_taken):
    pattern = re.search(r"files: '(.*)'", (ROOT / ".pre-commit-hooks.yaml").read_text())[1]
    assert bool(re.search(pattern, name)) == is_taken
