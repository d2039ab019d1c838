"""The journal kind, as the core sees it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from auditctl.config.context import Context
from auditctl.config.policy import Demands
from auditctl.evidence.source import Source
from auditctl.kinds.base import Kind, Outcome, Related, Signed, Signing
from auditctl.kinds.journal import rules
from auditctl.kinds.journal.as_run import outline_of, run_of
from auditctl.kinds.journal.check import Journal, check_journal
from auditctl.kinds.journal.facts import journal_facts, limits_of
from auditctl.kinds.shared.recording import RecordsRuns
from auditctl.model.amendments import Amendments
from auditctl.model.findings import Findings
from auditctl.model.report import Excuse, Result
from auditctl.runs import rules as policy_rules
from auditctl.runs.model import Outline, Run
from auditctl.text.wording import count
from auditctl.validators.digests import short_digest
from auditctl.validators.pointers import dig_objects, dig_text
from auditctl.validators.shapes import BOOLEAN, MapOf, Omissible, Record, closed

if TYPE_CHECKING:
    from auditctl.kinds.journal.schema import JournalFacts
    from auditctl.model.views import Block, View


class JournalKind(Kind[Journal, "JournalFacts"], RecordsRuns[Journal], Signed, Related):
    """A signed, hash-chained record of one run of the Symbiont runtime."""

    name = "journal"
    counts_descendants = True
    whole_set_rules = (*RecordsRuns.whole_set_rules, rules.MIXED_KEYS)

    @cached_property
    def section(self) -> Record:  # type: ignore[override]
        from auditctl.runs.demands.table import keys_without

        keys = {**keys_without(("allow_modes", "deny_modes")), "accept_reconciled": Omissible(BOOLEAN)}
        return closed(**keys, agents=Omissible(MapOf(closed(**keys))))

    def check(self, source: Source, context: Context, out: Findings) -> Outcome[Journal]:
        return check_journal(source, context, out)

    def runs(self, model: Journal) -> Sequence[Run]:
        run = run_of(model)
        return [run] if run else []

    def outlines(self, result: Result) -> Sequence[Outline]:
        outline = outline_of(result)
        return [outline] if outline else []

    def gate(self, model: Journal, demands: Demands, context: Context, out: Findings) -> object:
        from auditctl.runs.demands.table import demands_for

        facts = super().gate(model, demands, context, out)
        resolution = model.invocation.resolution
        if resolution is None or not demands_for(demands, model.run.agent_name).get("accept_reconciled"):
            return facts
        codes = {rule.code for rule in rules.SETTLED_BY_RESOLUTION}
        advice = "The policy accepts a resolution only if its signature is verified, so give the project's key."
        if model.invocation.settled:
            excuse = Excuse(f"an operator resolved it as {resolution['outcome']}: {resolution['rationale']}")
            out.waive({*codes, policy_rules.STATUS.code}, excuse)
            advice = "Nothing is left to do. The policy accepts this resolution."
        out.advise({*codes, rules.RECONCILED.code}, advice)
        return facts

    def facts(self, model: Journal, context: Context) -> JournalFacts:
        return journal_facts(model, context)

    def setup(self, model: Journal) -> Mapping[str, Any]:
        started = model.run.started
        definitions = dig_objects(started, "config", "tool_definitions")
        return {
            "source": dig_text(started, "execution_context", "source_policy", "source_hash"),
            "request": dig_text(started, "execution_context", "invocation", "request_hash"),
            "limits": limits_of(started),
            # A definition is part of the prompt, so it is given by its digest.
            "tools": {definition["name"]: short_digest(definition) for definition in definitions},
        }

    def signing(self, facts: Mapping[str, object]) -> Signing | None:
        if not facts:
            return None
        identities = {"--run-id": (rules.RUN_ID, dig_text(facts, "run_id"))}
        key, dated = dig_text(facts, "key"), dig_text(facts, "last_record_at")
        return Signing("ed25519", key, dated, rules.UNTRUSTED_KEY, identities)

    def across(self, results: Sequence[Result], context: Context, out: Amendments) -> None:
        is_share = context.options.shard is not None
        if len(results) > 1 and not is_share:
            _check_keys(results, out)
        super().across(results, context, out)
        if context.checkpoint:
            from auditctl.kinds.journal.checkpoint import check_presence

            check_presence(context.checkpoint, results, is_share, out)

    def view(self, facts: JournalFacts, result: Result) -> View:
        from auditctl.kinds.journal.view import view_journal

        return view_journal(facts, result)

    def together(self, viewed: Sequence[tuple[Result, View]]) -> tuple[list[Block], list[tuple[Result, View]]]:
        from auditctl.kinds.journal.relatives import view_together

        return view_together(viewed)


def _check_keys(results: Sequence[Result], out: Amendments) -> None:
    """A project has one key, so a journal under another one may have been put there."""
    folders: defaultdict[str, defaultdict[str, list[Result]]] = defaultdict(lambda: defaultdict(list))
    for result in results:
        folder = result.path.rpartition("/")[0]
        if folder.lower().rpartition("/")[2] == "governed" and (key := dig_text(result.facts, "key")):
            folders[folder][key].append(result)
    for by_key in folders.values():
        usual = min(by_key, key=lambda key: (-len(by_key[key]), key))
        for key, signed in by_key.items():
            for result in signed if key != usual else ():
                others = count(len(by_key[usual]), "journal")
                message = f"it is signed by the key {key[:16]}..., and {others} beside it by {usual[:16]}..."
                out.on(result).add(rules.MIXED_KEYS, message)
