"""Workers, shares and merging: however the work is split, the report is that of one run."""

import os
import pty
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.harness import FIXTURES, NOW, PROGRAM, SIGNED, needs, save
from tests.producers import capsule, fixtures, journal
from tests.producers.common import edited

POLICY = "--policy", "policy.toml"
SEEN = "--checkpoint", "seen.json"


@pytest.fixture
def archive(auditctl, tmp_path):
    """Enough for workers to be started, and with each finding that spans files."""
    fixtures.write_all(
        tmp_path / "in", {name: data for name, data in fixtures.files().items() if "catalog" not in name}
    )
    paths = [journal.completed(seed).write(tmp_path / "in/many") for seed in range(70)]
    auditctl("journal", "checkpoint", "in/many", *SIGNED, "--output", "seen.json")
    paths[-1].unlink()
    for version in (1, 2):
        save(f"in/once-{version}.json", capsule.with_lamport(capsule.digested(capsule.content(version))))
    save("policy.toml", "version = 1\n[catalog]\n")
    return "inspect", "in", *SIGNED, *NOW, *POLICY, *SEEN, "--format", "json"


def test_the_number_of_workers_never_changes_a_report(auditctl, archive):
    alone = auditctl(*archive, "--jobs", 1)
    assert {"capsule/key-reuse", "journal/missing", "policy/required"} < set(alone.codes)
    assert [auditctl(*archive, "--jobs", jobs) for jobs in (2, 7)] == [alone, alone]


@needs("parallel")
def test_shares_run_by_gnu_parallel_merge_into_one_runs_report(auditctl, archive):
    command = shlex.join([*PROGRAM, *archive]) + " --shard {}/5 --output share-{}.json"
    subprocess.run(["parallel", "--will-cite", "--jobs", "2", command, ":::", *"12345"], timeout=120)
    shares = sorted(Path().glob("share-*.json"))
    assert not any(code in share.read_text() for share in shares for code in ("key-reuse", "policy/required"))
    assert auditctl.json("merge", *shares, *POLICY, *SEEN, *NOW) == auditctl(*archive)
    for form in ("table", "html", "junit"):
        assert auditctl("merge", *shares, *POLICY, *SEEN, "--format", form).code == 1


def test_merge_needs_each_share_of_one_list_once(auditctl):
    for name, share, path in (("1", "1/2", "family"), ("2", "2/2", "family"), ("other", "2/2", "run.jsonl")):
        assert auditctl.json("inspect", FIXTURES / path, *SIGNED, "--shard", share, "--output", name).code == 0
    assert auditctl("merge", "2", "1").code == 0
    for names in (["1"], ["1", "1"], ["1", "2", "2"], ["1", "other"], ["1", "absent"]):
        ran = auditctl.json("merge", *names)
        assert (ran.code, "input/shard-missing" in ran.codes) == (4, True)
    assert auditctl("merge", "1", "2", "--policy", FIXTURES / "policy.toml").code == 64


def test_merge_refuses_a_report_whose_verdict_was_edited(auditctl):
    report = auditctl.json("inspect", FIXTURES / "tampered.jsonl", *SIGNED).out
    assert auditctl("merge", save("report.json", report)).code == 1
    assert auditctl("merge", save("report.json", report.replace('"invalid"', '"pass"'))).code == 4


def with_mishap(statement, *arguments):
    """The command, in which the statement runs before a journal of the folder `many` is checked."""
    program = f"""if True:
        import os, signal, time
        from auditctl.cli.main import main
        from auditctl.kinds.journal import kind
        real, parent = kind.check_journal, os.getpid()
        def altered(source, *rest):
            if "many" in source.path:
                {statement}
            return real(source, *rest)
        kind.check_journal = altered
        signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
        main()"""
    return [sys.executable, "-c", program, *arguments]


@pytest.mark.parametrize(
    ("statement", "exit_code"),
    [
        ("os.kill(os.getpid(), signal.SIGKILL)", 70),
        ("os._exit(0)", 70),
        ("os.killpg(parent, signal.SIGINT); time.sleep(60)", 130),
    ],
)
def test_a_dead_worker_or_ctrl_c_leaves_no_verdict_and_no_half_file(archive, statement, exit_code):
    save("out/report.json", "earlier")
    command = with_mishap(statement, *archive, "--jobs", "2", "--output", "out/report.json")
    done = subprocess.run(command, capture_output=True, start_new_session=True, timeout=50)
    assert (done.returncode, b"Traceback" in done.stderr) == (exit_code, False)
    assert [path.read_text() for path in Path("out").iterdir()] == ["earlier"]


def test_a_bug_in_one_file_stops_no_other_and_is_no_verdict(archive):
    done = subprocess.run(with_mishap("raise KeyError('PRIVATE')", *archive), capture_output=True, timeout=50)
    assert (done.returncode, b"PRIVATE" in done.stdout + done.stderr) == (70, False)
    assert b'"input/internal"' in done.stdout
    assert b'"kind": "routing"' in done.stdout


def test_progress_is_shown_on_a_terminal_only(archive):
    command, environment = with_mishap("time.sleep(0.01)", *archive, "--jobs", "1"), {**os.environ, "TERM": "xterm"}
    piped = subprocess.run(command, capture_output=True, env=environment)
    screen, terminal = pty.openpty()
    live = subprocess.run(command, stdout=subprocess.PIPE, stderr=terminal, env=environment, timeout=50)
    assert b"Inspecting" in os.read(screen, 65536)
    assert (piped.stderr, piped.stdout) == (b"", live.stdout)
    os.close(screen), os.close(terminal)


@pytest.mark.parametrize(
    "pointer", ["/timeline/1/subject", "/timeline/2/outcome", "/timeline/0/summary", "/runs", "/counts"]
)
@pytest.mark.parametrize("form", ["table", "html", "markdown"])
def test_merge_shows_the_findings_of_a_report_whose_facts_it_cannot_draw(auditctl, pointer, form):
    report = auditctl.json("projection", "timeline", FIXTURES / "projection.json").report
    ran = auditctl("merge", save("report.json", edited(report, {f"/results/0/facts{pointer}": 1.5})), "--format", form)
    assert (ran.code, "projection/verified-unproven" in ran.out) == (0, True)
