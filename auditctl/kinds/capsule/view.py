"""A capsule for people: who vouches for it, what is unresolved, and what would make it pass."""

from __future__ import annotations

from auditctl.config.context import Json
from auditctl.kinds.capsule import challenge as costs
from auditctl.kinds.capsule.shape import HMAC
from auditctl.model.report import Authenticity, Result, Verdict
from auditctl.model.views import Fields, Table, View, faults, first_rows
from auditctl.wording import count, shorten


def view_capsule(result: Result) -> View:
    challenge = result.facts["challenge"]
    fields = Fields(_fields(result))
    if result.verdict is Verdict.INVALID or challenge is None:
        return View(f"not to be imported; {faults(result)}", [fields])
    standing = "authentic" if result.authenticity is Authenticity.VERIFIED else "no key"
    outcome = "passes" if challenge["passed"] else f"fails, with a score of {challenge['migration_score']:g}"
    compared = "" if challenge["control_drift"] is None else " against the newer capsule"
    blocks = fields, _unresolved(challenge)
    return View(f"{standing}; the challenge{compared} {outcome}", blocks, not challenge["passed"])


def _fields(result: Result) -> list[tuple[str, str | None]]:
    facts = result.facts
    source, counts, challenge = facts["source"] or {}, facts["counts"], facts["challenge"]
    level = facts["autonomy_level"]
    limited = "an import limits the agent to level 1" if challenge and not challenge["passed"] else ""
    held = (
        ("assumptions", "assumption"),
        ("open_tasks", "open task"),
        ("blockers", "blocker"),
        ("omissions", "omission"),
    )
    return [
        ("Capsule", _shown(facts["capsule_id"], facts["schema_version"])),
        ("Project", _shown(facts["project_id"], facts["tenant_id"] and f"tenant {facts['tenant_id']}")),
        ("Created", facts["created_at"] and facts["created_at"][:19].replace("T", " ") + " UTC"),
        ("From", _shown(source.get("model"), source.get("runtime") and f"runtime {source['runtime']}")),
        ("Vouched by", _voucher(result)),
        ("Holds", ", ".join(count(counts[key], noun) for key, noun in held if counts[key])),
        ("Autonomy", "; ".join(filter(None, ("" if level is None else f"level {level}", limited)))),
    ]


def _shown(text: str | None, aside: str | None) -> str | None:
    return text and shorten(text, 130) + (f" ({shorten(aside, 140)})" if aside else "")


def _voucher(result: Result) -> str:
    signature = result.facts["signature"] or {}
    by_secret = signature.get("algorithm") == HMAC
    if result.authenticity is Authenticity.FAILED:
        return "nobody: its signature cannot be relied on"
    if result.authenticity is Authenticity.NO_KEY:
        return f"nobody yet: no {'HMAC secret' if by_secret else 'Lamport fingerprint'} was given"
    name = f" '{result.signer}'" if result.signer else ""
    if by_secret:
        return f"a holder of the HMAC secret{name}; whoever can verify can also sign"
    return f"the holder of the one-time Lamport key{name} {signature['fingerprint'][:23]}..."


def _unresolved(challenge: Json) -> Table:
    rows: list[tuple[str, str, int]] = []
    for item in challenge["uncertainties"]:
        what = item["kind"].replace("_", " ") + f": {shorten(item['statement'] or item['node_id'], 120)}"
        rows.append((what, "confirm or retire it", costs.ASSUMPTION_COST))
    for item in challenge["conflicts"]:
        if item["kind"] == "open_invalidation":
            rows.append((f"open invalidation {item['node_id']}", "resolve it", costs.INVALIDATION_COST))
        else:
            what = "events" if item["kind"] == "target_event_frontier_changed" else "control state"
            rows.append((f"the project's {what} changed since", "use the newer capsule", costs.DRIFT_COST))
    for gap in challenge["verifier_gaps"]:
        if gap == costs.NO_VERIFIER:
            rows.append(("proof is demanded, with no verifier", "name one, or demand none", costs.GAP_COST))
        else:
            rows.append((f"verifier {shorten(gap, 120)} has not passed", "run it", costs.GAP_COST))
    if challenge["environment_missing"]:
        rows.append(("no environment is recorded", "record one, or waive it", costs.ENVIRONMENT_COST))
    return first_rows("", ("Unresolved", "To pass", "Cost"), rows)
