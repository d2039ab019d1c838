"""Finds the one cause that a package's view leads with, and words it as a reply to the person who sent it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from auditctl.kinds.package import rules
from auditctl.kinds.package.turns import SUCCESSFUL
from auditctl.kinds.projection.view import is_unsuccessful
from auditctl.model.report import Result, Verdict
from auditctl.model.stories import Story
from auditctl.text.wording import count, listing
from auditctl.validators import times
from auditctl.version import __version__

if TYPE_CHECKING:
    from auditctl.kinds.package.schema import TurnFacts
    from auditctl.kinds.projection.schema import ProjectionFacts

_MOST_TOLD = 3  # of the Auto Mode runs that went wrong


class Explanation(NamedTuple):
    """How a turn ended, in words for the user: what happened, what to try, and what to send if that does not help."""

    happened: str
    to_try: str
    to_send: str = "The server's log bundle from that time."


_NARROWER = "Ask for less in one message, or choose a model that handles tools better."
_PROXY = "Check the provider's status page, and any proxy between the server and the provider."
_EXPLANATIONS = {
    "llm_stream_timeout": Explanation(
        "the model's stream timed out", f"{_PROXY} If the model is slow, raise llm.timeout_s."
    ),
    "llm_stream_interrupted": Explanation("the model's stream broke off", f"{_PROXY} Then send the message again."),
    "no_progress": Explanation(
        "the agent made no progress", _NARROWER, "The errors that the tools showed in that turn."
    ),
    "max_turns": Explanation("the agent used up its replies", _NARROWER, "What you asked for, in general terms."),
    "open": Explanation(
        "the turn had not ended at the export",
        "If the session was still working, let it finish. Otherwise send the message again.",
        "A new export once the turn has ended, or the server's log if the server had stopped.",
    ),
}
_FAILED = Explanation("the turn ended with an error", "Check the model's key and quota, and send the message again.")
_TURN_RULES = (rules.STREAM_FAILURE, rules.TURN_STALLED, rules.TURN_FAILED, rules.TURN_OPEN)


def last_failed(turns: Sequence[TurnFacts]) -> TurnFacts | None:
    """Return the last turn that failed, or else the last that has not ended."""
    troubled = [turn for turn in turns if turn["outcome"] not in (*SUCCESSFUL, "cancelled")]
    return max(troubled, key=lambda turn: (turn["outcome"] != "open", turn["index"]), default=None)


def explanation(turn: TurnFacts) -> Explanation:
    """Say in words how a turn ended that did not succeed."""
    return _EXPLANATIONS.get(turn["outcome"], _FAILED)


def story_of_turn(turn: TurnFacts | None, result: Result) -> list[Story]:
    """Return the finding about how a turn ended, with the other findings about that turn and what it left behind."""
    if turn is None:
        return []
    own = [finding for finding in result.findings if finding.turn == turn["index"]]
    lead = next((finding for finding in own if finding.code in {rule.code for rule in _TURN_RULES}), None)
    left_behind = [
        finding
        for finding in result.findings
        if finding.code == rules.STEPS_RUNNING.code or finding.run_id in turn["auto_runs"]
    ]
    return [Story(lead, [finding for finding in (*own, *left_behind) if finding is not lead])] if lead else []


def _auto_mode_troubles(history: ProjectionFacts, turns: Sequence[TurnFacts]) -> Iterator[Explanation]:
    """A turn can end well although its Auto Mode run was blocked or paused, which is what the user then saw."""
    numbers = {turn["turn_id"]: f" of turn {turn['index']}" for turn in turns}
    for run in [run for run in history["runs"] if not run["ended"] or is_unsuccessful(run)][-_MOST_TOLD:]:
        name = f"The Auto Mode run{numbers.get(run['turn_id'], '')}"
        if not run["ended"]:
            yield Explanation(f"{name} had not ended at the export.", "Let it finish, or cancel it and start it again.")
        else:
            happened = f"{name} ended as {run['claim'].replace('_', ' ')}, so its result was not verified."
            yield Explanation(happened, "Read its last review, settle what that names, and start it again.")
    if unknown := history["repair_outcomes"].get("outcome_unknown"):
        yield Explanation(
            f"Auto Mode began {count(unknown, 'repair')} whose outcome is unknown.",
            "Check what that repair changed before you run it again, because it may have been applied.",
        )
    if unresolved := history["open_material_findings"]:
        happened = f"Auto Mode's review left {count(unresolved, 'serious finding')} unresolved."
        yield Explanation(happened, "Read the open findings before you rely on the result.")


def reply(turns: Sequence[TurnFacts], history: ProjectionFacts | None, result: Result) -> list[tuple[str, list[str]]]:
    """Return what to tell the customer: what happened, what to try and what to send next."""
    happened, to_try, to_send = [], [], []
    if result.verdict is Verdict.INVALID or result.has(rules.STALE_DIAGNOSIS.code):
        happened.append("The package is not as it was exported, so what follows is unverified.")
        to_send.append("A new export, exactly as it is downloaded: not unpacked, edited or zipped again.")
    of_auto_mode = list(_auto_mode_troubles(history, turns)) if history else []
    if turn := last_failed(turns):
        words = explanation(turn)
        when = "" if turn["started_at"] is None else f", which began at {times.format_milliseconds(turn['started_at'])}"
        happened.append(f"In turn {turn['index']} of {len(turns)}{when}, {words.happened}.")
        to_try.append(words.to_try)
        to_send.append(words.to_send)
    elif turns and not of_auto_mode:
        happened.append(f"No turn failed, out of {len(turns):,}.")
    happened += [words.happened for words in of_auto_mode]
    to_try += dict.fromkeys(words.to_try for words in of_auto_mode)
    sections = [
        ("What happened", happened or ["The session has no turn."]),
        ("What to try", to_try or ["Nothing in the package points to a setting to change."]),
        ("What to send next", to_send or ["What you expected to happen, and at what time it did not."]),
    ]
    if holding := [finding.location.member for finding in result.findings if finding.code == rules.SECRET.code]:
        warning = (
            f"The package that you sent holds what looks like a credential, in {listing(holding, 3)}. If it is real, "
            "revoke and replace it now, because everyone who has the package has it too."
        )
        sections.insert(0, ("First, replace a credential", [warning]))
    return sections


def hand_off(turn: TurnFacts | None, stories: Sequence[Story], result: Result) -> list[tuple[str, str | None]]:
    """Return what an engineer needs to find the failing turn in this very package."""
    rows = [("Package", f"{result.path}, SHA-256 {result.sha256}" if result.sha256 else result.path)]
    if turn:
        known = {"id": turn["turn_id"], "error": turn["error_type"], "request": turn["request_id"]}
        details = "".join(f", {name} {value}" for name, value in known.items() if value)
        rows.append(("Failing turn", f"{turn['index']}, which ended as {turn['outcome']}{details}"))
    places = (finding.location for story in stories for finding in (story.lead, *story.consequences))
    pointers = dict.fromkeys(f"{place.member}#{place.pointer or ''}" for place in places if place.member)
    return [*rows, ("Look at", listing(pointers)), ("Checked by", f"auditctl {__version__}")]
