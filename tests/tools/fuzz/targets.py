"""One target for each reader. Edited content is signed or hashed anew, so that it reaches the rules behind digests.

An input is a crash if it raises, gives `input/internal`, cannot be drawn, or lets the made-up secret through. So is
a wrong verdict, where a target can tell: signed content that was edited and is still sound, or a command past a gate.
"""

import bz2
import contextlib
import gzip
import importlib
import json
import lzma
import tarfile
import tempfile
import zipfile
from functools import cache, partial
from pathlib import Path

from auditctl import api
from auditctl.config.context import Context
from auditctl.config.options import Options
from auditctl.config.policy import Policy
from auditctl.config.trust import editing, material, store
from auditctl.evidence.memory import InMemory, from_bytes
from auditctl.evidence.source import Form
from auditctl.inspection import merge, settings
from auditctl.inspection.examine import examine
from auditctl.inspection.search import Exclusions, Target, search
from auditctl.inspection.targets import inspect_target
from auditctl.kinds import registry
from auditctl.kinds.catalog import check, coverage, model, permits, queries
from auditctl.kinds.catalog.queries import Asked
from auditctl.kinds.projection import shape
from auditctl.model.errors import UsageError
from auditctl.model.findings import Findings
from auditctl.model.report import Report
from auditctl.publish import publish_result
from auditctl.reporters import jsonout, table
from auditctl.reporters.canvas import Terminal
from auditctl.seals.envelope import signed_bundle
from auditctl.seals.statement import Statement, Subject, write_statement
from auditctl.views.layout import Layout
from auditctl.views.page import make_page
from tests.harness import A_SECRET, context, save
from tests.inspection.test_search import NAME, tarred
from tests.producers import (
    attestation,
    capsule,
    catalog,
    claude_code,
    continuity,
    fixtures,
    journal,
    opencode,
    package,
    portfolio,
    projection,
    proof,
    receipt,
    routing,
    seal,
    team,
)
from tests.producers.common import NOON, compact, sha
from tests.producers.documents import DOCUMENTS, again, rechained
from tests.tools.fuzz.edits import Choices, edit_bytes, edit_json

DEMANDS = {
    "journal": {"status": [], "allow_tools": [], "allow_hosts": [], "max_total_tokens": 1, "max_denied_calls": 0},
    "transcript": {"allow_commands": [], "deny_paths": ["*"], "allow_hosts": [], "allow_modes": [], "max_age_days": 0}
    | {"max_risk": "none", "allow_effects": [], "allow_writes": [], "require_tests": True},
    "projection": {"claims": [], "max_open_material_findings": 0},
    "capsule": {"max_age_days": 0},
    "proof": {"max_age_days": 0, "verifiers": ["a"], "intents": [], "task": "a", "min_grade": "A"},
    "continuity": {"max_age_days": 0, "verifiers": ["a"], "ref": "a"},
    "catalog": {"user_only": ["*"]},
}
CONTEXT = context(policy=Policy(sections=DEMANDS), now_ms=NOON, show_text=True, details=True, timeline=True)
FILES = fixtures.files()
TARGETS = {}


def target(function):
    TARGETS[function.__name__.removesuffix("_")] = function
    return function


def fuzz(name, data):
    choices = Choices(data)
    drawn = choices.below(16)
    report = Report(tuple(map(publish_result, TARGETS[name](choices))))
    assert not [result.findings for result in report.results if result.has("input/internal")]
    page, printed = make_page(report, Layout(expanded=True)), "".join(jsonout.as_json(report))
    if drawn < 5:
        reporter = ("html", "sarif", "junit", "github", "markdown")[drawn]
        printed += "".join(importlib.import_module(f"auditctl.reporters.{reporter}").render(page))
    elif drawn == 5:
        printed += table.render(page, Terminal())
    assert name == "report" or A_SECRET[:20].encode() not in printed.encode()
    return report


def inspected(data, name="evidence"):
    return inspect_target(Target(from_bytes(name, data if isinstance(data, bytes) else compact(data))), CONTEXT).results


def searched(files):
    folder = InMemory("project")
    for name, data in files.items():
        folder.place(name, Form.FILE, lambda data=data: data, len(data))
    return [
        result for found in search(folder, Exclusions(CONTEXT)) for result in inspect_target(found, CONTEXT).results
    ]


@target
def json_text(choices):
    name = choices.pick(["catalog.json", "routing.json", "capsule.json", "receipts.json", "portfolio.json"])
    data = edit_bytes(FILES[name], choices)
    results = inspected(data)
    if name == "capsule.json" and is_authentic(results):
        assert without_signature(data) == without_signature(FILES[name])
    return results


def is_authentic(results):
    return any(result.authenticity == "verified" and result.verdict != "invalid" for result in results)


def without_signature(data):
    return {**json.loads(data), "signature": None}


RUNS = journal.completed(), journal.with_rarer_events(), *journal.family()[:2]


@target
def journal_(choices):
    run = choices.pick(RUNS)
    if choices.below(4) == 0:
        results = inspected(edit_bytes(FILES["run.jsonl"], choices), RUNS[0].file_name)
        if is_authentic(results):  # then it is the original, or the start of it, which never passes
            facts, lines = results[0].facts, RUNS[0].lines()
            assert facts["head"] == sha(lines[facts["records"] - 1])
            assert facts["records"] == len(lines) or results[0].verdict != "pass"
        return results
    entries = edit_json(run.entries, choices)
    numbered = (
        {**entry, "sequence": number} if isinstance(entry, dict) else entry for number, entry in enumerate(entries)
    )
    return inspected(
        b"".join(journal.chained({"entry": entry, "run_id": run.run_id, "version": 2} for entry in numbered))
    )


@target
def transcript(choices):
    return _edited_transcript("transcript", choices)


def _edited_transcript(start, choices):
    records, as_file = DOCUMENTS[choices.pick([name for name in DOCUMENTS if name.startswith(start)])]
    if choices.below(4) == 0:
        return inspected(edit_bytes(as_file(records), choices))
    return inspected(as_file(edit_json(records, choices)))


TARGETS |= {name: partial(_edited_transcript, f"transcript-{name}") for name in team.NEWER_RUNTIMES}


@target
def database(choices):
    return inspected(edit_bytes(opencode.database_bytes(), choices), "opencode.db")


SCRIPT = b"""cd a && sudo -u b env -S 'c d' >e <f 2>&1 | xargs sh -c "g $(h `i`) $'j'"; cat <<K >l\n$(m) ${n:-o}\nK\n"""


@target
def shell_command(choices):
    script = edit_bytes(SCRIPT, choices).decode("utf-8", "replace")
    results = inspected(claude_code.Session().bash(f"first\n{script}").data())
    assert results[0].has("policy/command", "policy/opaque-command")
    return results


@target
def companions(choices):
    run = journal.Journal()
    data, seed = (
        run.data() * choices.below(2),
        [*map(json.loads, run.claim().splitlines()), json.loads(run.resolution())["payload"]],
    )
    *claim, payload = edit_json(seed, choices) or [None]
    signature = journal.SECRET.sign(b"symbi-invocation-resolution:v1\n" + compact(payload)).hex()
    name = "invocations/" + journal.sha([run.invocation["scope"], run.invocation["id"]])
    files = {f"{name}.jsonl": b"".join(compact(line) + b"\n" for line in claim), f"governed/{run.file_name}": data}
    return searched({**files, f"{name}.resolved.json": compact({"payload": payload, "signature": signature})})


ZIPS = (
    package.zipped({NAME: journal.Journal().data(), "a.json": b"{}"}, zipfile.ZIP_DEFLATED),
    package.zipped(package.sealed(package.session()), zipfile.ZIP_DEFLATED),
)
TAR = tarred(("a.json", b"{}"), (NAME, b""))


@target
def zip_(choices):
    return inspected(edit_bytes(choices.pick(ZIPS), choices), "a.zip")


@target
def tar(choices):
    data = bytearray(edit_bytes(TAR[:3584], choices))
    for start in range(0, len(data) - 511, 512):
        if data[start + 257 : start + 262] == b"ustar":
            data[start + 148 : start + 156] = b" " * 8
            data[start + 148 : start + 156] = b"%06o\0 " % sum(data[start : start + 512])
    return inspected(bytes(data), "a.tar")


PACKED = [
    (ending, pack(data))
    for ending, pack in ((".gz", partial(gzip.compress, mtime=0)), (".bz2", bz2.compress), (".xz", lzma.compress))
    for data in (journal.Journal().data(), TAR)
]


@target
def compression(choices):
    """Under a rotated name, so that a search must also decide whether to skip it."""
    ending, data = choices.pick(PACKED)
    return searched({f"a.jsonl.1{ending}": edit_bytes(data * (1 + choices.below(2)), choices)})


def sparse_tar(**fields):
    header = tarfile.TarInfo(NAME)
    header.size, header.pax_headers = 1024, {f"GNU.sparse.{key}": value for key, value in fields.items()}
    return header.tobuf() + b"1\n0\n2\n".ljust(1024, b"\0") + bytes(1024)


NESTED = TAR[:3584], ZIPS[0], sparse_tar(size="9", map="0,2,4,1"), sparse_tar(realsize="9", major="1")


@target
def nested(choices):
    """Archives inside archives, sparse members, and JSON with comments."""
    inner = edit_bytes(choices.pick(NESTED), choices)
    commented = edit_bytes(b'{"a": [1,], // b\n /* c */ "sSchemaVersio": "//"}', choices)
    return searched({"a.zip": package.zipped({"b.tar": tarred(("c.zip", inner))}), "tsconfig.json": commented})


HISTORIES = projection.stuck(projection.repaired()).raw(), projection.History().run().assess().exported()
HISTORY_WORDS = sorted(
    {*shape.PAYLOAD.members, *shape.TERMINAL, *shape.ACTIVE, *shape.ALLOWING, shape.QUARANTINED, "event_ordinal"}
)


@target
def projection_(choices):
    return inspected(again(edit_json(choices.pick(HISTORIES), choices, HISTORY_WORDS), projection.resealed))


SESSION = package.session(projection.stuck(), (package.TIMEOUT, None))
SESSION["runtime/frames.json"] = {
    "child_ledgers": [SESSION["ledger.json"]],
    "delegation": {"children": [{"status": "failed"}]},
}
SESSION["runtime/host_calls.json"] = {"totals": [{"method": "fetch", "failed": 1, "calls": 2}]}
SESSION["runtime/collection.json"] = {"sections": {"frames": {"status": "ok"}}}
SESSION_WORDS = """metadata failure platform native_tools proposed result model_call canonical_arguments
no_progress excluded interrupted artifact_versions auto_event_cursor"""


@target
def package_(choices):
    blobs = {name: value for name, value in SESSION.items() if isinstance(value, bytes)}
    members = edit_json({name: SESSION[name] for name in SESSION if name not in blobs}, choices, SESSION_WORDS.split())
    again(members, lambda members: projection.resealed(members["review.json"]["auto_mode"]))
    return inspected(
        package.zipped(package.sealed({**{name or "a": value for name, value in members.items()}, **blobs}))
    )


CAPSULES = [
    capsule.signed(capsule.content(version, [capsule.assumption(confidence=0.1)], "a", "b")) for version in (1, 2)
]
ONCE = capsule.with_lamport(CAPSULES[1])


@target
def capsule_(choices):
    if choices.below(16) == 0:
        return inspected({**ONCE, "signature": edit_json(ONCE["signature"], choices)})
    words = "thinking signature note tasks task_ids confirmed uncertain".split()  # noqa: SIM905
    return inspected(again(edit_json(choices.pick(CAPSULES), choices, words), capsule.digested, capsule.with_hmac))


PROOFS = [proof.signed(proof.content(version, failing)) for version in (1, 2) for failing in ((), ["unit-tests"])]


@target
def proof_(choices):
    if choices.below(4) == 0:
        return inspected(edit_json(proof.statement(choices.pick(PROOFS)), choices))
    words = ["mutation", "determinism", "bound", "stable", "results", "deny", "stale", "skipped", "self_asserted"]
    return inspected(again(edit_json(choices.pick(PROOFS), choices, words), proof.signed))


RECEIPTS = [continuity.signed(continuity.content(1)), continuity.signed(continuity.content(2, ["a"], False))]


@target
def continuity_(choices):
    if choices.below(4) == 0:
        return inspected(edit_json(continuity.check(choices.pick(RECEIPTS)), choices))
    return inspected(again(edit_json(choices.pick(RECEIPTS), choices, ["severity", "critical"]), continuity.signed))


@target
def attestation_(choices):
    document = edit_json(attestation.signed(attestation.content("execution-proven")), choices, ["proof-failed"])
    return inspected(again(document, attestation.signed) if choices.below(2) else document)


ACTIONS = catalog.catalog()


@target
def catalog_(choices):
    """With the exclusion list and the OpenAPI document, and each question about them."""
    inputs = [compact(ACTIONS), compact(catalog.openapi(ACTIONS)), b"# a\nPUT /api/a/{sContainerId}/{n:int}\r\n"]
    which, asked = choices.below(5), choices.pick(["/api/notes/c1", "/api/files/{a}/{b}", "/api/a/c/%31", "/"])
    inputs[which % 3] = (
        edit_bytes(inputs[which], choices) if which < 3 else compact(edit_json(json.loads(inputs[which % 3]), choices))
    )

    def ask(loaded, out):
        operations = coverage.load_operations(from_bytes("api", inputs[1]), out)
        excluded = check.load_exclusions(from_bytes("excluded", inputs[2]), out)
        if out.errors:
            return None
        queries.diff(model.Catalog(ACTIONS), loaded, out)
        for question in (permits.parse_request("GET", asked), permits.parse_request("PUT", asked), "add-note"):
            permits.permits(loaded, question, excluded, Findings())
        return coverage.coverage(loaded, operations, excluded, out)

    (result,) = inspected(inputs[0])
    return (
        [result, examine(from_bytes("a", inputs[0]), registry.KINDS["catalog"], Asked(ask), CONTEXT).result]
        if result.facts
        else [result]
    )


BUSY = portfolio.verified("a").invalidate().lease().expire().lease().renew().verify().revalidate()
EXPORT = portfolio.export(BUSY, portfolio.Unit("b").block().unblock().lease())


@target
def portfolio_(choices):
    return inspected(
        again(edit_json(EXPORT, choices, ["synthetic", "canceled", "failed"]), rechained, portfolio.sealed)
    )


@target
def backend(choices):
    """With a retention log beside it."""
    seed = {
        name: json.loads(data)
        for name, data in portfolio.backend(BUSY).items()
        if "store.json" not in name or choices.below(4) == 0
    }
    state = edit_json({**seed, ".locks/a.lock": {}, "log": portfolio.deletion()}, choices)
    log = again(state.pop("log", []), portfolio.log_file)
    files = {name: compact(value) for name, value in state.items() if name in (*seed, ".locks/a.lock")}
    return searched({**files, "log.jsonl": edit_bytes(log, choices) if isinstance(log, bytes) else b""})


@target
def receipt_(choices):
    run = edit_json(receipt.run(bool(choices.below(2))), choices)
    steps = (
        lambda run, key=key, seal=seal: {**run, key: seal(run[key])}
        for key, seal in (("receipt", receipt.sealed), ("record", receipt.identified))
    )
    return inspected(receipt.results(again(run, *steps)))


ROUTINGS = (
    routing.route(routing.decision()),
    routing.route(
        routing.decision("fallback", "stale-evidence", [routing.candidate("a", 0.5, 1, "stale-evidence:freshness")])
    ),
    routing.chain("shadow", "start", "window-complete", "activate", "rollback"),
)


@target
def routing_(choices):
    steps = (
        lambda it: {**it, "decision": routing.hashed(it["decision"], "decisionHash")},
        lambda it: routing.linked(it["receipts"]),
    )
    return inspected(
        again(edit_json(choices.pick(ROUTINGS), choices, ["blocked", "budget", "privacy", "synthetic"]), *steps)
    )


@cache
def scratch():
    return tempfile.TemporaryDirectory()


@cache
def stored_results():
    return [Report((result,)).to_json() for result in searched(FILES)]


@target
def report(choices):
    """As `merge` reads it."""
    path = Path(scratch().name, "report.json")
    path.write_bytes(compact(edit_json(choices.pick(stored_results()), choices)))
    with contextlib.suppress(UsageError):
        return merge.merge([str(path)] * 2, Context()).results
    return []


STATEMENT = json.loads(
    write_statement(Statement([Subject("a.json", sha(FILES["routing.json"]), 9)], "2027-01-15T12:00:00Z", "pass"))
)


@target
def seal_(choices):
    """A statement that is edited and signed anew, or an edited envelope."""
    folder = Path(scratch().name)
    save(folder / "sealed/a.json", FILES["routing.json"])
    data = signed_bundle(compact(edit_json(STATEMENT, choices)), seal.ED25519)
    if choices.below(3) == 0:
        data = edit_bytes(data, choices) if choices.below(2) else compact(edit_json(json.loads(data), choices))
    files = {"seal": save(folder / "seal", data), "seal_keys": save(folder / "key", seal.public(seal.ED25519))}
    with contextlib.suppress(UsageError):
        return api.inspect(folder / choices.pick(["sealed", "sealed/a.json"]), **files).results
    return []


TRUST_FILE = f'version = 1\n[[key]]\nname = "a"\ned25519 = "{journal.KEY}"\nnot_after = 2027-01-31T00:00:00Z\n'
WAIVER = '[[waiver]]\ncode = "policy/tool"\nreason = "a"\nexpires = 2027-06-30\n'
CHECKPOINT = {
    "schema": "auditctl.checkpoint.v1",
    "journals": [{"agent_id": RUNS[0].agent_id, "run_id": None, "records": 0, "head": None}],
}


def use_trust_file(path):
    store.load(path)
    store.parse(
        editing.with_members(
            editing.with_key(Path(path).read_bytes(), {"name": "b", "ed25519": journal.OTHER_KEY}),
            "b",
            {"revoked": True},
        ),
        path,
    )


SETTINGS = (
    (
        f"Audit public key: {journal.KEY}\n".encode(),
        lambda path: material.public_key(path, registry.key_file_objection),
    ),
    (TRUST_FILE.encode(), use_trust_file),
    (
        (fixtures.POLICY + WAIVER).encode(),
        lambda path: [w.expired(NOON) for w in settings.load_settings(Options(policy=path)).policy.waivers],
    ),
    (compact(CHECKPOINT), lambda path: settings.load_settings(Options(checkpoint=path))),
)


@target
def settings_(choices):
    """A key file, a trust file, a policy or a checkpoint."""
    (seed, load), path = choices.pick(SETTINGS), Path(scratch().name, "setting")
    path.write_bytes(edit_bytes(seed, choices))
    with contextlib.suppress(UsageError):
        load(str(path))
    return []
