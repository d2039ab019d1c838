"""Ways to run auditctl, and to read what it says."""

import json
import os
import shutil
import subprocess
import sys
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import strategies as st

from auditctl.cli.main import run
from auditctl.config.context import Context
from auditctl.config.options import Options
from auditctl.config.policy import Policy
from auditctl.config.trust.keys import Key, Trust
from auditctl.evidence.memory import from_bytes
from auditctl.inspection.search import Target
from auditctl.inspection.targets import inspect_target
from auditctl.publish import publish_result
from auditctl.views.page import view_of
from tests.producers import capsule, journal
from tests.producers.common import DROP, edited

ROOT = Path(__file__).parents[1]
FIXTURES = ROOT / "fixtures"
PROGRAM = [sys.executable, "-m", "auditctl"]
SIGNED = ("--public-key", journal.KEY)
NOW = ("--now", "2027-01-15T12:00:00Z")
TRUST = Trust((Key("ed25519", bytes.fromhex(journal.KEY)), Key("hmac", capsule.SECRET)))
A_SECRET = "ghp_" + "a1B2" * 9  # made up


class Ran(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def report(self):
        return json.loads(self.out)

    @property
    def result(self):
        return self.report["results"][0]

    @property
    def facts(self):
        return self.result["facts"]

    @property
    def codes(self):
        return [finding["code"] for result in self.report["results"] for finding in result["findings"]]

    @property
    def flat(self):
        """The text, whatever way it was wrapped."""
        return " ".join(self.out.split())


class Command:
    """The real command line, in this process."""

    def __init__(self, capture):
        self._capture = capture

    def __call__(self, *arguments):
        code = run(list(map(str, arguments)))
        out, err = self._capture.readouterr()
        return Ran(code, out.decode(), err.decode())

    def json(self, *arguments):
        return self(*arguments, "--format", "json")


def spawn(*arguments, **options):
    done = subprocess.run([*PROGRAM, *map(str, arguments)], capture_output=True, timeout=120, **options)
    return Ran(done.returncode, done.stdout.decode(), done.stderr.decode())


def written_at(time, *folders):
    """Sets the time at which every file in these folders was last written."""
    seconds = datetime.fromisoformat(time).timestamp()
    for path in (path for folder in folders for path in Path(folder).rglob("*") if path.is_file()):
        os.utime(path, (seconds, seconds))


def as_bytes(content):
    if isinstance(content, bytes):
        return content
    return (content if isinstance(content, str) else json.dumps(content)).encode()


def save(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(as_bytes(content))
    return path


def context(trust=TRUST, policy=None, now_ms=0, jobs=1, unsigned_is_fine=False, timeline=False, calls=False, **options):
    """A Context under the simulators' keys. The other arguments are fields of Options."""
    made = Context(Options(**options), trust, policy or Policy(), None, now_ms, jobs, unsigned_is_fine=unsigned_is_fine)
    return made.needing(timeline=timeline, calls=calls)


def check(content, name="evidence", **settings):
    """The published Result for some bytes or a JSON value, under the simulators' keys. Its view is drawn too."""
    (result,) = inspect_target(Target(from_bytes(name, as_bytes(content))), context(**settings)).results
    assert not result.has("input/internal"), result.findings
    result = publish_result(result)
    assert view_of(result).headline
    return result


def short(code, result):
    """A code without its prefix if that is the result's own kind, and otherwise whole."""
    return code.removeprefix(f"{result.kind}/")


def codes(result, level=None):
    return {short(finding.code, result) for finding in result.findings if level in (None, finding.level)}


def assert_found(result, code, place=""):
    """`place` starts `MEMBER#POINTER`, or the pointer alone where there is no member."""
    places = [
        (f"{where.member}#" if where.member else "") + (where.pointer or "")
        for finding in result.findings
        if short(finding.code, result) == code and (where := finding.location)
    ]
    assert any(found.startswith(place) for found in places), [(f.code, f.location, f.message) for f in result.findings]


def cases(rows):
    """Parametrises a test with rows of a code, a place and edits."""
    return pytest.mark.parametrize(
        ("code", "place", "edits"), rows, ids=[f"{row[0]}:{next(iter(row[2]), '')}" for row in rows]
    )


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


posix_only = pytest.mark.skipif(sys.platform == "win32", reason="it needs the files, links or signals of POSIX")
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="it needs Linux")


def vectors(name):
    path = ROOT.parent / "shared/corpus/vectors" / name
    if not path.exists():
        pytest.skip("the published vectors are not beside this checkout")
    return path.read_text("utf-8")


def pointers(value, prefix=""):
    for key, member in (
        value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    ):
        pointer = f"{prefix}/{str(key).replace('/', '~1')}"
        yield pointer
        yield from pointers(member, pointer)


ODD_VALUES = [DROP, None, True, False, 0, -1, 1.5, 10**20, "", "x", "\ud800", [], [None], [[]], [{}], {}, {"a": {}}]


def any_edit(document):
    """A strategy: the document with one value replaced or dropped."""
    edits = st.dictionaries(
        st.sampled_from(list(pointers(document))), st.sampled_from(ODD_VALUES), min_size=1, max_size=1
    )
    return edits.map(lambda edit: edited(document, edit))
