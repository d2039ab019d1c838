"""Puts the story of a run into words, for `show` and for the view of one file."""

from auditctl.effects.places import with_tilde
from auditctl.runs.rows import RunStory, StoryLine, Unseen
from auditctl.text.wording import count, listing, tally

_TESTS = {
    "passed": "passed, after the last change",
    "failed": "FAILED",
    "stale": "not run again after the last change",
    "unknown": "the record does not show whether they passed",
}
_DENIERS = {"user": "the user", "policy": "a rule"}


def story_rows(story: RunStory, most: int = 8) -> list[tuple[str, str | None]]:
    """Return the labelled lines of a story. `most` is how many files or hosts a line names."""
    risks = [_with_line(f"{one['label']}: {one['words']}", one) for one in story["gravest"]]
    if sum(_counts(story).values()) > len(risks):
        risks.append(f"{tally(_counts(story))} in all")
    return [
        ("Changed", _changed(story, most)),
        ("Deleted", listing(map(_short, story["deleted"]), most)),
        ("Elsewhere", listing(map(with_tilde, story["elsewhere"]), most)),
        ("Tests", _tests(story)),
        ("Git", _git(story)),
        ("Network", _network(story, most)),
        *zip(("Risks", *[""] * len(risks)), risks or ["none"], strict=False),
        ("Denied", _denied(story)),
        ("Not seen", unseen_words(story["unseen"], story["programs"])),
    ]


def _counts(story: RunStory) -> dict[str, int]:
    return {"high": story["risks"]["high"], "medium": story["risks"]["medium"], "low": story["risks"]["low"]}


def _short(path: str) -> str:
    return "the whole project" if path in (".", "./*") else path.removeprefix("./")


def _with_line(words: str, line: StoryLine) -> str:
    return f"{words} (line {line['line']})" if line["line"] else words


def _changed(story: RunStory, most: int) -> str:
    edits = sorted(story["edits"].items(), key=lambda item: -item[1])
    named = [f"{_short(path)} ({number} edits)" if number > 1 else _short(path) for path, number in edits]
    parts = [f"{count(len(named), 'file')}: {listing(named, most)}"] if named else []
    if story["unplaced"]:
        parts.append(f"{count(story['unplaced'], 'change')} to a path that the record does not show")
    return "; ".join(parts) or "no file of the project"


def _tests(story: RunStory) -> str:
    if story["tests"] is None:
        return "none were run"
    details = [listing(story["test_programs"], 3), count(sum(story["test_runs"].values()), "run")]
    if failed := story["test_runs"].get("failed"):
        details.append(f"{failed:,} failed")
    has_changed = story["changed"] or story["deleted"]
    words = "passed" if story["tests"] == "passed" and not has_changed else _TESTS[story["tests"]]
    return f"{words} ({', '.join(details)})"


def _git(story: RunStory) -> str:
    parts = [count(story["commits"], "commit")] if story["commits"] else []
    if story["pushes"]:
        parts.append(
            f"pushed {listing(story['pushed'], 3)}" if story["pushed"] else count(story["pushes"], "push", "pushes")
        )
    if story["pull_requests"]:
        parts.append(f"pull request {listing(story['pull_requests'], 3)}")
    return "; ".join(parts)


def _network(story: RunStory, most: int) -> str:
    reached = [host for host in story["hosts"] if host not in story["sent_to"]]
    parts = [f"reached {listing(reached, most)}"] if reached else []
    if story["sent_to"]:
        parts.append(f"sent to {listing(story['sent_to'], most)}")
    if story["sent_with"]:
        parts.append(f"sent with {listing(story['sent_with'], most)}")
    if story["installed"]:
        parts.append(f"installed {listing(story['installed'], most)}")
    return "; ".join(filter(None, parts))


def _denied(story: RunStory) -> str | None:
    if not story["denied"]:
        return None
    deniers = " and ".join(dict.fromkeys(_DENIERS.get(one["label"], "a rule") for one in story["denials"]))
    asked = "; ".join(dict.fromkeys(one["words"] for one in story["denials"][:3]))
    return f"{count(story['denied'], 'call')}, by {deniers}: {asked}"


def unseen_words(unseen: Unseen, programs: list[str] | None = None) -> str:
    """Say what the records do not show."""
    parts = []
    if unseen["sub_agents"]:
        parts.append(f"the records of {count(unseen['sub_agents'], 'sub-agent')} were not read")
    if unseen["unrecorded"]:
        parts.append(f"{count(unseen['unrecorded'], 'call has', 'calls have')} no recorded arguments")
    if unseen["unreadable"]:
        parts.append(f"{count(unseen['unreadable'], 'command')} could not be read")
    if unseen["open_ended"]:
        named = f": {listing(programs, 5)}" if programs else ""
        ran = count(unseen["open_ended"], "call ran a program", "calls ran programs")
        parts.append(f"{ran} that may do anything{named}")
    return "; ".join(parts)
