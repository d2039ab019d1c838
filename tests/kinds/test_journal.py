"""The rules of one journal. Wrong content is signed with the real key, so that it reaches the rule."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from auditctl.config.trust.keys import Trust
from tests.harness import A_SECRET, SIGNED, any_edit, assert_found, check, codes, save
from tests.producers import journal
from tests.producers.common import DROP, compact, edited, uid
from tests.producers.journal import PRIVATE, Journal, chained, sign

RUN = journal.completed()
LINES, DATA = RUN.lines(), RUN.data()
RESERVATION = "/2/entry/event/BudgetReservationStarted/reservation"


def resigned(edits, run=RUN):
    payloads = edited(run.payloads(), edits)
    return b"".join(chained(payloads))


def test_a_completed_run_passes_with_its_facts():
    result = check(DATA)
    assert (result.verdict, result.authenticity) == ("pass", "verified")
    assert result.facts["tokens"] == {"used": 3840, "uncertain": 0}
    assert result.facts["tools"]["delete_order"] == {"allowed": 0, "denied": 1, "dispatched": 0, "unknown": 0}
    assert result.facts["hosts"] == {"shop.example.com": 2}
    assert (result.facts["status"], result.facts["side_effects"]) == ("completed", "recorded")


@pytest.mark.parametrize(
    ("code", "line", "edits"),
    [
        ("shape", 2, {"/1/entry/timestamp": "2027-02-30T00:00:00Z"}),
        ("shape", 2, {"/1/entry/event/BudgetOpened/limit": 2**32}),
        ("shape", 2, {"/1/run_id": "not a uuid"}),
        ("shape", 2, {"/1/run_id": DROP}),
        ("shape", 2, {"/1/extra": 1}),
        ("shape", 3, {f"{RESERVATION}/input_tokens": 2000.0}),
        ("chain", 3, {"/2/previous_hash": "0" * 64}),
        ("sequence", 3, {"/2/entry/sequence": 7}),
        ("identity", 3, {"/2/run_id": uid("other")}),
        ("identity", 3, {"/2/entry/agent_id": uid("other")}),
        ("start", 1, {"/0/entry/event/Started/agent_id": uid("other")}),
        ("start", 2, {"/1/entry/event": RUN.entries[0]["event"]}),
        ("after-end", 3, {"/1/entry/event": RUN.entries[-1]["event"]}),
        ("effect", 4, {"/3/entry/event/BudgetReservationFinished/reservation_id": uid("other")}),
        ("effect", 4, {"/3/entry/event": RUN.entries[2]["event"]}),
        ("approval", 6, {"/5/entry/event/PolicyEvaluated/approved_calls/0/fingerprint": DROP}),
        ("ledger", 3, {f"{RESERVATION}/input_tokens": 99_001}),
        ("ledger", 3, {f"{RESERVATION}/root_id": uid("other")}),
        ("ledger", 3, {f"{RESERVATION}/ancestors/0/limit": 5}),
        ("ledger", 4, {"/3/entry/event/BudgetReservationFinished/outcome": "unknown"}),
    ],
)
def test_signed_content_that_breaks_a_rule(code, line, edits):
    result = check(resigned(edits))
    assert [(found.code, found.location.line) for found in result.findings] == [(f"journal/{code}", line)]
    assert (result.verdict, result.facts["records"], result.facts["status"]) == ("invalid", line - 1, None)


@pytest.mark.parametrize(
    ("code", "verdict", "data"),
    [
        ("signature", "invalid", DATA.replace(b"orders/1001", b"orders/1007")),
        ("untrusted-key", "invalid", RUN.data(journal.OTHER_SECRET)),
        ("record", "invalid", DATA + b"note to self\n"),
        ("reformatted", "invalid", DATA.replace(b'{"payload":{', b'{"payload": {')),
        ("duplicate-key", "invalid", sign(LINES[0][11:-106] + b',"version":2}')),
        ("unsupported-version", "unreadable", resigned({"/0/version": 3})),
        ("no-records", "unreadable", LINES[0][:200]),
        ("no-end", "attention", b"".join(LINES[:-1])),
        ("fragment", "attention", DATA[:-50]),
        ("no-start", "attention", resigned({"/0/entry/event": {"StepLimitReached": {}}})),
        ("unknown-event", "attention", resigned({"/4/entry/event": {"Teleported": {}}})),
        ("unknown-effect", "attention", Journal().call("pay", "POST https://a.example/", error="reset").end().data()),
        ("untracked-approval", "attention", b"".join(LINES[:6])),
        ("unapproved-dispatch", "attention", resigned({"/5/entry/event/PolicyEvaluated/approved_calls": []})),
        ("link", "attention", resigned({"/4/entry/event/DelegationStarted/audit/path": "/etc/x"}, journal.family()[0])),
        ("stopped", "pass", Journal().end("Timeout").data()),
        ("budget-exceeded", "pass", Journal().think(900, 1500, "exceeded").end().data()),
        ("usage-unknown", "pass", Journal().think(0, 0, "unknown").end().data()),
        ("encoding", "pass", DATA.replace(b"\n", b"\r\n")),
        ("encoding", "pass", DATA.decode().encode("utf-16")),
        ("encoding", "pass", DATA[:-1]),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_finding_gives_its_verdict(code, verdict, data):
    result = check(data)
    assert_found(result, code)
    assert result.verdict == verdict


def test_without_a_key_all_is_shown_and_nothing_is_proven():
    result = check(DATA, trust=Trust())
    assert (result.verdict, result.authenticity, result.facts["status"]) == ("unproven", "no-key", "completed")
    assert (result.facts["key"], result.facts["claimed_key"]) == (None, journal.KEY)


def test_the_file_name_and_run_id_must_be_the_journals(auditctl):
    assert codes(check(DATA, journal.completed(5).file_name), "error") == {"name"}
    assert check(DATA, RUN.file_name).verdict == "pass"
    assert codes(check(b"", RUN.file_name)) == {"empty"}
    path = save("run.jsonl", DATA)
    assert auditctl("inspect", path, *SIGNED, "--run-id", RUN.run_id.upper()).code == 0
    assert "journal/run-id" in auditctl.json("inspect", path, *SIGNED, "--run-id", uid("other")).codes


def test_the_last_signature_covers_every_byte():
    assert check(DATA, signatures="last").facts["signatures_checked"] == 1
    changed = DATA.replace(b"orders/1001", b"orders/1007")
    assert check(changed, signatures="last") == check(changed)


@pytest.mark.parametrize("jobs", [1, 3])
@pytest.mark.parametrize("forged", [None, 0, 1, 700, 1403])
def test_a_bad_signature_that_was_chained_over_is_found_by_any_number_of_workers(jobs, forged):
    run, previous, lines = Journal(limit=10**8), "0" * 64, []
    for _ in range(701):
        run.think()
    for index, payload in enumerate(run.end().payloads()):
        secret = journal.OTHER_SECRET if index == forged else journal.SECRET
        lines.append(sign(compact({**payload, "previous_hash": previous}), secret))
        previous = journal.sha(lines[-1])
    found = [(f.code, f.location.line) for f in check(b"".join(lines), jobs=jobs).findings]
    assert found == ([] if forged is None else [("journal/signature", forged + 1)])


def test_prompts_arguments_and_secrets_stay_out_of_every_output(auditctl):
    run = Journal().deny("send", f"the note {PRIVATE} is refused")
    run.call("pay", "POST https://ann:hunter2@a.example/pay?token=QUERY", error=f"refused {A_SECRET} today").end()
    path = save("run.jsonl", run.data())
    for command in (("inspect", "--details"), ("journal", "timeline"), ("journal", "list"), ("journal", "tree")):
        for form in ("table", "json", "html"):
            printed = auditctl(*command, path, *SIGNED, "--format", form, "--show-text").out
            assert not [word for word in (PRIVATE, A_SECRET[:12], "hunter2", "QUERY") if word in printed]
    assert "refused [masked] today" in auditctl.json("inspect", path, "--show-text").out
    assert "today" not in auditctl.json("inspect", path).out


@given(st.integers(0, len(DATA) - 2), st.integers(1, 255), st.booleans())
def test_no_changed_byte_passes(position, difference, last_only):
    changed = DATA[:position] + bytes([DATA[position] ^ difference]) + DATA[position + 1 :]
    assert check(changed, signatures="last" if last_only else "all").verdict != "pass"


@given(st.sampled_from(range(len(LINES))), st.sampled_from(range(len(LINES))), st.booleans())
def test_no_removed_repeated_or_swapped_record_passes(one, other, last_only):
    swapped = list(LINES)
    swapped[one], swapped[other] = swapped[other], swapped[one]
    for lines in (LINES[:one] + LINES[one + 1 :], [*LINES[:other], LINES[one], *LINES[other:]], swapped):
        assert (check(b"".join(lines), signatures="last" if last_only else "all").verdict == "pass") == (lines == LINES)


@given(st.integers(0, len(DATA) - 2))
def test_no_cut_passes(length):
    assert check(DATA[:length], RUN.file_name).verdict != "pass"


@given(st.binary(), st.sampled_from([b"", b'{"payload":{"entry":', LINES[0], b"\x1f\x8b", b"\xff\xfe", b"PK\x03\x04"]))
def test_any_bytes_get_a_finding(data, start):
    assert check(start + data, RUN.file_name).findings
    assert check(start + data).findings


@given(any_edit({"payloads": RUN.payloads()[:11]}))
def test_no_signed_edit_of_an_unfinished_run_passes(document):
    payloads = document.get("payloads")
    lines = chained(item if isinstance(item, dict) else {} for item in payloads) if isinstance(payloads, list) else []
    assert check(b"".join(lines), RUN.file_name, details=True, timeline=True).verdict != "pass"


def test_the_rarer_events_are_replayed():
    result = check(journal.with_rarer_events().data(), details=True, timeline=True)
    kinds = ["inference", "direct_inference", "file_publication", "response_delivery", "shared_inference"]
    assert [(effect["kind"], effect["outcome"]) for effect in result.facts["effects"]] == [
        (kind, "result_recorded") for kind in kinds
    ]
    assert (result.verdict, result.facts["tokens"], PRIVATE in str(result)) == ("pass", None, False)


def long_run():
    run = journal.Journal(limit=10**9)
    for _ in range(580):
        run.think().call("get_order", "GET https://shop.example.com/orders/1001")
    return run.end()


@pytest.mark.parametrize(
    ("pointer", "value", "code"),
    [
        ("/entry/iteration", 1, None),
        ("/entry/iteration", -1, "shape"),
        ("/entry/sequence", 7, "sequence"),
        ("/run_id", journal.Journal(seed=9).run_id, "identity"),
    ],
)
def test_a_helper_that_runs_ahead_changes_no_result(pointer, value, code):
    payloads = long_run().payloads()
    assert len(payloads) > 20 * 256
    data = b"".join(journal.chained(edited(payloads, {f"/{19 * 256}{pointer}": value})))
    alone, helped = (check(data, signatures="last", jobs=jobs) for jobs in (1, 2))
    assert (helped, codes(helped, "error")) == (alone, {code} - {None})
