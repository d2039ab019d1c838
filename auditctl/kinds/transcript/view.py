"""Describes a transcript for people: what ran where, what it touched, and what was denied."""

from collections.abc import Mapping, Sequence
from typing import Final

from auditctl.kinds.transcript import rules
from auditctl.kinds.transcript.runtimes import all_runtimes
from auditctl.kinds.transcript.schema import TranscriptFacts, TranscriptRun
from auditctl.model.report import Result
from auditctl.model.stories import story_of_ending
from auditctl.model.views import PROJECT, Block, Fields, Node, Summary, Table, Tree, View
from auditctl.runs.ids import short_id
from auditctl.runs.rows import TokenParts
from auditctl.runs.rules import STATUS
from auditctl.runs.story_view import story_rows
from auditctl.runs.wording import call_deeds, call_name, call_result, token_parts
from auditctl.text.wording import count, duration, listing, tally
from auditctl.validators import times
from auditctl.validators.times import minute

_ENDINGS = {
    "completed": "completed",
    "stopped": "was stopped",
    "unknown_effects": "has a call with no result",
    "incomplete": "has no end",
}
_COUNTED: Final = ("calls", "writes", "denied")
_MOST_IN_FULL = 10  # of the runs in one file


def view_transcript(facts: TranscriptFacts, result: Result) -> View:
    """Return the view of one file, with a block for each of its runs."""
    runs = facts["runs"]
    if not runs:
        return View("no run can be read", troubled=True)
    runtime = all_runtimes()[facts["runtime"] or ""].title
    blocks: list[Block] = []
    for run in runs[:_MOST_IN_FULL]:
        title = all_runtimes()[run.get("runtime") or facts["runtime"] or ""].title
        version = facts["producer_version"] if title == runtime else None
        story = story_rows(run["story"]) if "story" in run else []
        blocks += [
            Fields(story),
            Fields([("Runtime", f"{title} {version or ''}".strip()), *_fields(run)]),
            _family(run),
        ]
    if len(runs) > _MOST_IN_FULL:
        blocks.append(
            Fields([("More", f"{count(len(runs) - _MOST_IN_FULL, 'further run')}; `auditctl runs` lists all")])
        )
    rows = [
        (call["line"] or "-", call_name(call), call_deeds(call), call_result(call)) for call in facts.get("calls", ())
    ]
    blocks.append(Table("", ("Line", "Call", "What it did", "Result"), rows, caption="Calls"))
    first = runs[0]
    what = f"{len(runs):,} runs" if len(runs) > 1 else _what_it_is(first, runtime)
    calls, writes, denied = (sum(run["counts"][name] for run in runs) for name in _COUNTED)
    did = f"{count(calls, 'call')}, {count(writes, 'write')}, {denied:,} denied"
    identity = (
        (PROJECT, first["project"].replace("\\", "/")) if first["project"] else ("File", ""),
        ("Agent", first["agent"] or ""),
        ("Run", short_id(first["run_id"])),
    )
    stories = story_of_ending(result, (rules.FRAGMENT, rules.NO_END, rules.STOPPED, rules.UNKNOWN_EFFECT, STATUS))
    is_troubled = any(run["status"] != "completed" for run in runs)
    return View(f"{what}; {did}", blocks, is_troubled, identity, stories=stories, summary=_summary(runs))


def _what_it_is(run: TranscriptRun, runtime: str) -> str:
    ending = _ENDINGS[run["status"] or ""]
    if runtime == "OpenTelemetry":
        return f"a traced run that {ending}"
    article = "an" if runtime[0] in "AEIOU" else "a"
    return f"{article} {runtime} {'sub-agent' if run['parent'] else 'run'} that {ending}"


def _summary(runs: Sequence[TranscriptRun]) -> Summary:
    spent = [run["tokens"]["used"] for run in runs if run["tokens"]]
    keywords = [name for run in runs for name in (*run["tools"], *run["models"], *run["modes"])]
    for touched in filter(None, (run.get("touched") for run in runs)):
        keywords += [*touched["programs"], *touched["hosts"], *touched["written"]]
    return Summary(
        runs[0]["started"] and minute(runs[0]["started"]),
        next((run["status"] for run in runs if run["status"] != "completed"), "completed"),
        sum(spent) if spent else None,
        [run["run_id"] for run in runs if run["run_id"]],
        keywords,
    )


def _fields(run: TranscriptRun) -> list[tuple[str, str | None]]:
    project = run["project"] and run["project"] + (f", on the branch {run['branch']}" if run["branch"] else "")
    return [
        ("Model", listing(run["models"]) or "not recorded"),
        ("Mode", listing(run["modes"]) or "not recorded"),
        ("Project", project),
        ("Agent", run["agent"]),
        ("Run", run["run_id"]),
        ("Parent", run["parent"]),
        ("Time", _time(run)),
        ("Tokens", _tokens(run["tokens"])),
        ("Tools", _counted({name: use["allowed"] for name, use in run["tools"].items() if use["allowed"]})),
    ]


def _counted(counts: Mapping[str, int], most: int = 12) -> str:
    return listing((name if number == 1 else f"{name} ({number:,})" for name, number in counts.items()), most)


def _time(run: TranscriptRun) -> str | None:
    if run["started"] is None or run["ended"] is None:
        return None
    seconds = (times.parse_time(run["ended"]) - times.parse_time(run["started"])) / times.SECOND
    return f"{minute(run['started'])} UTC, {duration(seconds)}"


def _tokens(tokens: TokenParts | None) -> str:
    if tokens is None:
        return "not recorded"
    return f"{tokens['used']:,}: {tally(token_parts(tokens))}".removesuffix(": ")


def _family(run: TranscriptRun) -> Tree:
    children = [
        Node(
            1, f"{child['agent'] or 'sub-agent'} {short_id(child['run_id'])}".removesuffix(" -"), run_id=child["run_id"]
        )
        for child in run["children"]
    ]
    title = "Sub-agents (their calls are in their own files, so give `auditctl show` the folder)"
    return Tree(title, [Node(0, short_id(run["run_id"])), *children] if children else [])
