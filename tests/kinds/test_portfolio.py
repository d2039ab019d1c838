import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.harness import A_SECRET, NOW, any_edit, assert_found, cases, check, codes, posix_only, save
from tests.producers import portfolio
from tests.producers.common import DROP, NOON, digest, edited
from tests.producers.fixtures import write_all
from tests.producers.portfolio import Unit, chained, deletion, export, log_file, sealed, store, verified

DONE = verified("billing")
SOUND = export(DONE, verified("shop"))
U = f"/store/units/{DONE.unit['id']}"
ATTEMPT = DONE.unit["result"]["attemptId"]
RESERVED = {
    **portfolio.amount(),
    "unitId": DONE.unit["id"],
    "repository": "billing",
    "used": {"spendUsd": 0, "requests": 0},
}


def events(edits):
    """Edits the first unit's events, and chains them again."""
    return {f"{U}/events": lambda listed: chained(edited(listed, edits))}


def test_a_finished_export_passes():
    result = check(SOUND)
    assert (result.verdict, result.findings, result.facts["now"]) == ("pass", (), NOON)
    assert [result.facts["store"][key] for key in ("units", "events", "repositories_verified")] == [2, 6, 2]
    assert result.facts["retention"] == {"entries": 2, "deleted": 1, "unresolved": 0}


@cases(
    [
        ("export-shape", "/exportedAtMs", {"/exportedAtMs": True}),
        ("export-shape", "/synthetic", {"/synthetic": True}),
        ("export-secret", "/ledger/api_key", {"/ledger/api_key": "12345678"}),
        ("export-secret", "/ledger", {f"/ledger/{A_SECRET}": 1}),
        ("store-shape", "/store", {"/store/version": 2}),
        ("unit-shape", U, {f"{U}/retryCount": 0.5}),
        ("unit-id", U, {f"{U}/commit": "0" * 40}),
        ("unit-state", f"{U}/state", {f"{U}/state": "done"}),
        ("event-chain", f"{U}/events/1", {f"{U}/events/1/at": 5}),
        ("event-chain", f"{U}/events/1", {f"{U}/events/1": DROP}),
        ("lease-state", f"{U}/lease", {f"{U}/lease": {}}),
        ("result", f"{U}/result", {f"{U}/result": None}),
        ("dependencies", f"{U}/result", {f"{U}/result/dependencies/code": digest(0)}),
        ("plan-id", "/store/planId", {U: DROP}),
        ("history", f"{U}/state", {f"{U}/events/2": DROP}),
        ("history", f"{U}/result/resultDigest", {f"{U}/result/resultDigest": digest(0)}),
        ("history", f"{U}/stale", {f"{U}/stale": [DONE.unit["result"]]}),
        ("history", f"{U}/events/0", events({"/0": DROP})),
        ("history", f"{U}/events/0", events({"/0/attemptId": "other"})),
        ("history", f"{U}/events/2", events({"/2/attemptId": "other"})),
        ("history", f"{U}/events/2", events({"/2/at": DONE.unit["events"][0]["expiresAt"]})),
        ("history", f"{U}/events/2", events({"/2/type": "expired"})),
        ("ledger-shape", "/ledger", {"/ledger/grants/billing": -1}),
        ("ledger-usage", "/ledger/usage", {"/ledger/usage/portfolio/spendUsd": 0.25}),
        ("ledger-usage", "/ledger/reservations", {"/ledger/reservations/a": edited(RESERVED, {"/used/requests": 3})}),
        ("retention-chain", "/retentionLog/1", {"/retentionLog/1/at": "later"}),
        ("retention-entry", "/retentionLog/0", {"/retentionLog": chained(deletion()[1:])}),
        (
            "retention-entry",
            "/retentionLog/1",
            {"/retentionLog": chained(edited(deletion(), {"/1/contentDigest": digest(0)}))},
        ),
        ("retention-policy", "/retentionLog/0", {"/retentionLog": chained(edited(deletion(), {"/0/ageDays": 29.98}))}),
        ("retention-policy", "/retentionLog/0", {"/retentionLog": chained(edited(deletion(), {"/0/class": "secret"}))}),
    ]
)
def test_an_edit_that_was_sealed_again_is_invalid(code, place, edits):
    result = check(sealed(edited(SOUND, edits)))
    assert_found(result, code, place)
    assert (result.verdict, A_SECRET[:12] in str(result)) == ("invalid", False)


@pytest.mark.parametrize(
    ("verdict", "expected", "document"),
    [
        ("attention", {"unit-blocked"}, export(Unit("a").block())),
        ("attention", {"unit-failed"}, export(Unit("a").lease().fail().lease().expire())),
        ("attention", {"unfinished"}, export(Unit("a").lease(lasts_ms=600_001))),
        ("attention", {"unfinished", "lease-expired"}, export(Unit("a").lease(lasts_ms=600_000))),
        ("attention", {"ledger-mismatch"}, sealed(edited(SOUND, {"/ledger/grants/billing": 2}))),
        ("attention", {"ledger-mismatch"}, sealed(edited(SOUND, {"/ledger/settled/other": "failed"}))),
        (
            "attention",
            {"reservation-unsettled"},
            sealed(edited(SOUND, {f"/ledger/settled/{ATTEMPT}": DROP, "/ledger/reservations": {ATTEMPT: RESERVED}})),
        ),
        ("attention", {"secret"}, store(Unit("a").lease(A_SECRET).verify())),
        ("attention", {"deletion-unresolved"}, log_file(deletion()[:1])),
        ("pass", {"unit-canceled"}, export(Unit("a").block().cancel())),
        ("pass", {"empty"}, export()),
        ("pass", {"overrun"}, sealed(edited(SOUND, {"/ledger/overruns/-": {}}))),
        ("pass", {"synthetic"}, {**store(DONE), "synthetic": True}),
        ("pass", {"encoding"}, log_file(deletion()).decode().replace("\n", "\r\n\r\n").encode("utf-16")),
        ("invalid", {"digest"}, {**SOUND, "note": None}),
        ("invalid", {"retention-chain"}, log_file(deletion()) + b'{"seq": 3, "pr'),
        ("invalid", {"duplicate-key"}, json.dumps(SOUND).replace('"version": 1', '"version": 2, "version": 1', 1)),
        ("unreadable", {"unsupported-version"}, {**SOUND, "version": True}),
    ],
    ids=lambda value: "+".join(sorted(value)) if isinstance(value, set) else "",
)
def test_verdicts(verdict, expected, document):
    result = check(document)
    assert (result.verdict, codes(result), A_SECRET[:12] in str(result)) == (verdict, expected, False)


MOVES = {
    "pending": ["lease", "block", "cancel"],
    "leased": ["start", "renew", "verify", "fail", "expire", "block"],
    "running": ["renew", "verify", "fail", "expire", "cancel"],
    "blocked": ["unblock", "cancel"],
    "verified": ["revalidate", "invalidate"],
}


@given(st.randoms(use_true_random=False), st.integers(1, 40))
def test_any_honest_history_is_accepted_and_none_with_its_tail_cut(random, length):
    unit = Unit("a")
    while len(unit.unit["events"]) < length and unit.unit["state"] in MOVES:
        getattr(unit, random.choice(MOVES[unit.unit["state"]]))()
    assert not codes(check(export(unit)), "error")
    unit.unit["events"].pop()
    assert "history" in codes(check(store(unit)))


def test_only_the_last_twenty_withdrawn_results_are_kept():
    unit = verified("a")
    for _ in range(22):
        unit.invalidate().lease().verify()
    result = check(export(unit))
    assert (result.verdict, result.facts["store"]["stale_results"]) == ("pass", 20)


@given(any_edit(SOUND))
def test_no_edit_passes_unless_it_is_sealed_again(document):
    assert check(document).verdict != "pass" or json.dumps(document) == json.dumps(SOUND)
    assert "digest" not in codes(check(sealed(document)))


@pytest.fixture
def backend(tmp_path):
    return write_all(tmp_path / "state", portfolio.backend(DONE))


def snapshot(folder):
    return {
        path: (path.lstat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in (folder, *folder.rglob("*"))
    }


LEASE = json.loads(portfolio.backend()["leases/controller.json"])


@pytest.mark.parametrize(
    ("code", "exit_code", "member", "content"),
    [
        ("backend/marker-invalid", 1, ".agentic-security-backend.json", {"kind": "shared-dir"}),
        ("backend/store-corrupt", 1, "portfolio-store.json", b""),
        ("portfolio/store-shape", 1, "portfolio-store.json", []),
        ("backend/ledger-corrupt", 1, "portfolio-store.json.ledger.json", b"NaN"),
        ("backend/lease-corrupt", 1, "leases/a.json", b"{"),
        ("backend/lease-shape", 1, "leases/a.json", LEASE),
        ("backend/lease-shape", 1, "leases/controller.json", {**LEASE, "holder": None}),
        ("backend/lease-expired", 2, "leases/controller.json", {**LEASE, "expiresAt": NOON}),
        ("backend/lease-clock", 2, "leases/controller.json", {**LEASE, "acquiredAt": NOON + 1}),
        ("portfolio/secret", 2, "leases/controller.json", {**LEASE, "holder": A_SECRET}),
        ("backend/lock-stale", 2, "portfolio-store.json.lock", b"4242"),
        ("backend/lock-stale", 2, ".locks/a.lock", {"pid": 4242}),
        ("backend/lock-wedged", 2, ".locks/a.lock", b""),
        ("backend/leftover", 0, "leases/a.json.tmp-42", b"{"),
    ],
)
def test_a_backends_files_are_judged_and_left_alone(auditctl, backend, code, exit_code, member, content):
    os.utime(save(backend / member, content), (0, (NOON - 30_500) / 1000))
    before = snapshot(backend)
    ran = auditctl.json("inspect", backend, *NOW)
    assert (ran.code, set(ran.codes), ran.result["findings"][0]["location"]["member"]) == (exit_code, {code}, member)
    assert (auditctl("inspect", backend, *NOW).code, snapshot(backend), A_SECRET in ran.out) == (
        exit_code,
        before,
        False,
    )


def test_a_backend_hides_none_of_its_neighbours(auditctl, backend):
    save(backend / "old/export.json", {**SOUND, "note": 1})
    os.utime(save(backend / ".locks/a.lock", b""), (0, NOON / 1000))
    ran = auditctl.json("inspect", ".", *NOW)
    assert [(result["kind"], result["verdict"]) for result in ran.report["results"]] == [
        ("backend", "pass"),
        ("portfolio", "invalid"),
    ]
    assert ran.facts["locks"] == [{"member": ".locks/a.lock", "stale": False}]


@posix_only
def test_no_link_in_a_backend_is_followed(auditctl, backend):
    for name in ("portfolio-store.json", "leases"):
        (backend / name).symlink_to((backend / name).rename(backend.parent / name))
    assert auditctl.json("inspect", backend, *NOW).codes == ["backend/store-corrupt", "backend/lease-corrupt"]


@posix_only
def test_an_unmounted_share_is_not_a_fresh_store(auditctl, tmp_path, backend):
    (tmp_path / "empty").mkdir()
    (tmp_path / "link").symlink_to(backend)
    expected = {
        "empty": "not-initialized",
        "absent": "missing",
        "link": "symlink",
        save("file", b""): "not-a-directory",
    }
    ran = auditctl.json("inspect", *expected, "--backend", "shared")
    assert (ran.code, ran.codes) == (4, [f"backend/{code}" for code in expected.values()])
    assert auditctl.json("inspect", "empty", "--backend", "local").codes == ["backend/no-store"]
    (backend / "portfolio-store.json").unlink()
    assert auditctl.json("inspect", backend, *NOW).codes == ["backend/ledger-orphan"]
