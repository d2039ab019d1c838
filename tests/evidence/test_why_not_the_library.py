"""What the libraries get wrong where auditctl has code of its own. If one of these fails, that code can go."""

import io
import os
import signal
import subprocess
import sys
import tarfile
import time
import zipfile
import zlib
from pathlib import Path

import pytest

from auditctl.evidence.zips import Damaged, Zip
from tests.harness import linux_only, save
from tests.inspection.test_search import NAME, tarred
from tests.producers import package


def test_tarfile_hides_the_members_after_a_damaged_header(auditctl):
    data = bytearray(tarred(("a.json", b"{}"), (NAME, b"")))
    data[1024 + 148] ^= 1  # in the checksum of the second header
    with tarfile.open(fileobj=io.BytesIO(data)) as archive:
        assert archive.getnames() == ["a.json"]
    assert auditctl.json("inspect", save("a.tar", bytes(data))).codes == ["input/syntax"]


def test_zipfile_hides_what_follows_the_declared_size():
    data = package.zipped({"a": b"shown, and hidden"}, zipfile.ZIP_DEFLATED)
    for whole, start in ((zlib.crc32(b"shown, and hidden"), zlib.crc32(b"shown")), (17, 5)):
        data = data.replace(whole.to_bytes(4, "little"), start.to_bytes(4, "little"))
    assert zipfile.ZipFile(io.BytesIO(data)).read("a") == b"shown"
    archive = Zip(data, 10)
    with pytest.raises(Damaged):
        archive.inflate(archive.entries[0])


@linux_only
def test_the_workers_of_concurrent_futures_outlive_a_parent_that_is_killed():
    program = (
        "import concurrent.futures as f, multiprocessing as m, os;"
        "pool = f.ProcessPoolExecutor(1, m.get_context('fork'));"
        "open('worker', 'w').write(str(pool.submit(os.getpid).result())); os.kill(os.getpid(), 9)"
    )
    subprocess.run([sys.executable, "-c", program], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    worker = int(Path("worker").read_text())
    time.sleep(0.5)
    state = Path(f"/proc/{worker}/stat").read_text().rpartition(")")[2].split()[0]
    os.kill(worker, signal.SIGKILL)
    assert state != "Z"
