"""Shows the answer of `status`: each run once, under the cause that explains its other findings."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Literal, NamedTuple

from auditctl.config.policy import REASON_PLACEHOLDER
from auditctl.model.report import UNSOUND, Level, Report, Result, Verdict
from auditctl.model.stories import Story
from auditctl.model.views import Agenda, Block, Entry, Fields, Tone
from auditctl.runs.ids import ShortIds
from auditctl.runs.model import grouped
from auditctl.runs.rows import RunRow
from auditctl.text.wording import count, listing, shorten, tally
from auditctl.validators.times import minute
from auditctl.views.advice import next_step
from auditctl.views.charts import money
from auditctl.views.common import sheet_of, who
from auditctl.views.follow_up import Asked
from auditctl.views.layout import Layout
from auditctl.views.listing import Listing, with_own_keys
from auditctl.views.listings import run_row
from auditctl.views.opened_runs import OpenedRuns
from auditctl.views.page import view_of, words_of
from auditctl.views.runs import silence_of, tokens_cell

_MOST_LINES = 40
_MOST_ASIDE = 3  # entries of a section that asks nothing of the reader
Standing = Literal["needs you", "stuck", "running", "failed", "settled", "done"]
_TONES: dict[Standing, Tone] = {
    "needs you": "bad",
    "stuck": "doubt",
    "failed": "doubt",
    "running": "plain",
    "settled": "faint",
    "done": "good",
}


class Morning(NamedTuple):
    """How the status was asked for, and how many files were too old for it."""

    asked: Asked
    since: str | None
    has_policy: bool
    not_opened: int


class Item(NamedTuple):
    """A run as the day's view has it."""

    row: RunRow
    name: str  # of its project and agent
    short_id: str | None
    standing: Standing
    words: str


def status_layout(report: Report, morning: Morning) -> Layout:
    """Return one screen about the runs of a window."""
    items = list(_items(report))
    by_standing = grouped(reversed(items), lambda item: item.standing)
    listed = {item.row["path"] for item in items}
    troubles = [*_unproven(report), *_files_without_a_run(report, listed)]
    urgent = sorted(by_standing["needs you"], key=lambda item: Verdict(item.row["verdict"]).rank)
    days = {minute(item.row["ended"])[:10] for item in items if item.row["ended"]}
    with_days = len(days) > 2 or report.answers["earlier"]

    def entry(item: Item, command: str = "") -> Entry:
        time = minute(item.row["ended"])[5 if with_days else 11 :] if item.row["ended"] else ""
        label = "  ".join(filter(None, (time, shorten(item.name, 50), item.short_id or item.row["path"])))
        return Entry(label, item.words, command and _command(command, item, morning), item.row["run_id"])

    blocks: list[Block] = [
        Agenda("Needs you", [*troubles, *(entry(item, "calls") for item in urgent)], "bad"),
        Agenda("Stuck", [entry(item, "calls") for item in by_standing["stuck"]], "doubt"),
        Agenda("Next", _settling([*urgent, *by_standing["stuck"]], morning)),
        Agenda("Failed", _failures(by_standing["failed"]), most=_MOST_ASIDE),
        Agenda("Settled", list(map(entry, by_standing["settled"])), most=_MOST_ASIDE),
        Agenda("Running", list(map(entry, by_standing["running"])), most=_MOST_ASIDE),
        Fields(_closing_lines(report, by_standing["done"], morning)),
    ]
    headline, page = _headline(report, items, morning), partial(_listing, report, items, blocks)
    return Layout(blocks, headline, causes_only=True, listing=page, most_lines=_MOST_LINES)


def _listing(report: Report, items: Sequence[Item], overview: Sequence[Block]) -> Listing:
    """Return a row for each run of the window: the most urgent first, and among those the latest."""
    ordered = sorted(items, key=lambda item: -list(_TONES).index(item.standing))[::-1]
    rows, runs = [], OpenedRuns(report)
    for item in ordered:
        row, counts = item.row, item.row["counts"]
        who_and_when = runs.ids.shown(row["run_id"]), minute(row["ended"]).removeprefix("-"), item.name
        cells = item.standing, *who_and_when, counts["writes"], counts["denied"], tokens_cell(row), item.words
        rows.append(run_row(row, cells, _TONES[item.standing], runs))
    return Listing(
        "run",
        ["Standing", "Run", "Last record (UTC)", "Agent", "Writes", "Denied", "Tokens", "Summary"],
        with_own_keys(rows),
        facet="Standing",
        facet_values=list(_TONES),
        link="Run",
        overview=overview,
        sheet=sheet_of([item.row for item in ordered], RunRow),
        shows_causes=False,
    )


def _items(report: Report) -> Iterator[Item]:
    rows: Sequence[RunRow] = report.answers["runs"]
    results = {result.path: result for result in report.results if not result.about_all}
    stories = {path: view_of(result).stories for path, result in results.items() if result.findings}
    ids = ShortIds(row["run_id"] for row in rows)
    for row, name, tool in zip(rows, who(rows)[1], report.answers["waiting_on"], strict=True):
        own = [one for story in stories.get(row["path"], ()) if (one := _about(row["run_id"], story))]
        standing, words = _standing(row, results[row["path"]], own, tool, report.checked_at_ms or 0)
        yield Item(row, name, row["run_id"] and ids.prefix(row["run_id"]), standing, words)


def _about(run_id: str | None, story: Story) -> Story | None:
    """Return the part of a file's story that concerns one of its runs."""
    own = [finding for finding in (story.lead, *story.consequences) if finding.run_id in (None, run_id)]
    if not own:
        return None
    return story._replace(lead=own[0], consequences=own[1:], words=story.words if own[0] is story.lead else None)


def _standing(
    row: RunRow, result: Result, stories: Sequence[Story], tool: str | None, now_ms: float
) -> tuple[Standing, str]:
    """Say under which heading a run belongs, and why. That no key vouches for it is said once, for all such runs."""
    causes = [story for story in stories if story.lead.is_cause and story.level is not Level.UNPROVEN]
    deciding = [story for story in causes if replace(story.lead, level=story.level).verdict(result.strict) != "pass"]
    is_going = row["activity"] in ("running", "stuck") and result.verdict not in UNSOUND
    reasons = dict.fromkeys(next_step(story.lead)[1] for story in stories if story.lead.waiver)
    if urgent := [story for story in deciding if not (is_going and story.is_ending)]:
        return "needs you", _in_words(urgent[0]) + (f" (and {len(urgent) - 1:,} more)" if urgent[1:] else "")
    if reasons and not deciding:
        return "settled", shorten("; ".join(reasons), 300)
    if is_going:
        silence = silence_of(row, now_ms)
        where = f", in the tool {shorten(tool, 60)}" if tool else ""
        if row["activity"] == "running":
            return "running", f"last record {silence} ago{where}"
        return "stuck", (f"no record for {silence}" if silence else "no record yet") + where
    if row["status"] == "completed":
        return "done", next(map(words_of, causes), "")
    endings = (words_of(story) for story in (*causes, *stories) if story.is_ending)
    return "failed", next(endings, f"the run was {row['activity'] or row['status']}".replace("_", " "))


def _in_words(story: Story) -> str:
    """A finding that is about something in particular says more in its message than in the name of its cause."""
    if story.words is None and story.lead.subject is not None:
        return shorten(story.lead.message, 150)
    return shorten(words_of(story), 150)


def _unproven(report: Report) -> list[Entry]:
    found = (finding for result in report.results for finding in result.findings if finding.is_cause)
    by_code = grouped((finding for finding in found if finding.level is Level.UNPROVEN), lambda finding: finding.code)
    return [
        Entry(count(len(same), "file"), f"{words_of(Story(same[0]))}. {same[0].advice}") for same in by_code.values()
    ]


def _files_without_a_run(report: Report, listed: set[str]) -> Iterator[Entry]:
    for result in sorted(report.results, key=lambda result: result.verdict.rank):
        deciding = [finding for finding in result.deciding() if finding.level is not Level.UNPROVEN]
        if deciding and (result.about_all or result.path not in listed):
            yield Entry(result.path, f"{shorten(deciding[0].message, 150)} [{deciding[0].code}]")


def _command(name: str, item: Item, morning: Morning) -> str:
    return morning.asked.command(name, item.row["path"], item.short_id)


def _settling(items: Sequence[Item], morning: Morning) -> list[Entry]:
    commands = (_command("waive", item, morning) for item in items if item.row["verdict"] == Verdict.ATTENTION)
    command = next(filter(None, commands), None)
    if command is None:
        return []
    text = "When you have looked into a run, say why it is acceptable."
    if not morning.has_policy:
        text += " That is kept in a policy, which status then needs too."
        command += " --policy policy.toml"
    return [Entry("", text, f"{command} --reason {REASON_PLACEHOLDER}")]


def _failures(items: Sequence[Item]) -> list[Entry]:
    groups = sorted(grouped(items, lambda item: item.words).items(), key=lambda group: -len(group[1]))
    entries = []
    for words, same in groups:
        names = listing(dict.fromkeys(item.name for item in same if item.name), 2)
        label = count(len(same), "run") + (f" of {shorten(names, 60)}" if names else "")
        if len(same) == 1:
            entries.append(Entry(f"{label}  {same[0].short_id or ''}".strip(), words, run_id=same[0].row["run_id"]))
        else:
            entries.append(Entry(label, words))
    return entries


def _closing_lines(report: Report, done: Sequence[Item], morning: Morning) -> list[tuple[str, str | None]]:
    rows = [item.row for item in done]
    amounts = (
        count(len(rows), "run"),
        count(sum(row["counts"]["writes"] for row in rows), "write"),
        count(sum(row["counts"]["denied"] for row in rows), "denied call"),
        count(sum(row["tokens"]["used"] for row in rows if row["tokens"]), "token"),
    )
    warnings = Counter(shorten(item.words, 60) for item in done if item.words)
    said = [f"{count(number, 'run')}: {words}" for words, number in warnings.most_common(2)]
    about_all = (one for result in report.results if result.about_all for one in result.findings if one.is_cause)
    said += dict.fromkeys(words_of(Story(one)) for one in about_all if one.level is Level.WARNING)
    totals = report.answers["totals"]
    cost = f"{money(totals['cost'])} in all; {totals['unpriced']:,} with no price" if "cost" in totals else None
    old = f"{count(morning.not_opened, 'file that was', 'files that were')} last written before the window"
    return [
        ("Done", ", ".join(amounts) if rows else None),
        ("Warnings", "; ".join(said[:3])),
        ("Cost", cost),
        ("Not opened", old if morning.not_opened else None),
        ("Times", "in UTC, of each run's last record" if totals["runs"] > len(rows) else None),
    ]


def _headline(report: Report, items: Sequence[Item], morning: Morning) -> str:
    since, earlier = morning.since or "24h", report.answers["earlier"]
    unit = {"m": "minute", "h": "hour", "d": "day"}.get(since[-1])
    window = f"last {count(int(since[:-1]), unit)}" if unit else f"since {since}"
    standings = Counter(item.standing for item in items)
    listed = {item.row["path"] for item in items}
    counts = {
        "needs you" if standings["needs you"] == 1 else "need you": standings["needs you"],
        **{name: standings[name] for name in ("stuck", "running", "failed", "settled")},
        "not authenticated": sum(item.row["verdict"] == Verdict.UNPROVEN for item in items),
    }
    runs = count(len(items) - earlier, "run") if len(items) > earlier else "no runs"
    parts = [f"{runs}, and {earlier:,} unsettled from before" if earlier else runs, tally(counts)]
    if others := len(list(_files_without_a_run(report, listed))):
        parts.append(count(others, "other file needs you", "other files need you"))
    return f"{window}: {'; '.join(filter(None, parts))}"
