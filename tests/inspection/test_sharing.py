"""Workers, shares and merging: however the work is split, the report is that of one run."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.harness import FIXTURES, NOW, PROGRAM, SIGNED, needs, posix_only, save
from tests.producers import capsule, fixtures, journal, seal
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


def test_the_number_of_workers_never_changes_a_report(auditctl, archive, start_method):
    save("in/packed.json.zst", b"not read")  # its refusal is made by the search, and is sent to a worker
    save("baseline.json", auditctl(*archive).out)
    command = *archive, "--baseline", "baseline.json"
    alone = auditctl(*command, "--jobs", 1)
    assert {"capsule/key-reuse", "journal/missing", "policy/required"} < set(alone.codes)
    assert [auditctl(*command, "--jobs", jobs) for jobs in (2, 3)] == [alone, alone]


def test_workers_hold_files_to_a_seal_as_one_process_does(auditctl, archive, start_method):
    signing = "--signing-key", save("key", seal.private(seal.ED25519)), "--output", "seal"
    auditctl("seal", "in", *signing, "--jobs", 2)
    save("in/routing.json", "{}")
    command = *archive, "--seal", "seal", "--seal-key", save("pub", seal.public(seal.ED25519))
    alone = auditctl(*command, "--jobs", 1)
    assert alone.report["seal"]["changed"] == 1
    assert auditctl(*command, "--jobs", 2) == alone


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


def with_mishap(statement, *arguments, start_method="spawn"):
    """The command, in which the statement runs before a journal of the folder `many` is checked."""
    program = f"""if True:
        import os, signal, time
        from auditctl.cli.main import main
        from auditctl.kinds.journal import kind
        from auditctl.parallel import processes, workers
        processes.CAN_FORK, workers._WORTH_SPAWNING = {start_method == "fork"}, workers._WORTH_FORKING
        real = kind.check_journal
        def altered(source, *rest):
            if "many" in source.path:
                {statement}
            return real(source, *rest)
        kind.check_journal = altered
        if __name__ == "__main__":
            signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
            main()"""
    return [sys.executable, save("program/mishap.py", program).resolve(), *arguments]


@pytest.mark.parametrize(
    ("statement", "exit_code"),
    [
        ("os.kill(os.getpid(), 9)", 70),
        ("os._exit(0)", 70),
        pytest.param("os.killpg(0, signal.SIGINT); time.sleep(60)", 130, marks=posix_only),
    ],
)
def test_a_dead_worker_or_ctrl_c_leaves_no_verdict_and_no_half_file(archive, start_method, statement, exit_code):
    save("out/report.json", "earlier")
    command = with_mishap(statement, *archive, "--jobs", "2", "--output", "out/report.json", start_method=start_method)
    done = subprocess.run(command, capture_output=True, start_new_session=True, timeout=50)
    assert (done.returncode, b"Traceback" in done.stderr) == (exit_code, False)
    assert [path.read_text() for path in Path("out").iterdir()] == ["earlier"]


def test_a_spawned_worker_imports_nothing_from_the_working_directory(archive):
    save("multiprocessing.py", "open('imported', 'w')")
    done = subprocess.run(with_mishap("pass", *archive, "--jobs", "2"), capture_output=True, timeout=50)
    assert (done.returncode, done.stderr, Path("imported").exists()) == (1, b"", False)


def test_a_bug_in_one_file_stops_no_other_and_is_no_verdict(archive):
    done = subprocess.run(with_mishap("raise KeyError('PRIVATE')", *archive), capture_output=True, timeout=50)
    assert (done.returncode, b"PRIVATE" in done.stdout + done.stderr) == (70, False)
    assert b'"input/internal"' in done.stdout
    assert b'"kind": "routing"' in done.stdout


@posix_only
def test_progress_is_shown_on_a_terminal_only(archive):
    command, environment = with_mishap("time.sleep(0.01)", *archive, "--jobs", "1"), {**os.environ, "TERM": "xterm"}
    piped = subprocess.run(command, capture_output=True, env=environment)
    screen, terminal = os.openpty()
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
