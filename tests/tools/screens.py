"""Keeps the text that each kind's fixture gives in a terminal, so that a change of wording shows in review.

Run `python -m tests.tools.screens` to rewrite the files under tests/screens/, and then read their diff.
"""

import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.producers import claude_code, fleet

ROOT = Path(__file__).parents[2]
FOLDER = ROOT / "tests/screens"
KEY = "--public-key fixtures/public.key"
NOW = "--now 2027-01-15T18:00:00Z"
PLANNER = "fixtures/family/5d3da0cb-76e8-5945-a09f-95da1d58da88.bec96c7e-0fe0-519d-8eb8-23921551cb39.jsonl"
SCREENS = {
    "journal": f"inspect fixtures/run.jsonl {KEY} {NOW}",
    "journal-interrupted": f"inspect fixtures/interrupted.jsonl {KEY} {NOW}",
    "journal-tampered": f"inspect fixtures/tampered.jsonl {KEY} {NOW}",
    "journal-timeline": f"journal timeline fixtures/run.jsonl {KEY} {NOW}",
    "journal-tree": f"journal tree {PLANNER} {KEY} {NOW}",
    "journal-list": f"journal list fixtures/family fixtures/run.jsonl {KEY} {NOW}",
    "projection": "inspect fixtures/projection.json",
    "package": "inspect fixtures/session.zip",
    "capsule": "inspect fixtures/capsule.json --hmac-key-file fixtures/capsule.key",
    "proof": "inspect fixtures/proof.json --hmac-key-file fixtures/capsule.key",
    "continuity": "inspect fixtures/continuity.json --hmac-key-file fixtures/capsule.key",
    "attestation": f"inspect fixtures/attestation.json {KEY}",
    "transcript": f"inspect fixtures/agents/claude/{claude_code.mending()[0].file_name} {NOW}",
    "transcript-gate": f"inspect fixtures/agent-run.jsonl --policy fixtures/agent-policy.toml {NOW}",
    "transcript-runs": f"runs fixtures/agents {NOW}",
    "transcript-calls": f"calls fixtures/agents {NOW}",
    "catalog": "inspect fixtures/catalog.json",
    "catalog-diff": "catalog diff fixtures/catalog.json fixtures/catalog-next.json",
    "portfolio": "inspect fixtures/portfolio.json",
    "backend": f"inspect fixtures/backend {NOW}",
    "receipt": "inspect fixtures/receipts.json",
    "routing": "inspect fixtures/routing.json",
    "several": f"inspect fixtures/run.jsonl fixtures/interrupted.jsonl fixtures/routing.json {KEY} {NOW}",
    "journal-calls": f"journal calls fixtures/fleet/shop --run {fleet.support(2).run_id[:8]} {KEY} {NOW}",
    "journal-costs": f"journal list fixtures/fleet --by agent {KEY} {NOW}",
    "journal-diff": f"diff fixtures/run.jsonl fixtures/interrupted.jsonl {KEY} {NOW}",
    "fleet": f"inspect fixtures/fleet {KEY} {NOW}",
    "runs": f"runs fixtures/fleet {KEY} {NOW}",
    "calls": f"calls fixtures/fleet --writes {KEY} {NOW}",
    "status": f"status fixtures/fleet --since 2020-01-01 {KEY} {NOW}",
    "help-calls": "calls --help",
    "tickets": "inspect fixtures/tickets",
    "ticket-reply": "inspect fixtures/tickets/T4102.zip --format markdown",
    "policy-init": f"policy init fixtures/fleet {KEY} {NOW}",
    "help": "--help",
    "help-inspect": "inspect --help",
}


def screen(name):
    """The command, and what it prints from the project's root for a user without a trust file."""
    with tempfile.TemporaryDirectory() as home:
        unset = ("AUDITCTL_TRUST", "AUDITCTL_POLICY", "FORCE_COLOR")
        environment = {variable: value for variable, value in os.environ.items() if variable not in unset}
        environment |= {"HOME": home, "XDG_CONFIG_HOME": home, "COLUMNS": "80", "PYTHONIOENCODING": "utf-8"}
        command = [sys.executable, "-m", "auditctl", *shlex.split(SCREENS[name])]
        done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, encoding="utf-8")
    return f"$ auditctl {SCREENS[name]}\n{done.stdout}{done.stderr}(exit {done.returncode})\n"


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for name in SCREENS:
        (FOLDER / f"{name}.txt").write_text(screen(name), "utf-8")
