"""Makes `fixtures/`. Run `python -m tests.producers.fixtures` after a change to a simulator."""

from pathlib import Path

from tests.producers import (
    attestation,
    capsule,
    catalog,
    claude_code,
    codex,
    continuity,
    fleet,
    journal,
    otlp,
    package,
    portfolio,
    projection,
    proof,
    receipt,
    routing,
    team,
)
from tests.producers.common import pretty

FOLDER = Path(__file__).parents[2] / "fixtures"
POLICY = """\
version = 1
require_signed = true

[journal]
status = ["completed"]
allow_tools = ["get_*"]
allow_hosts = ["*.example.com"]
max_total_tokens = 50000
"""
AGENT_POLICY = """\
# A starter policy for coding agents. Copy it, and change it to suit your team.
# It catches mistakes. It does not stop an agent that means to get round it.
version = 1

[transcript]
max_risk = "medium"
deny_paths = ["*/.env", "*/.env.production"]
deny_secrets = true
"""


def files():
    run, actions = journal.completed(), catalog.catalog()
    doubtful = capsule.content(assumptions=[capsule.assumption(confidence=0.3)], gaps=["unit-tests"])
    troubled = package.session(projection.stuck(projection.repaired()), ("submitted", package.TIMEOUT))
    wider = catalog.catalog(catalog.entry("preview-site", "POST /api/site/{sContainerId}/publish", category="sync"))
    units = portfolio.verified("billing"), portfolio.verified("storefront"), portfolio.Unit("search").block()
    documents = {
        "projection.json": projection.repaired().exported(),
        "capsule.json": capsule.signed(doubtful),
        "proof.json": proof.signed(proof.content()),
        "continuity.json": continuity.signed(continuity.content(gaps=["unit-tests"], is_current=False)),
        "attestation.json": attestation.signed(attestation.content("execution-proven")),
        "catalog.json": actions,
        "catalog-next.json": wider,
        "portfolio.json": portfolio.export(*units),
        "receipts.json": receipt.results(receipt.run(), receipt.run(True, "orders-stay-in-tenant")),
        "routing.json": routing.decision(),
    }
    return {
        "run.jsonl": run.data(),
        "interrupted.jsonl": journal.interrupted().data(),
        "tampered.jsonl": run.data().replace(b"orders/1001", b"orders/1007"),
        "public.key": journal.KEY.encode() + b"\n",
        "policy.toml": POLICY.encode(),
        **{f"family/{member.file_name}": member.data() for member in journal.family()},
        **{f"fleet/{name}": data for name, data in fleet.runs().items()},
        **{f"tickets/{name}": data for name, data in fleet.tickets().items()},
        "agent-policy.toml": AGENT_POLICY.encode(),
        "agent-run.jsonl": claude_code.reckless().stream(),
        **{f"agents/claude/{session.file_name}": session.data() for session in claude_code.mending()},
        "agents/codex/rollout.jsonl": codex.mending().data(),
        "agents/traces.jsonl": otlp.answering().data(),
        **{f"team/{name}": data for name, data in team.files().items()},
        "session.zip": package.zipped(package.sealed(troubled)),
        "capsule.key": capsule.SECRET,
        **{f"backend/{name}": data for name, data in portfolio.backend(portfolio.verified("billing")).items()},
        **{name: pretty(document) for name, document in documents.items()},
    }


def write_all(folder, contents):
    for name, data in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


if __name__ == "__main__":
    write_all(FOLDER, files())
