"""Input just past each limit, and input with a million faults: each must get a verdict within 10 s and 1 GiB.

Give names to run only those. Exits 1 if one falls short.
"""

import bz2
import gzip
import lzma
import os
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

from tests.producers import capsule, catalog, claude_code, journal, package, portfolio, projection, receipt, routing
from tests.producers.common import compact, edited
from tests.tools.bench.measure import AUDITCTL, apart, measure

MIB, MILLION = 1 << 20, 10**6
RUN = journal.completed()
NAME = f"governed/{RUN.file_name}"


def inflating(start, filler, mebibytes):
    return gzip.compress(start) + gzip.compress(filler * (MIB // len(filler))) * mebibytes


def header(name, size):
    member = tarfile.TarInfo(name)
    member.size = size
    return member.tobuf()


def deflated(files):
    return package.zipped(files, zipfile.ZIP_DEFLATED)


def packaged(edits):
    return package.zipped(package.sealed(edited(package.session(), edits)))


def unknown_effects():
    run = journal.Journal()
    for number in range(125_000):
        run.add("ResponseDeliveryStarted", fingerprint=str(number), request_hash="", request_bytes=0)
    return run.data()


def many_calls():
    call = claude_code.Session().bash("cd src && grep -rn NUMBER . | head", None).records[-1]
    line = compact(call).replace(b"toolu_", b"toolu_NUMBER") + b"\n"
    return b"".join(line.replace(b"NUMBER", b"%d" % number) for number in range(200_001))


def with_packet(**members):
    return compact(
        edited(capsule.signed(capsule.content()), {f"/resume_packet/{key}": members[key] for key in members})
    )


def with_unit(**members):
    unit = portfolio.verified("a")
    return compact(
        edited(portfolio.export(unit), {f"/store/units/{unit.unit['id']}/{key}": members[key] for key in members})
    )


INPUTS = {
    "gzip-of-json": lambda: inflating(b"[", b" ", 4096),
    "gzip-of-journal": lambda: inflating(RUN.data(), b"x", 4096),
    "tar-of-one-huge-member": lambda: inflating(header(NAME, 4096 * MIB), b"\0", 4098),
    "tar-just-past-512-mib": lambda: inflating(header(NAME, 100 * MIB), b"\0", 100) * 6,
    "tar-of-distinct-members": lambda: b"".join(
        inflating(header(f"{n}/{NAME}", 100 * MIB), b"\0", 100) for n in range(6)
    ),
    "tar-of-endless-zeros": lambda: inflating(header(NAME, 0), b"\0", 4096),
    "tar-of-100001-entries": lambda: b"".join(header(f"{n}/{NAME}", 0) for n in range(100_001)) + bytes(1024),
    "zip-of-100001-entries": lambda: package.zipped({f"{n}/{NAME}": b"" for n in range(100_001)}),
    "zip-just-past-512-mib": lambda: deflated({f"{n}/{NAME}": bytes(103 * MIB) for n in range(5)}),
    "zip-of-gzips": lambda: package.zipped({f"{n}/{NAME}.gz": inflating(b"", b"x", 170) for n in range(100)}),
    "package-past-its-ratio": lambda: deflated({**package.sealed(package.session()), "zeros": bytes(64 * MIB)}),
    "gzip-padding": lambda: inflating(b"[", b" ", 60) + bytes(200 * MIB),
    "gzip-of-empty-streams": lambda: inflating(b"[", b" ", 60) + gzip.compress(b"") * (3 * MILLION),
    "bzip2-of-json": lambda: bz2.compress(b" " * (16 * MIB)) * 256,
    "bzip2-of-noise": lambda: bz2.compress(header(NAME, 500 * MIB)) + bz2.compress(os.urandom(MIB)) * 500,
    "xz-of-json": lambda: lzma.compress(b" " * (16 * MIB)) * 256,
    "zips-in-zips": lambda: deflated({f"{n}.zip": deflated({NAME: bytes(100 * MIB)}) for n in range(6)}),
    "tiny-objects": lambda: b"[" + b'{"a":1,"a":1},' * 1_300_000 + b"[]]",
    "tiny-strings": lambda: b"[" + b'"ab",' * 9_900_000 + b"NaN]",
    "deep-nesting": lambda: b"[" * (60 * MIB),
    "endless-line": lambda: RUN.data() + b"x" * (161 * MIB),
    "endless-string": lambda: b'"' + b"x" * (64 * MIB),
    "million-lines": lambda: RUN.data() + b"\n" * (150 * MIB),
    "tiny-values": lambda: b'{"listActions":[' + b"[]," * (21 * MIB) + b"[]]}",
    "journal-of-junk": lambda: RUN.data() + b"x\n" * 999_000,
    "journal-of-copies": lambda: RUN.data() + RUN.lines()[1] * 130_000,
    "journal-of-unknown-effects": unknown_effects,
    "projection-faults": lambda: compact(
        {name: [{}] * 25_000 for name in projection.LISTS} | {"events": [{}] * 100_000, "findings": [{}] * 100_000}
    ),
    "package-faults": lambda: packaged({"/ledger.json/groups": [7] * MILLION}),
    "package-references": lambda: packaged({"/snapshots.json/checkpoints/0/artifact_versions": ["gone"] * MILLION}),
    "package-near-credentials": lambda: packaged(
        {"/notes": b"token secret: ] sk-a bearer =" * (2 * MIB) + b" sk-12345678"}
    ),
    "capsule-faults": lambda: with_packet(verified_progress=[{}] * MILLION),
    "capsule-numbers": lambda: with_packet(target={"a": [2**53 + 1] * MILLION}),
    "capsule-gaps": lambda: compact(capsule.signed(capsule.content(gaps=["unit"] * MILLION))),
    "catalog-faults": lambda: compact({**catalog.catalog(), "listActions": [{}] * MILLION}),
    "catalog-duplicates": lambda: compact(catalog.catalog(*[catalog.entry("-", "get x")] * 340_000)),
    "portfolio-units": lambda: compact({**portfolio.store(), "units": {str(n): {} for n in range(MILLION)}}),
    "portfolio-events": lambda: with_unit(events=[{}] * MILLION),
    "portfolio-secrets": lambda: with_unit(notes=["secret=12345678"] * MILLION),
    "portfolio-duplicate-keys": lambda: with_unit(notes=[{"a": 1, "b": 1}] * MILLION).replace(b'"b":1', b'"a":1'),
    "retention-entries": lambda: portfolio.log_file(portfolio.deletion()) + b"{}\n" * MILLION,
    "retention-junk": lambda: portfolio.log_file(portfolio.deletion()) + b"{x}\n" * MILLION,
    "receipt-runs": lambda: compact(receipt.results(*[{}] * 200_001)),
    "receipt-faults": lambda: compact(receipt.results(*[{"receipt": {}}] * 200_000)),
    "receipt-undecided": lambda: compact(receipt.results(*[{}] * 200_000)),
    "transcript-of-200001-calls": many_calls,
    "routing-receipts": lambda: compact({**routing.chain(), "receipts": [{}] * MILLION}),
}


def write(path, name):
    path.write_bytes(INPUTS[name]())


if __name__ == "__main__":
    short = False
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "input")
        for name in sys.argv[1:] or INPUTS:
            apart(write, path, name)
            keys = ("--public-key", journal.KEY) if "journal" in name else ()
            commands = ([*AUDITCTL, "inspect", path, *keys, "--format", form] for form in ("table", "json"))
            costs = [measure(*command) for command in commands]
            cost = max(costs)
            failed = cost.seconds > 10 or any(
                one.mebibytes > 1024 or one.exit_code not in (1, 2, 3, 4) for one in costs
            )
            short |= failed
            print(f"{name:28} {cost}  exit {cost.exit_code}{'  FALLS SHORT' * failed}", flush=True)
    sys.exit(short)
