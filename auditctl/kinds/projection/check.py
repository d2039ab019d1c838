"""Checks one projection: form, links, replay, then records against events. Only a sound one is reduced and read."""

from hashlib import sha256
from typing import NamedTuple

from auditctl.evidence.source import Source
from auditctl.kinds.projection import form, reduction, rules
from auditctl.kinds.projection.agreement import check_records
from auditctl.kinds.projection.detect import is_bare_projection
from auditctl.kinds.projection.history import History
from auditctl.kinds.projection.links import Links, Surroundings, check_closure
from auditctl.kinds.projection.replay import Replay
from auditctl.kinds.projection.shape import REDUCED_BYTES
from auditctl.kinds.shared.documents import note_mark
from auditctl.model import rules as general
from auditctl.model.errors import Unreadable
from auditctl.model.findings import Findings
from auditctl.text.quoting import quote
from auditctl.validators.pointers import Json


class Sound(NamedTuple):
    """A history that breaks no rule, with its portable form and that form's digest."""

    given: Json
    reduced: Json
    sha256: str
    replay: Replay
    is_portable: bool

    @property
    def out(self) -> Findings:
        """The collector whose findings are located inside this history, wherever in its file that is."""
        return self.replay.history.out


def unwrap(source: Source, out: Findings) -> tuple[Json, Findings]:
    """Return the projection in a file, and a collector whose findings are located inside it."""
    parsed = source.json()
    if parsed.huge_integer:
        raise Unreadable(general.LIMIT, "it has an integer of more than 4,300 digits")
    note_mark(parsed.mark, rules.ENCODING, out)
    given = parsed.value
    if not is_bare_projection(given):
        given, out = given["auto_mode"], out.within("auto_mode")
    if given.get("schema_version", 1) != 1:
        raise Unreadable(
            rules.UNSUPPORTED_VERSION, f"expected the schema_version 1, found {quote(given['schema_version'])}"
        )
    return given, out


def validate(
    given: Json, out: Findings, trust_state: str | None = None, around: Surroundings | None = None, jobs: int = 1
) -> Sound | None:
    """Run the four stages of rules. Return the history if it breaks none, and otherwise None.

    `around` is what the package that holds it contains.
    """
    history = History(out)
    form.read(given, trust_state, history, jobs)
    if not history.end_stage():
        return None
    Links(history).check()
    if around:
        check_closure(history, around)
    if not history.end_stage():
        return None
    replay = Replay(history)
    replay.check()
    history.end_stage()
    check_records(replay)
    if not history.sound:
        return None
    reduced, digest, length = reduction.reduce(replay), sha256(), 0
    for piece in reduction.pieces(reduced):
        digest.update(piece)
        length += len(piece)
    if length > REDUCED_BYTES:
        out.add(rules.BOUNDS, f"its portable form has {length:,} bytes; the limit is {REDUCED_BYTES:,}", ())
        return None
    # The reduction holds the very values that were given, so only the version can be equal and spelt otherwise.
    is_portable = given == reduced and type(given["schema_version"]) is int
    return Sound(given, reduced, digest.hexdigest(), replay, is_portable)
