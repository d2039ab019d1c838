"""Holds each parent against its children, and draws the family. It uses Results alone."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from auditctl.config.context import Json
from auditctl.kinds.journal import rules
from auditctl.kinds.journal.view import how_it_ended, tokens_text
from auditctl.model.findings import Findings
from auditctl.model.report import Result, Verdict
from auditctl.model.views import Node, Tone, Tree

Family = dict[str, Result]  # by the file name that links give

_TONES: dict[Verdict, Tone] = {Verdict.PASS: "good", Verdict.INVALID: "bad", Verdict.UNREADABLE: "bad"}


def file_name(run: Json) -> str:
    return f"{run.get('agent_id')}.{run.get('run_id')}.jsonl"


def links(result: Result) -> list[str]:
    """The names of the journals that this one links to. A broken journal's links are not followed."""
    return list(result.facts["links"]) if result.facts.get("status") else []


def check_children(parent: Result, family: Family, out: Findings) -> None:
    for record in parent.facts["children"] if parent.facts.get("status") else ():
        child = family.get(file_name(record)) if record["linked"] else None
        if child and child.verdict is not Verdict.INVALID and child.facts:
            for problem in _disagreements(parent.facts, record, child.facts):
                out.add(
                    rules.FAMILY, f"the child {record['target']} ({record['run_id']}) {problem}", line=record["line"]
                )


def _disagreements(parent: Json, record: Json, child: Json) -> Iterator[str]:
    named = child["parent"] or {}
    if child["records"]:
        if named.get("agent_id") != parent["agent_id"] or named.get("named_run_id") not in (None, parent["run_id"]):
            yield "does not name this run as its parent"
        elif named.get("call_id") != record["call_id"]:
            yield "answers another call_id"
        if child["key"] and parent["key"] and child["key"] != parent["key"]:
            yield "is signed by another key"
    if record["recorded_outcome"] == "Completed" and (child["terminal"] or {}).get("reason") != "Completed":
        yield "was recorded here as Completed, but its own journal does not end so"


def draw(results: Sequence[Result], family: Family | None = None) -> Tree:
    family = family or {file_name(result.facts): result for result in results if result.kind == "journal"}
    children = {file_name(record) for result in family.values() for record in result.facts.get("children", ())}
    nodes: list[Node] = []
    drawn: set[str] = set()
    for root in sorted(family, key=lambda name: name in children):
        pending: list[tuple[int, str, Json | None]] = [] if root in drawn else [(0, root, None)]
        while pending:
            depth, name, record = pending.pop()
            result = family.get(name) if not record or record["linked"] else None
            nodes.append(_node(depth, name, record, result))
            if result and name not in drawn:
                drawn.add(name)
                pending += [
                    (depth + 1, file_name(child), child) for child in reversed(result.facts.get("children", ()))
                ]
    return Tree("Family", nodes)


def _node(depth: int, name: str, record: Json | None, result: Result | None) -> Node:
    facts = result.facts if result else {}
    agent = facts.get("agent_name") or (record and record["target"]) or "agent"
    who = f"{agent} {(facts.get('run_id') or name.partition('.')[2])[:8]}"
    if result is None:
        return Node(
            depth, f"{who}: {'not among these files' if record and record['linked'] else 'link not followed'}", "doubt"
        )
    text = f"{who}: {result.verdict}"
    if facts.get("status"):
        text += "; " + how_it_ended(facts).removeprefix("the run ")
        text += f"; {tokens_text(facts['tokens'])} tokens" if facts["tokens"] else ""
    return Node(depth, text, _TONES.get(result.verdict, "doubt"))
