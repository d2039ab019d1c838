"""Writes portfolio state: units with their events, a ledger, a retention log, an export and a backend."""

from tests.producers.common import NOON, compact, digest, pretty, sha, without

PREFIX = "agentic-security/"
WORK = ("repository", "commit", "taskType", "requiredInputs")
DEPENDENCIES = {name: digest(name) for name in ("code", "policy", "graph", "invariant", "oracle", "toolchain")}


def chained(entries):
    previous, chain = None, []
    for number, entry in enumerate(entries, 1):
        body = {**without(entry, "digest"), "seq": number, "prev": previous}
        previous = digest(body)
        chain.append({**body, "digest": previous})
    return chain


class Unit:
    """Each method records an event, and changes the unit as the scanner would."""

    def __init__(self, repository, task="sast-scan"):
        work = dict(zip(WORK, (repository, sha(repository)[:40], task, ["policy", "source"]), strict=True))
        self.unit = {"id": "wu:" + sha(work)[:16], **work, "state": "pending", "maxRetries": 1}
        self.unit |= {"retryCount": 0, "generation": 0, "attemptSeq": 0, "lease": None, "result": None}
        self.unit |= {"stale": [], "blockedReason": None, "events": []}
        self.now = NOON - 600_000

    def _event(self, name, changes, **members):
        self.now += 1000
        if lease := self.unit["lease"]:
            members["attemptId"] = lease["attemptId"]
        self.unit["events"].append({"type": name, "at": self.now, **members})
        self.unit.update(changes)
        return self

    def lease(self, holder="worker-1", lasts_ms=60_000):
        attempt = self.unit["attemptSeq"] + 1
        lease = {"attemptId": f"{self.unit['id']}#{self.unit['generation']}.{attempt}", "holder": holder}
        lease["expiresAt"] = self.now + lasts_ms
        return self._event("leased", {"state": "leased", "attemptSeq": attempt, "lease": lease}, **lease)

    def start(self):
        return self._event("started", {"state": "running"})

    def renew(self):
        later = self.now + 120_000
        return self._event("renewed", {"lease": {**self.unit["lease"], "expiresAt": later}}, expiresAt=later)

    def verify(self):
        digests = {"resultDigest": digest(self.now), "dependencyDigest": digest(DEPENDENCIES)}
        result = {"attemptId": self.unit["lease"]["attemptId"], "generation": self.unit["generation"], **digests}
        return self._event(
            "verified",
            {"state": "verified", "lease": None, "result": {**result, "dependencies": DEPENDENCIES}},
            **digests,
        )

    def fail(self, name="failed"):
        retries = self.unit["retryCount"] + 1
        state = "failed" if retries > self.unit["maxRetries"] else "pending"
        return self._event(name, {"state": state, "lease": None, "retryCount": retries})

    def expire(self):
        self.now = self.unit["lease"]["expiresAt"] - 1000
        return self.fail("expired")

    def block(self, reason="no lock file"):
        return self._event("blocked", {"state": "blocked", "lease": None, "blockedReason": reason}, reason=reason)

    def unblock(self):
        return self._event("unblocked", {"state": "pending", "blockedReason": None})

    def cancel(self):
        return self._event("canceled", {"state": "canceled", "lease": None})

    def revalidate(self):
        dependencies = {**DEPENDENCIES, "code": digest(self.now)}
        result = {**self.unit["result"], "dependencies": dependencies, "dependencyDigest": digest(dependencies)}
        return self._event("revalidated", {"result": result}, dependencyDigest=result["dependencyDigest"])

    def invalidate(self):
        stale = [*self.unit["stale"], self.unit["result"]][-20:]
        changes = {"state": "pending", "result": None, "stale": stale, "retryCount": 0}
        return self._event("invalidated", {**changes, "generation": self.unit["generation"] + 1})


def verified(repository, task="sast-scan"):
    return Unit(repository, task).lease().start().verify()


def store(*builders):
    units = {one.unit["id"]: {**one.unit, "events": chained(one.unit["events"])} for one in builders}
    plan = [{name: units[key][name] for name in ("id", *WORK)} for key in sorted(units)]
    return {"schema": PREFIX + "portfolio-store", "version": 1, "planId": "pplan:" + sha(plan)[:16], "units": units}


def amount(times=1):
    return {
        "wallMs": 7000 * times,
        "spendUsd": 0.25 * times if times % 4 else times // 4,
        "requests": 2 * times,
        "storageBytes": 0,
    }


def ledger(state):
    """Every attempt is settled."""
    settled, grants = {}, {}
    for unit in state["units"].values():
        for attempt in (event["attemptId"] for event in unit["events"] if event["type"] == "leased"):
            settled[attempt] = "reported"
            grants[unit["repository"]] = grants.get(unit["repository"], 0) + 1
    usage = {"portfolio": amount(len(settled)), "repositories": {name: amount(times) for name, times in grants.items()}}
    empty = {"reservations": {}, "heartbeats": {}, "cancellations": [], "overruns": []}
    return {
        "schema": PREFIX + "portfolio-ledger",
        "version": 1,
        "usage": usage,
        "settled": settled,
        "grants": grants,
        **empty,
    }


def deletion(record_id="trace-1"):
    entry = {"schema": PREFIX + "retention-log", "recordId": record_id, "at": "2027-01-15T11:00:00.000Z"}
    entry["contentDigest"] = digest(record_id)
    intent = {**entry, "type": "delete-intent", "class": "model-trace", "ageDays": 45, "ttlDays": 30}
    return [intent, {**entry, "type": "deleted"}]


def log_file(entries):
    return b"".join(compact(entry) + b"\n" for entry in chained(entries))


def sealed(document):
    return {**document, "digest": digest(without(document, "digest"))}


def export(*builders):
    state = store(*builders)
    parts = {"store": state, "ledger": ledger(state), "retentionLog": chained(deletion())}
    return sealed({"schema": PREFIX + "portfolio-state-export", "version": 1, "exportedAtMs": NOON, **parts})


def backend(*builders):
    """Its files by name."""
    state = store(*builders)
    lease = {
        "resource": "controller",
        "fence": 3,
        "holder": "node-1",
        "acquiredAt": NOON - 1000,
        "expiresAt": NOON + 59_000,
    }
    files = {
        ".agentic-security-backend.json": {
            "schema": PREFIX + "portfolio-backend-marker",
            "kind": "shared-dir",
            "id": "b-1",
        },
        "portfolio-store.json": state,
        "portfolio-store.json.ledger.json": ledger(state),
        "leases/controller.json": lease,
    }
    return {name: pretty(value) for name, value in files.items()}
