import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.harness import FIXTURES, PROGRAM, SIGNED, spawn

RUN = FIXTURES / "run.jsonl"
FORMATS = ["table", "json", "jsonl", "sarif", "junit", "github", "markdown", "html"]
BY_EXIT_CODE = [
    (RUN, *SIGNED),
    (FIXTURES / "tampered.jsonl",),
    (FIXTURES / "interrupted.jsonl", *SIGNED),
    (RUN,),
    ("absent",),
]


@pytest.mark.parametrize("form", FORMATS)
def test_the_exit_code_is_the_verdicts_in_every_format(auditctl, form):
    assert [auditctl("inspect", *arguments, "--format", form).code for arguments in BY_EXIT_CODE] == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("form", FORMATS)
def test_a_closed_pipe_changes_nothing(form):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*PROGRAM, "inspect", RUN, "--format", form], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (3, b"")


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        ("", "Usage"),
        ("inspect", "give a PATH"),
        ("inspekt a", "inspect"),
        ("inspect a --format yaml", "markdown"),
        ("inspect a --kind jornal", "Did you mean 'journal'?"),
        ("inspect a --allow journal/no-ned", "Did you mean 'journal/no-end'?"),
        ("inspect a --allow journal/signature", "can be waived"),
        ("inspect a --allow journal/no-key", "can be waived"),
        ("inspect a --now 2027-01-15", "with Z or an offset"),
        ("inspect a --shard 3/2", "I/N"),
        ("inspect a --jobs 0", "--jobs"),
        ("inspect - -", "only once"),
        ("inspect a --public-key 12345678abc", "64 hex digits"),
        ("inspect a --trust absent.toml", "absent.toml"),
        ("inspect a --output absent/report.txt", "a directory that exists"),
        ("explain no/such", "no finding code"),
    ],
)
def test_a_usage_error_exits_64_and_says_what_to_do(auditctl, arguments, hint):
    ran = auditctl(*arguments.split())
    assert (ran.code, ran.out, hint in ran.err) == (64, "", True), ran.err


def test_output_replaces_a_report_but_never_an_input(auditctl):
    os.mkdir("in")
    shutil.copy(RUN, "in/run.jsonl")
    os.link("in/run.jsonl", "same.txt")
    key = "--public-key", shutil.copy(FIXTURES / "public.key", "public.key")
    for output in ("in/run.jsonl", "same.txt", "public.key"):
        assert auditctl("inspect", "in", *key, "--output", output).code == 64
    assert [auditctl.json("inspect", "in", *key, "--output", "in/report.json")[:2] for _ in range(2)] == [(0, "")] * 2
    assert Path("in/run.jsonl").read_bytes() == RUN.read_bytes()


def test_a_waived_finding_stays_in_the_report(auditctl):
    allowed = "--allow", "journal/no-end", "--allow", "journal/unknown-effect"
    ran = auditctl.json("inspect", FIXTURES / "interrupted.jsonl", *SIGNED, *allowed)
    assert (ran.code, [finding["waived"] for finding in ran.result["findings"]]) == (0, [True] * 3)


def test_explain(auditctl):
    assert "gives the verdict invalid (exit 1)" in auditctl("explain", "capsule/key-reuse").flat
    rules = auditctl.json("explain").report
    assert all(rule["summary"].endswith(".") and rule["advice"].endswith(".") for rule in rules)
    assert {rule["code"].partition("/")[0] for rule in auditctl.json("explain", "backend").report} == {"backend"}


def is_command(line):
    return line.split()[0] in ("symbi", "--id")  # left whole, to be pasted


@pytest.mark.parametrize("width", [50, 80])
def test_every_table_fits_its_terminal(auditctl, monkeypatch, width):
    monkeypatch.setenv("COLUMNS", str(width))
    monkeypatch.chdir(FIXTURES)
    lines = [line for flags in ((), ("--details",)) for line in auditctl("inspect", ".", *flags).out.splitlines()]
    assert [line for line in lines if len(line) > width and " " in line.strip() and not is_command(line)] == []


def test_a_terminal_without_unicode_gets_ascii():
    ran = spawn("journal", "timeline", RUN, env={**os.environ, "PYTHONIOENCODING": "ascii"})
    assert (ran.code, "###" in ran.out, ran.out.isascii()) == (3, True, True)


def test_shell_completion_knows_commands_and_codes():
    def complete(words):
        asking = {"_AUDITCTL_COMPLETE": "complete_bash", "COMP_WORDS": words, "COMP_CWORD": str(len(words.split()) - 1)}
        return spawn(env={**os.environ, **asking}).out.split()

    assert complete("auditctl catalog pe") == ["permits"]
    assert complete("auditctl explain capsule/key-") == ["capsule/key-reuse"]
    assert "complete -o default" in spawn(env={**os.environ, "_AUDITCTL_COMPLETE": "source_bash"}).out


def test_a_run_imports_only_the_kind_that_it_meets():
    program = "import sys; from auditctl.cli.main import run; run(sys.argv[1:]); print(*sys.modules, file=sys.stderr)"
    command = [sys.executable, "-c", program, "inspect", FIXTURES / "capsule.json"]
    imported = subprocess.run(command, capture_output=True, text=True).stderr.split()
    rule_modules = [
        name for name in imported if re.fullmatch(r"auditctl\.kinds\.\w+\.(?!detect|identity|runtimes$)\w+", name)
    ]
    assert {name.split(".")[2] for name in rule_modules} == {"capsule", "shared"}
    assert {"rich.console", "cryptography", "auditctl.kinds.capsule.schema"}.isdisjoint(imported)
    as_json = subprocess.run([*command, "--format", "json"], capture_output=True, text=True).stderr.split()
    assert [
        name
        for name in as_json
        if re.match(r"auditctl\..*(view$|model\.views|views\.(?!layout)|drafting|runs\.|effects)", name)
    ] == []
