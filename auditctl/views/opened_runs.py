"""What a page knows of each run: how it is found and counted, and what opening it shows."""

from collections.abc import Iterator, Sequence

from auditctl.model.report import UNSOUND, Report, Verdict
from auditctl.model.views import MOST_IN_FULL, Fields, Node, Tone, Tree
from auditctl.runs.ids import ShortIds
from auditctl.runs.model import grouped
from auditctl.runs.rows import DRAWN_RUNS, DrawnRun, Origin, RiskRow
from auditctl.runs.story_view import story_rows
from auditctl.runs.terms import OF_ANYTHING
from auditctl.text.wording import count
from auditctl.views.listing import ListRow, PageBlock
from auditctl.views.timeline import calls_in_time

VERDICT_TONES: dict[str, Tone] = {
    "invalid": "bad",
    "unreadable": "bad",
    "unproven": "doubt",
    "attention": "doubt",
    "pass": "good",
}
_MOST_NESTED = 500
_NO_TIME_LINE = (
    f"To keep this page small, only {MOST_IN_FULL} runs have one. "
    "For this run, give `auditctl calls` its file, --run with its id, and --format html."
)


class OpenedRuns:
    """The runs of a report, by their ids and by their files."""

    def __init__(self, report: Report) -> None:
        runs: Sequence[DrawnRun] = report.answers.get(DRAWN_RUNS, ())
        self._by_place = {(path, run["run_id"]): run for run in runs for path in run["paths"]}
        self._by_path = grouped(self._by_place, lambda place: place[0])
        self._children = grouped(runs, lambda run: run["parent"])
        self._blocks: dict[str, list[PageBlock]] = {}
        self.ids = ShortIds(run["run_id"] for run in runs)

    def of(self, row: Origin | RiskRow) -> DrawnRun:
        """Return the run that a row of an answer is about."""
        return self._by_place[row["path"], row["run_id"]]

    def in_file(self, path: str) -> list[DrawnRun]:
        """Return the runs that a file records."""
        return [self._by_place[place] for place in self._by_path.get(path, ())]

    def as_runs(self, row: ListRow, runs: Sequence[DrawnRun], verdict: str) -> ListRow:
        """Return a row that stands for whole runs, with their terms, their days and their tokens."""
        terms = [term for run in runs for term in (*run["terms"], *run["doings"])]
        firsts, lasts = ([run["days"][end] for run in runs] for end in (0, 1))
        days = (
            min(filter(None, firsts), default=None),
            None if None in lasts else max(filter(None, lasts), default=None),
        )
        # The tokens of a run that has several files count once, under the first.
        tokens = [pair for run in runs if run["paths"][0] == row.path for pair in (run["tokens"] or {}).items()]
        if verdict in UNSOUND:
            return row._replace(terms=[*terms, *OF_ANYTHING], days=days, tokens=tokens)
        return row._replace(terms=terms, days=days, tokens=tokens)

    def story(self, run: DrawnRun) -> list[PageBlock]:
        """Return a run's story, with its sub-agents nested under it."""
        if run["story"] is None:
            return []
        title = "What the run did" + (", with its sub-agents" if run["story"]["sub_agents"] else "")
        return [Fields(story_rows(run["story"], 20), title), Tree("Sub-agents", list(self._nested(run)))]

    def _nested(self, root: DrawnRun) -> Iterator[Node]:
        pending = [(0, root)] if root["key"] in self._children else []
        seen: set[str] = set()
        while pending and len(seen) < _MOST_NESTED:
            depth, run = pending.pop()
            if run["key"] not in seen:
                seen.add(run["key"])
                yield Node(depth, self._in_brief(run), VERDICT_TONES[run["verdict"]], run["run_id"])
                pending += [(depth + 1, child) for child in reversed(self._children.get(run["key"], ()))]

    def _in_brief(self, run: DrawnRun) -> str:
        notes = [] if run["verdict"] == Verdict.PASS else [run["verdict"]]
        if story := run["story"]:
            notes += [count(story["calls"], "call"), f"{count(len(story['changed']), 'file')} changed"]
            notes += [count(story["risks"]["high"], "high risk")] if story["risks"]["high"] else []
        return f"{run['agent'] or 'run'} {self.ids.shown(run['run_id'])}: {', '.join(notes)}"

    def time_line(self, run: DrawnRun) -> list[PageBlock]:
        """Return a run's calls on a time line, or say how to get that."""
        if run["key"] not in self._blocks:
            if run["calls"]:
                self._blocks[run["key"]] = [calls_in_time("Calls", run["calls"])]
            else:
                is_left_out = run["calls"] is None and run["story"] and run["story"]["calls"]
                self._blocks[run["key"]] = [Fields([("Time line", _NO_TIME_LINE)])] if is_left_out else []
        return self._blocks[run["key"]]
