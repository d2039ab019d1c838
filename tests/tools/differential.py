"""Runs an earlier commit and the working tree on the same inputs, and lists each verdict that changed.

    python -m tests.tools.differential COMMIT [--corpus DIR]... [--sample N] [--reports]

The inputs are the cases of each corpus, and mutants of a document of each kind: every member in turn is made blank,
empty, of another type, and missing. The earlier commit's dependencies must be installed. The exit code is 1 if
anything changed.
"""

import argparse
import io
import json
import os
import random
import subprocess
import sys
import tarfile
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.harness import NOW, ROOT, SIGNED, pointers
from tests.producers import capsule
from tests.producers.common import DROP, edited
from tests.producers.documents import DOCUMENTS

MUTATIONS = {
    "blank": " ",
    "empty": lambda old: type(old)(),
    "wrong type": lambda old: 1 if isinstance(old, str) else "1",
    "missing": DROP,
}
# This runs under either tree, so it uses nothing but the entry point, which every release has.
WORKER = """
import io, json, os, sys
from auditctl.cli.main import run
cases, answers = json.load(sys.stdin), sys.stdout
for case in cases:
    os.chdir(case["folder"])
    sys.stdout, sys.stderr = io.TextIOWrapper(io.BytesIO(), "utf-8"), io.TextIOWrapper(io.BytesIO(), "utf-8")
    code = run(case["args"])
    print(json.dumps([code, sys.stdout.buffer.getvalue().decode("utf-8", "replace")]), file=answers)
"""


def corpus_cases(corpus):
    """The cases that need neither standard input nor a variable."""
    for listed in sorted(corpus.resolve().glob("*/cases.jsonl")):
        for case in map(json.loads, listed.read_bytes().splitlines()):
            if "stdin" not in case and "env" not in case:
                as_json = [] if "--format" in case["args"] else ["--format", "json"]
                name = f"{listed.parent.name}/{case['id']}"
                yield {"name": name, "folder": str(listed.parent), "args": [*case["args"], *as_json]}


def mutant_cases(folder, sample=None, documents=DOCUMENTS):
    """Writes the mutants into the folder. With `sample`, a seeded choice of so many is made of each document."""
    (folder / "secret").write_bytes(capsule.SECRET)
    flags = [*SIGNED, "--hmac-key-file", "secret", "--allow", "trust/unsigned", *NOW, "--details", "--format", "json"]
    for kind in documents:
        document, as_file = DOCUMENTS[kind]
        edits = [(pointer, mutation) for pointer in pointers(document) for mutation in MUTATIONS]
        if sample is not None and sample < len(edits):
            edits = random.Random(kind).sample(edits, sample)
        for number, (pointer, mutation) in enumerate(edits):
            path = folder / f"{kind}-{number}"
            path.write_bytes(as_file(edited(document, {pointer: MUTATIONS[mutation]})))
            name = f"{kind}: {pointer} is {mutation}"
            yield {"name": name, "folder": str(folder), "args": ["inspect", path.name, *flags]}


def outcomes(tree, cases):
    """The exit code and the standard output of each case, under the package in this folder."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("AUDITCTL_")}
    with tempfile.TemporaryDirectory() as home:
        environment |= {"PYTHONPATH": str(tree), "HOME": home, "XDG_CONFIG_HOME": home}
        command = [sys.executable, "-c", WORKER]
        done = subprocess.run(
            command, input=json.dumps(cases).encode(), stdout=subprocess.PIPE, cwd=home, env=environment
        )
    done.check_returncode()
    return [json.loads(line) for line in done.stdout.splitlines()]


def first_loss(old, new, where=""):
    """The first place where the new JSON lacks or changes something of the old. Added members are no change."""
    if isinstance(old, dict) and isinstance(new, dict):
        pairs = [(key, value, new.get(key, "(missing)")) for key, value in old.items()]
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        pairs = [(index, *pair) for index, pair in enumerate(zip(old, new, strict=True))]
    else:
        return None if old == new else f"{where} was {old!r:.150}, and is {new!r:.150}"
    return next(filter(None, (first_loss(was, now, f"{where}/{key}") for key, was, now in pairs)), None)


def _document(printed):
    try:
        return json.loads(printed)
    except ValueError:
        return None


def _codes(printed):
    report = _document(printed)
    results = report.get("results", []) if isinstance(report, dict) else []
    return sorted({finding["code"] for result in results for finding in result["findings"]})


def changes(earlier_tree, cases, whole_reports=False):
    """Yields a line for each case whose exit code differs, or with `whole_reports` whose JSON lost anything."""
    with ThreadPoolExecutor() as pool:
        before, after = pool.map(outcomes, (earlier_tree, ROOT), (cases, cases))
    for case, (old_code, old), (new_code, new) in zip(cases, before, after, strict=True):
        if old_code != new_code:
            yield f"{case['name']}: exit {old_code} {_codes(old)} became {new_code} {_codes(new)}"
        elif whole_reports and (loss := first_loss(_document(old), _document(new))):
            yield f"{case['name']}: {loss}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("commit")
    parser.add_argument("--corpus", type=Path, action="append", default=[], help="a folder of folders of cases")
    parser.add_argument("--sample", type=int, help="try only so many mutants of each document")
    parser.add_argument("--reports", action="store_true", help="also list each JSON report that lost anything")
    options = parser.parse_args()
    archive = subprocess.run(
        ["git", "archive", options.commit, "auditctl"], cwd=ROOT, stdout=subprocess.PIPE, check=True
    ).stdout
    with tempfile.TemporaryDirectory() as earlier, tempfile.TemporaryDirectory() as mutants:
        with tarfile.open(fileobj=io.BytesIO(archive)) as tar:
            tar.extractall(earlier, filter="data")
        cases = [case for corpus in options.corpus for case in corpus_cases(corpus)]
        cases += mutant_cases(Path(mutants), options.sample)
        changed = list(changes(Path(earlier), cases, options.reports))
    print(*changed, f"{len(changed):,} of {len(cases):,} cases changed since {options.commit}", sep="\n")
    return 1 if changed else 0


if __name__ == "__main__":
    sys.exit(main())
