"""Says how two runs differ. Ids, times and durations differ between any two, and are left out."""

from __future__ import annotations

from itertools import zip_longest
from typing import TYPE_CHECKING, Any, cast

from auditctl.config.globs import plain_host
from auditctl.kinds.base import Compared, Difference, differing
from auditctl.kinds.journal.check import Journal
from auditctl.kinds.journal.replay.effects import INFERENCES
from auditctl.validators.digests import short_digest
from auditctl.validators.pointers import dig_objects, dig_text

if TYPE_CHECKING:
    from auditctl.kinds.journal.schema import JournalFacts


def differences(a: Compared[Journal], b: Compared[Journal]) -> list[Difference]:
    """Return what differs in how two sound runs were set up, in what they did, and in how they ended."""
    traits = _traits(a), _traits(b)
    calls = [one.pop("calls") for one in traits]
    # After the first place where two runs part, all that follows differs as a matter of course.
    for number, pair in enumerate(zip_longest(*calls), 1):
        if pair[0] != pair[1]:
            for one, call in zip(traits, pair, strict=True):
                one["calls"] = call and {"number": number, **call}
            break
    found = differing(*traits)
    return sorted(found, key=lambda difference: _ORDER.index(difference.what))


_ORDER = ("agent", "source", "request", "limits", "tools", "models", "calls", "hosts", "status", "tokens")


def _traits(compared: Compared[Journal]) -> dict[str, Any]:
    facts, started = cast("JournalFacts", compared.result.facts), compared.model.run.started
    definitions = dig_objects(started, "config", "tool_definitions")
    return {
        "agent": facts["agent_name"],
        "source": dig_text(started, "execution_context", "source_policy", "source_hash"),
        "request": dig_text(started, "execution_context", "invocation", "request_hash"),
        "limits": facts["limits"],
        # A definition is part of the prompt, so it is given by its digest.
        "tools": {definition["name"]: short_digest(definition) for definition in definitions},
        "models": sorted(
            {effect.label or "" for effect in compared.model.run.effects.all if effect.kind in INFERENCES}
        ),
        "calls": [
            {"tool": call["tool"], "decision": call["decision"], "outcome": call["outcome"]} for call in facts["calls"]
        ],
        "hosts": sorted(set(map(plain_host, facts["hosts"]))),
        "status": facts["status"],
        "tokens": facts["tokens"],
    }
