"""Time and memory on large, sound evidence. Name some PARTS to run only those. Exits 1 if a goal is missed."""

import os
import statistics
import sys
import tempfile
import time
from itertools import chain
from pathlib import Path

from tests.harness import FIXTURES, save
from tests.producers import claude_code, codex, journal, package, portfolio, projection, seal
from tests.producers.common import NOON, compact
from tests.producers.transcripts import as_lines
from tests.reporters.page.browsers import installed, launch, new_page
from tests.tools.bench.measure import AUDITCTL, apart, measure

SIGNED = "--public-key", journal.KEY
ORJSON = "import orjson, sys; orjson.dumps(orjson.loads(open(sys.argv[1], 'rb').read()), option=orjson.OPT_SORT_KEYS)"


def long_journal(tenths):
    run = journal.Journal(limit=10**9)
    for _ in range(600 * tenths):
        run.think().call("get_order", "GET https://shop.example.com/orders/1001")
    return run.end().data()


def history(tenths):
    built = projection.History()
    for _ in range(220 * tenths):
        projection.repaired(built)
    return built


def auto_mode(tenths):
    return compact(history(tenths).exported())


def session(tenths):
    return package.zipped(package.sealed(package.session(history(tenths), ["submitted"] * 220 * tenths)))


def export(tenths):
    """5,000 units of 18 events at full size."""
    units = [portfolio.Unit(f"risk-engine-{number}").lease().start().fail() for number in range(500 * tenths)]
    for unit in units:
        unit.lease().start().renew().verify().invalidate().lease().start().verify().invalidate()
        unit.lease().start().renew().renew().verify().revalidate()
    return compact(portfolio.export(*units))


def write(path, make, tenths):
    return path.write_bytes(make(tenths))


def write_journals(folder, number):
    for seed in range(number):
        journal.completed(seed).write(folder)


def inspect(path, *flags, runs=3):
    cost = measure(*AUDITCTL, "inspect", path, "--format", "json", *flags, runs=runs)
    if cost.exit_code:
        sys.exit(f"{path} is sound, and gave the exit code {cost.exit_code}")
    return cost


def goals(folder):
    """What was measured, its figure, and the most that the figure may be."""
    for make, flags in ((long_journal, SIGNED), (auto_mode, ()), (session, ()), (export, ())):
        path, costs = folder / make.__name__, []
        for tenths in (1, 10):
            size = apart(write, path, make, tenths)
            costs.append(inspect(path, *flags))
        yield (
            f"{make.__name__}, {size / 1e6:.0f} MB: {costs[1]}; times a tenth",
            costs[1].seconds / costs[0].seconds,
            12,
        )
    floor = measure(sys.executable, "-c", ORJSON, path, runs=3)
    yield (
        f"export, times reading and writing it with orjson ({floor.seconds:.2f} s)",
        costs[1].seconds / floor.seconds,
        10,
    )
    apart(write_journals, folder / "thousand", 1000)
    as_json = inspect(folder / "thousand", *SIGNED)
    for form in ("table", "jsonl", "sarif", "junit", "github", "markdown", "html"):
        extra = inspect(folder / "thousand", *SIGNED, "--format", form).seconds - as_json.seconds
        yield f"1,000 journals as {form}: seconds more than as JSON", extra, 1


def everyday_goals(folder):
    apart(write_journals, folder / "everyday", 1000)
    for what, most, arguments in (
        ("one journal", 0.5, ("inspect", FIXTURES / "run.jsonl")),
        ("1,000 journals", 5, ("inspect", folder / "everyday")),
        ("1,000 journals, --signatures last", 2, ("inspect", folder / "everyday", "--signatures", "last")),
        ("the calls of 1,000 journals", 2, ("calls", folder / "everyday", "--format", "csv")),
    ):
        cost = measure(*AUDITCTL, *arguments, *SIGNED, runs=3)
        yield f"{what}: {cost}, exit {cost.exit_code}; seconds", cost.seconds, most


def fleet_goals(folder):
    apart(write_journals, folder / "many", 50_000)
    for command in ("inspect", "inspect --format jsonl", "journal list --by agent"):
        cost = measure(*AUDITCTL, *command.split(), folder / "many", *SIGNED)
        yield f"50,000 journals, {command}: {cost}, exit {cost.exit_code}; MiB", cost.mebibytes, 400


def write_a_year(folder):
    """50,000 journals with their claims, whose files were written evenly over a year."""
    for seed in range(50_000):
        run = journal.completed(seed)
        files = run.write(folder), save(run.companion(folder, "jsonl"), run.claim(result=True))
        for path in files:
            os.utime(path, (NOON / 1000 - seed * 365 * 86_400 / 50_000,) * 2)


def status_goals(folder):
    apart(write_a_year, folder / "year")
    cost = measure(*AUDITCTL, "status", folder / "year", *SIGNED, "--now", str(NOON + 3_600_000), runs=3)
    yield (
        f"status of 50,000 journals, 950 of them from the last week: {cost}, exit {cost.exit_code}; seconds",
        cost.seconds,
        2,
    )


def ledger_goals(folder):
    apart(write_journals, folder / "ledger", 10_000)
    cost = measure(*AUDITCTL, "calls", folder / "ledger", *SIGNED, "--format", "csv")
    yield f"10,000 journals, calls --format csv: {cost}, exit {cost.exit_code}; MiB", cost.mebibytes, 400


def write_rollout(path, megabytes):
    """A call for each 20 kB, most of which is its output."""
    rollout, output = codex.Rollout(), "Process exited with code 0\nOutput:\n" + "a line of a test's output\n" * 700
    with path.open("wb") as file:
        written = 0
        while file.tell() < megabytes * 10**6:
            rollout.bash(f"pytest -q tests/test_{written}.py | tail", output)
            file.write(as_lines(rollout.records[written:]))
            written = len(rollout.records)


def rollout_goals(folder):
    costs = []
    for megabytes in (100, 1000):
        apart(write_rollout, folder / "rollout.jsonl", megabytes)
        costs.append(inspect(folder / "rollout.jsonl", "--policy", FIXTURES / "agent-policy.toml", runs=1))
    yield f"a rollout of 1 GB under the starter policy: {costs[1]}; MiB", costs[1].mebibytes, 300
    yield "the same, times a tenth", costs[1].seconds / costs[0].seconds, 12


def write_sessions(folder, number):
    """Sessions of 1.5 MB. Each has 50 commands that no other has, and 50 edits of 5 kB."""
    output = "a line of a test's output\n" * 700
    for seed in range(number):
        session = claude_code.Session(seed)
        for turn in range(50):
            session.bash(f"cd pkg{seed} && go test ./... -run Case{turn} 2>&1 | tail -5; git status --short", output)
            session.call("Write", {"file_path": f"/work/shop/{seed}/{turn}.go", "content": "x := 1\n" * 700})
        save(folder / f"{seed}.jsonl", session.bash("git reset --hard").data())


def session_goals(folder):
    for number in (30, 300):
        apart(write_sessions, folder / f"sessions-{number}", number)
    for command in ("risks", "show", "runs"):
        tenth, whole = (measure(*AUDITCTL, command, folder / f"sessions-{number}", runs=3) for number in (30, 300))
        yield (
            f"{command} of 300 sessions: {whole}, exit {whole.exit_code}; times a tenth",
            whole.seconds / tenth.seconds,
            12,
        )
    cost = measure(*AUDITCTL, "calls", folder / "sessions-300", "--show-arguments", "--format", "json")
    yield f"their calls as JSON, with arguments: {cost}, exit {cost.exit_code}; MiB", cost.mebibytes, 300


def write_calls(folder):
    """5,000 runs of ten calls each."""
    for seed in range(5000):
        run = journal.Journal(seed=seed)
        for number in range(10):
            run.think().call("find_order", f"GET https://shop.example.com/orders/{seed}-{number}")
        run.end().write(folder)


def seconds_to_open(browser, path):
    page = new_page(browser)
    began = time.perf_counter()
    page.goto(path.as_uri())
    page.wait_for_selector("#rows .link a[aria-expanded]")
    seconds = time.perf_counter() - began
    page.close()
    return seconds


def page_goals(folder):
    from playwright.sync_api import sync_playwright  # late, because a command inherits this process's peak memory

    apart(write_calls, folder / "page")
    policy = "--policy", FIXTURES / "policy.toml"  # so that every result has a finding
    for command, what in (("inspect", "5,000 results"), ("runs", "5,000 runs"), ("calls", "50,000 calls")):
        path = folder / f"{command}.html"
        cost = measure(*AUDITCTL, command, folder / "page", *SIGNED, *policy, "--format", "html", "--output", path)
        yield f"making a page of {what}: {cost}; MiB", cost.mebibytes, 300
        with sync_playwright() as playwright:
            for name in filter(installed, ("chromium", "firefox")):
                browser = launch(playwright, name)
                seconds = statistics.median(seconds_to_open(browser, path) for _ in range(3))
                browser.close()
                yield f"a page of {what}, {path.stat().st_size / 1e6:.0f} MB: seconds to open in {name}", seconds, 2


def seal_goals(folder):
    apart(write_journals, folder / "sealed", 1000)
    key, public = save(folder / "key", seal.private(seal.ED25519)), save(folder / "key.pub", seal.public(seal.ED25519))
    ratios = {"sealing": [], "checking the seal of": []}
    for turn in range(7):
        made = folder / f"seal-{turn}.json"
        plain = measure(*AUDITCTL, "inspect", folder / "sealed", *SIGNED)
        commands = ("seal", "--signing-key", key, "--output", made), ("inspect", "--seal", made, "--seal-key", public)
        for own, command in zip(ratios.values(), commands, strict=True):
            own.append(measure(*AUDITCTL, *command, folder / "sealed", *SIGNED).seconds / plain.seconds)
    for what, own in ratios.items():
        yield f"{what} 1,000 journals, times a plain inspect, as the median of 7", statistics.median(own), 1.15


PARTS = {
    "everyday": everyday_goals,
    "seal": seal_goals,
    "files": goals,
    "fleet": fleet_goals,
    "status": status_goals,
    "ledger": ledger_goals,
    "rollout": rollout_goals,
    "sessions": session_goals,
    "page": page_goals,
}


if __name__ == "__main__":
    missed = False
    with tempfile.TemporaryDirectory() as scratch:
        for what, figure, most in chain.from_iterable(PARTS[name](Path(scratch)) for name in sys.argv[1:] or PARTS):
            missed |= figure > most
            print(f"{what}: {figure:.2f} (at most {most}){' MISSED' * (figure > most)}", flush=True)
    sys.exit(missed)
