"""Follows a journal's links, compares each parent with its children, and draws the family."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from auditctl.evidence.names import split_name
from auditctl.evidence.source import Source
from auditctl.kinds.journal import rules
from auditctl.kinds.journal.results import facts_of
from auditctl.kinds.journal.retry import retry_line
from auditctl.kinds.journal.view import calls_table, how_it_ended, tokens_text
from auditctl.model.amendments import Amendments
from auditctl.model.report import Result, Verdict
from auditctl.model.views import Block, Fields, Node, Tone, Tree
from auditctl.validators.times import parse_time

if TYPE_CHECKING:
    from auditctl.kinds.journal.schema import Child, JournalFacts


Family = dict[str, Result]  # by the file name that links give

_TONES: dict[Verdict, Tone] = {Verdict.PASS: "good", Verdict.INVALID: "bad", Verdict.UNREADABLE: "bad"}


def _file_name(run: JournalFacts | Child | None) -> str:
    return f"{run['agent_id']}.{run['run_id']}.jsonl" if run else ""


def _unbroken(result: Result) -> JournalFacts | None:
    """Return a journal's facts unless it is broken, in which case its links are not believed."""
    facts = facts_of(result)
    return facts if facts and facts["status"] else None


def _links(result: Result) -> list[str]:
    facts = _unbroken(result)
    return list(facts["links"]) if facts else []


def _children(result: Result) -> list[Child]:
    facts = facts_of(result)
    return facts["children"] if facts else []


def follow(start: Source, first: Result, inspect: Callable[[Source], Result]) -> Family:
    """Inspect each journal that links lead to, once. The first comes first, and the others follow by path."""
    own_name = _file_name(facts_of(first))
    relatives: Family = {}
    pending = _links(first)
    while pending:
        name = pending.pop()
        if name != own_name and name not in relatives and (source := start.related(name)):
            relatives[name] = inspect(source)
            pending += _links(relatives[name])
    return {own_name: first, **dict(sorted(relatives.items(), key=lambda item: item[1].path))}


def check_family(family: Family, out: Amendments) -> None:
    """Report, on each parent, where its children's own journals contradict it."""
    for result in family.values():
        parent = _unbroken(result)
        if parent is None:
            continue
        for entry in parent["children"]:
            found = family.get(_file_name(entry)) if entry["linked"] else None
            child = facts_of(found) if found and found.verdict is not Verdict.INVALID else None
            if child is None:
                continue
            for problem in _disagreements(parent, entry, child):
                message = f"the child {entry['target']} ({entry['run_id']}) {problem}"
                out.on(result).add(rules.FAMILY, message, line=entry["line"])


def _disagreements(parent: JournalFacts, entry: Child, child: JournalFacts) -> Iterator[str]:
    if child["records"]:
        link = child["parent"]
        if not link or link["agent_id"] != parent["agent_id"] or link["named_run_id"] not in (None, parent["run_id"]):
            yield "does not name this run as its parent"
        elif link["call_id"] != entry["call_id"]:
            yield "answers another call_id"
        if child["key"] and parent["key"] and child["key"] != parent["key"]:
            yield "is signed by another key"
    completed = child["terminal"] is not None and child["terminal"]["reason"] == "Completed"
    if entry["recorded_outcome"] == "Completed" and not completed:
        yield "was recorded here as Completed, but its own journal does not end so"


def families_among(results: Sequence[Result]) -> Iterator[Family]:
    """Yield the journals that links join, as `follow` would find them from each."""
    linked = {link for result in results for link in _links(result)}
    by_name: Family = {}
    for result in results:  # a link goes by the file's name, which is all that a broken journal may have left
        name = split_name(result.path.rpartition("/")[2]).bare
        by_name[name if name in linked else _file_name(facts_of(result)) or result.path] = result
    relatives: defaultdict[str, list[str]] = defaultdict(list)
    for name, result in by_name.items():
        relatives[name] += []
        for link in (link for link in _links(result) if link in by_name):
            relatives[name].append(link)
            relatives[link].append(name)
    while relatives:
        family: Family = {}
        pending = [next(iter(relatives))]
        while pending:
            if (name := pending.pop()) in relatives:
                family[name] = by_name[name]
                pending += relatives.pop(name)
        if len(family) > 1 or any(map(_children, family.values())):
            yield family


def draw(family: Family) -> Tree:
    """Return the family as a tree, with each child under its parent."""
    children = {_file_name(child) for result in family.values() for child in _children(result)}
    nodes: list[Node] = []
    drawn: set[str] = set()
    for root in sorted(family, key=lambda name: name in children):
        if root in drawn:
            continue
        pending: list[tuple[int, str, Child | None]] = [(0, root, None)]
        while pending:
            depth, name, entry = pending.pop()
            result = family.get(name) if entry is None or entry["linked"] else None
            nodes.append(_node(depth, entry, result))
            if result and name not in drawn:
                drawn.add(name)
                pending += [(depth + 1, _file_name(child), child) for child in reversed(_children(result))]
    return Tree("Family", nodes)


def _node(depth: int, entry: Child | None, result: Result | None) -> Node:
    """Describe one run, by its own journal if that was read and otherwise by what its parent recorded."""
    facts = facts_of(result) if result else None
    agent, run_id = (entry["target"], entry["run_id"]) if entry else ("agent", "")
    if facts:
        agent, run_id = facts["agent_name"] or agent, facts["run_id"] or run_id
    who = f"{agent} {run_id[:8]}".strip()
    if result is None:
        why = "not among these files" if entry and entry["linked"] else "link not followed"
        return Node(depth, f"{who}: {why}", "doubt")
    text = f"{who}: {result.verdict}"
    if facts and facts["status"]:
        text += "; " + how_it_ended(facts, result.checked_at_ms).removeprefix("the run ")
        if facts["tokens"]:
            text += f"; {tokens_text(facts['tokens'])} tokens" + (" with its children's" if facts["children"] else "")
    return Node(depth, text, _TONES.get(result.verdict, "doubt"), run_id)


def family_calls(members: Sequence[Result], others: Sequence[Result]) -> list[Block]:
    """Return the Retry line and the calls of a family. `others` are reported beside it, and may cast doubt on it."""
    doubtful = [result for result in others if not result.about_all and result.verdict is not Verdict.PASS]
    line = retry_line([*members, *(replace(result, facts={}) for result in doubtful)], whole_family=True)
    runs = [facts for result in members if (facts := facts_of(result))]
    runs.sort(key=lambda run: (parse_time(run["first_record_at"] or "1970-01-01"), run["run_id"] or ""))
    return [Fields([("Retry", line)]), calls_table(runs)]
