"""The demands on a run as a whole: its status, its tokens and its denied calls."""

import math
from collections.abc import Iterable, Iterator

from auditctl.config.drafting import Setting
from auditctl.config.policy import Demands
from auditctl.runs import rules
from auditctl.runs.demands.breach import Breach, Remedy, Sample, listed
from auditctl.runs.model import Run
from auditctl.text.wording import count, listing

_HEADROOM = 1.5  # of the token bound, over the most that a run spent


def check_status(run: Run, demands: Demands) -> Iterator[Breach]:
    """Hold the status to those that are allowed."""
    if run.status not in demands["status"]:
        message = f"the status is {run.status}; the policy allows {listing(demands['status']) or 'none'}"
        yield Breach("status", rules.STATUS, message, run.status, run.last_line)


def learn_status(sample: Sample) -> Iterator[Setting]:
    """Allow each status that was seen, and completing. A table without runs allows none, and so keeps agents out."""
    seen = listed("status", (run.status for run in sample.runs), "run", are_globs=False)
    if sample.runs and isinstance(seen.value, list) and "completed" not in seen.value:
        seen = seen._replace(value=["completed", *seen.value], notes=["always allowed", *seen.notes])
    yield seen


def check_tokens(run: Run, demands: Demands) -> Iterator[Breach]:
    """Hold what the run's own file counts to the bound. Its parts and sub-agents are added across files."""
    key, most = "max_total_tokens", demands["max_total_tokens"]
    if run.total is None:
        message = f"the run records no usage, so it cannot be shown to be within {most:,}"
        yield Breach(key, rules.TOKENS, message, line=run.last_line, is_unseen=True)
    elif (spent := run.total.used + run.total.uncertain) > most:
        words = f"{run.total.used:,} tokens used"
        if run.total.uncertain:
            words += f" and {run.total.uncertain:,} uncertain"
        amounts = ((usage.line, usage.tokens.used + usage.tokens.uncertain) for usage in run.usage or ())
        line = _line_past(most, amounts) or run.last_line
        yield Breach(key, rules.TOKENS, f"{words}; the policy allows {most:,}", line=line, remedy=Remedy(spent))


def learn_tokens(sample: Sample) -> Iterator[Setting]:
    """Bound the tokens with some headroom, unless a run records none."""
    if unrecorded := sum(run.total is None for run in sample.bound):
        why = f"There is no max_total_tokens, because {count(unrecorded, 'run records', 'runs record')} no usage."
        yield Setting("max_total_tokens", None, why)
    elif sample.runs:
        most = max(sample.spent[run.key] for run in sample.runs)
        why = f"The most that a run spent was {most:,}. This is at least half as much again."
        yield Setting("max_total_tokens", max(math.ceil(most * _HEADROOM / 1000), 1) * 1000, why)


def check_denials(run: Run, demands: Demands) -> Iterator[Breach]:
    """Hold the number of denied calls to the bound."""
    total, most = sum(number for _, number in run.denials), demands["max_denied_calls"]
    if total > most:
        message = f"{count(total, 'denied call')}; the policy allows {most:,}"
        yield Breach("max_denied_calls", rules.DENIED, message, line=_line_past(most, run.denials))


def _line_past(most: int, amounts: Iterable[tuple[int | None, int]]) -> int | None:
    """Return the line whose amount takes the running total past a limit."""
    so_far = 0
    for line, amount in amounts:
        so_far += amount
        if so_far > most:
            return line
    return None
