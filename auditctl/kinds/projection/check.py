"""Checks one projection: form, links, replay, then records against events. Only a sound one is reduced and read."""

from __future__ import annotations

from hashlib import sha256
from typing import NamedTuple

from auditctl.config.context import Context, Json, Outcome
from auditctl.evidence.source import Source
from auditctl.kinds import marks
from auditctl.kinds.projection import form, reduction, rules
from auditctl.kinds.projection.agreement import check_records
from auditctl.kinds.projection.closure import Surroundings, check_closure
from auditctl.kinds.projection.concerns import report_concerns
from auditctl.kinds.projection.facts import history_facts
from auditctl.kinds.projection.gate import gate
from auditctl.kinds.projection.history import History
from auditctl.kinds.projection.links import Links
from auditctl.kinds.projection.replay import Replay
from auditctl.kinds.projection.shape import REDUCED_BYTES
from auditctl.kinds.projection.timeline import timeline
from auditctl.kinds.shared.documents import note_mark
from auditctl.model import rules as general
from auditctl.model.errors import Unreadable
from auditctl.model.findings import Findings
from auditctl.validators.quoting import quote


class Sound(NamedTuple):
    """A history that breaks no rule."""

    given: Json
    reduced: Json
    sha256: str
    replay: Replay


def check_projection(source: Source, context: Context, out: Findings) -> Outcome:
    given, out = unwrap(source, out)
    sound = validate(given, out)
    return Outcome(describe(sound, context, out, closed=False) if sound else {})


def unwrap(source: Source, out: Findings) -> tuple[Json, Findings]:
    """The projection in a file, and the findings located in it."""
    parsed = source.json()
    if parsed.huge_integer:
        raise Unreadable(general.LIMIT, "it has an integer of more than 4,300 digits")
    note_mark(parsed.mark, rules.ENCODING, out)
    given = parsed.value
    if not marks.is_bare_projection(given):
        given, out = given["auto_mode"], out.within("auto_mode")
    if given.get("schema_version", 1) != 1:
        raise Unreadable(
            rules.UNSUPPORTED_VERSION, f"expected the schema_version 1, found {quote(given['schema_version'])}"
        )
    return given, out


def validate(
    given: Json, out: Findings, trust_state: str | None = None, around: Surroundings | None = None
) -> Sound | None:
    history = History(out)
    form.read(given, trust_state, history)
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
    return Sound(given, reduced, digest.hexdigest(), replay)


def describe(sound: Sound, context: Context, out: Findings, *, closed: bool) -> Json:
    """Reports what needs a look, applies the policy, and gives the facts."""
    given, reduced, digest, replay = sound
    report_concerns(reduced, replay, context.show_text, out)
    # The reduction holds the very values that were given, so only the version can be equal and spelt otherwise.
    portable = given == reduced and type(given["schema_version"]) is int
    if not portable:
        out.add(rules.NOT_REDUCED, "this is not the portable form: reducing it changes or drops something", ())
        if path := next(form.private_keys(given), None):
            out.add(rules.PRIVATE_DROPPED, f"it has private members; the first is '{path[-1]}'", path)
    gate(reduced, context.policy.section("projection"), out)
    return {
        "trust_state": reduced["trust_state"],
        "reduced": portable,
        "reduced_sha256": digest,
        "references_closed": closed,
        **history_facts(reduced, replay, context.show_text),
        **({"timeline": timeline(reduced, replay, context.show_text)} if context.timeline else {}),
    }
