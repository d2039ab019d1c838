"""Writes run journals, claims and resolutions, with real Ed25519 keys."""

import base64
import json
from datetime import UTC, datetime

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from tests.producers.common import NOON, compact, digest, sha, uid

SECRET = Ed25519PrivateKey.from_private_bytes(b"auditctl simulator, not a secret")
OTHER_SECRET = Ed25519PrivateKey.from_private_bytes(b"another project's key, as public")
KEY = SECRET.public_key().public_bytes_raw().hex()
OTHER_KEY = OTHER_SECRET.public_key().public_bytes_raw().hex()
PRIVATE = "PRIVATE-TEXT"  # in every prompt, argument and answer


def _duration(milliseconds):
    return {"secs": milliseconds // 1000, "nanos": milliseconds % 1000 * 10**6}


def _usage(prompt, completion):
    return {"prompt_tokens": prompt, "completion_tokens": completion, "total_tokens": prompt + completion}


def sign(stored, secret=SECRET):
    return b'{"payload":%s,"signature":"%s"}\n' % (stored, base64.b64encode(secret.sign(stored)))


def chained(payloads, secret=SECRET):
    """The lines of these payloads. One that has a `previous_hash` keeps it."""
    previous, lines = "0" * 64, []
    for payload in payloads:
        lines.append(sign(compact({"previous_hash": previous, **payload}), secret))
        previous = sha(lines[-1])
    return lines


class Journal:
    def __init__(self, name="support-agent", seed=0, parent=None, limit=100_000, start_ms=NOON):
        self.agent_id, self.run_id, self.root_id = (uid(name, seed, part) for part in ("agent", "run", "budget"))
        self.file_name = f"{self.agent_id}.{self.run_id}.jsonl"
        self.invocation = {"id": uid(name, seed, "invocation"), "scope": "cli:demo", "request_hash": digest(seed)}
        self.root = parent.root if parent else self
        self.entries, self.now, self.iteration, self.spent = [], start_ms, 0, [0, 0]
        context = {"source_policy": {"agent_name": name}, "invocation": self.invocation}
        if parent:
            link = {"parent_agent_id": parent.agent_id, "parent_audit": parent.reference, "call_id": f"call-{name}"}
            context = {"delegation": {**link, "target": name}}
        config = {
            "max_iterations": 10,
            "max_total_tokens": limit,
            "timeout": _duration(300_000),
            "tool_timeout": _duration(30_000),
            "default_recovery": "DeadLetter",
            "max_concurrent_tools": 5,
            "context_token_budget": 32_000,
        }
        self.add("Started", agent_id=self.agent_id, config=config, execution_context=context)
        if parent:
            self.add("BudgetScopeLinked", root_id=self.root.root_id, scope=1, root_audit=self.root.reference)
        else:
            self.add("BudgetOpened", root_id=self.root_id, limit=limit)

    @property
    def reference(self):
        return {"run_id": self.run_id, "path": f"/srv/demo/.symbiont/governed/{self.file_name}", "public_key": KEY}

    def add(self, name, after_ms=3, /, **body):
        self.now += after_ms
        stamp = datetime.fromtimestamp(self.now // 1000, UTC).strftime(f"%Y-%m-%dT%H:%M:%S.{self.now % 1000:03}Z")
        entry = {"agent_id": self.agent_id, "iteration": self.iteration, "sequence": len(self.entries)}
        self.entries.append({**entry, "timestamp": stamp, "event": {name: body}})
        return self

    def _fresh_id(self):
        return uid(self.run_id, len(self.entries))

    def think(self, prompt=900, completion=60, outcome="confirmed", run=None, model="example-model"):
        """A model call in this run's ledger. `run` is the descendant that makes it, if one does."""
        identity, run = self._fresh_id(), run or self
        limit = self.entries[1]["event"]["BudgetOpened"]["limit"]
        reservation = {
            "id": identity,
            "root_id": self.root_id,
            "agent_id": run.agent_id,
            "audit": run.reference,
            "ancestors": [{"scope": 0, "parent": None, "limit": limit}],
            "iteration": self.iteration,
            "input_tokens": 2000,
            "output_tokens": 1000,
            "provider": "example",
            "model": model,
            "request_hash": digest(identity),
            "request_bytes": 805,
        }
        self.add("BudgetReservationStarted", reservation=reservation)
        usage = _usage(prompt, completion)
        self.add(
            "BudgetReservationFinished",
            800,
            root_id=self.root_id,
            reservation_id=identity,
            usage=usage,
            outcome=outcome,
        )
        self.spent = [self.spent[0] + prompt, self.spent[1] + completion]
        if run is not self:
            run.spent = [run.spent[0] + prompt, run.spent[1] + completion]
        self.iteration += 1
        return self

    def _propose(self, tool, decision, approver=None, **more):
        action = {"ToolCall": {"call_id": self._fresh_id(), "name": tool, "arguments": json.dumps({"note": PRIVATE})}}
        call = {"action": action, "fingerprint": digest(action), **more}
        if approver:
            resolution = {"decision": {"decision": "approve"}, "approver": {"display": approver}}
            call["approval"] = {"fingerprint": call["fingerprint"], "resolution": resolution}
        self.add("ReasoningComplete", iteration=self.iteration, actions=[action], usage=_usage(0, 0))
        counts = {"action_count": 1, "denied_count": int(decision == "denied_calls")}
        self.add("PolicyEvaluated", iteration=self.iteration, **counts, **{decision: [call]})
        return action["ToolCall"]["call_id"], call["fingerprint"]

    def deny(self, tool, reason="no policy permits this tool"):
        self._propose(tool, "denied_calls", reason=reason)
        return self

    def call(self, tool, request=None, status=200, crash=False, error=None, approver=None):
        """`request` is a method and a URL. With `crash`, nothing follows the start of the effect."""
        resolved = {"execution_transport": "native_http_broker" if request else "command"}
        call_id, fingerprint = self._propose(tool, "approved_calls", approver, resolved=resolved)
        dispatch, about = self._fresh_id(), {"run_key": self.run_id, "call_fingerprint": fingerprint}
        self.add("ToolDispatchStarted", dispatch_id=dispatch, call_id=call_id, tool_name=tool, **about)
        if request:
            method, url = request.split(" ", 1)
            sent = {
                "request_id": dispatch,
                "method": method,
                "url": url,
                "request_hash": sha(url),
                "request_bytes": 198,
            }
            self.add("ToolEffect", effect={"NetworkRequestStarted": sent}, **about)
        if crash:
            return self
        if request:
            reply = {"request_id": dispatch, "status": status, "response_hash": sha(status), "response_bytes": 35}
            self.add("ToolEffect", 240, effect={"NetworkRequestFinished": {**reply, "error": error}}, **about)
        self.add("ToolDispatchFinished", dispatch_id=dispatch, observation_hash=digest(PRIVATE), is_error=bool(error))
        seen = {"source": tool, "content": error or PRIVATE, "is_error": bool(error), "call_id": call_id}
        return self.add("ToolBatchCompleted", iteration=self.iteration, duration=_duration(250), observations=[seen])

    def delegate(self, name, approved=False):
        """Returns the child, which has not ended yet. The parent records that it completed."""
        child = Journal(name, self.run_id, parent=self, start_ms=self.now)
        about = {"run_key": self.run_id, "call_id": f"call-{name}", "audit": child.reference}
        hashes = dict.fromkeys(("call_fingerprint", "system_prompt_hash", "message_hash"), digest(name))
        if approved:
            action = {"Delegate": {"call_id": about["call_id"], "target": name, "message": PRIVATE}}
            calls = [{"action": action, "fingerprint": digest(name)}]
            self.add("PolicyEvaluated", iteration=self.iteration, action_count=1, denied_count=0, approved_calls=calls)
        self.add("DelegationStarted", target=name, child_agent_id=child.agent_id, **about, **hashes)
        self.add("DelegationFinished", 900, reason="Completed", output_hash=digest(PRIVATE), **about)
        return child

    def deliver(self, confirmed=True):
        self.add("ResponseDeliveryStarted", fingerprint="answer", request_hash="a", request_bytes=1)
        return self.add("ResponseDeliveryFinished", fingerprint="answer", confirmed=confirmed)

    def dispatch_unapproved(self, tool):
        about = {"run_key": self.run_id, "call_fingerprint": "none", "call_id": "none", "tool_name": tool}
        dispatch = self._fresh_id()
        self.add("ToolDispatchStarted", dispatch_id=dispatch, **about)
        return self.add("ToolDispatchFinished", dispatch_id=dispatch, observation_hash="a", is_error=False)

    def end(self, reason="Completed"):
        return self.add(
            "Terminated",
            reason=reason,
            iterations=self.iteration,
            total_usage=_usage(*self.spent),
            duration=_duration(3000),
        )

    def payloads(self):
        return [{"entry": entry, "run_id": self.run_id, "version": 2} for entry in self.entries]

    def lines(self, secret=SECRET):
        return chained(self.payloads(), secret)

    def data(self, secret=SECRET):
        return b"".join(self.lines(secret))

    def write(self, project):
        path = project / ".symbiont/governed" / self.file_name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(self.data())
        return path

    @property
    def claim_hash(self):
        return sha([self.invocation["scope"], self.invocation["id"]])

    def companion(self, project, ending):
        path = project / ".symbiont/invocations" / f"{self.claim_hash}.{ending}"
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def claim(self, result=False):
        first = {"kind": "claim", "version": 1, **self.invocation, "agent_id": self.agent_id, "run_id": self.run_id}
        lines = [first, {"kind": "audit", "reference": self.reference}, {"kind": "result", "payload": PRIVATE}]
        return b"".join(compact(line) + b"\n" for line in lines[: 2 + result])

    def snapshot(self):
        files = {"claim_sha256": sha(self.claim()), "journal_sha256": sha(self.data())}
        return {**self.invocation, "agent_id": self.agent_id, "audit": self.reference, **files}

    def prepare_file(self, path="report.txt"):
        """Starts a publication that never finishes."""
        names = dict.fromkeys(("path", "parent_path", "candidate_name", "target_name", "sha256"), path)
        places = {"parent_identity": [1, 2], "candidate_identity": [1, 3]}
        self.intent = {"publication_id": self._fresh_id(), "bytes": 1, **places, **names}
        prepared = {"FilePublicationPrepared": {"intent": self.intent}}
        return self.add("ToolEffect", effect=prepared, run_key=self.run_id, call_fingerprint="none")

    def receipt(self, project, secret=SECRET, prefix=b"symbi-file-publication-recovery:v1\n", **changes):
        """Writes the receipt with which an operator finishes that publication."""
        payload = {"version": 1, "snapshot": self.snapshot(), "publication": self.intent, "created_files": []}
        payload |= {"operator_uid": 1000, "recorded_at": "2027-01-16T09:00:00Z", **changes}
        name = sha(
            ["file-publication-v1", self.invocation["scope"], self.invocation["id"], self.intent["publication_id"]]
        )
        path = self.companion(project, "jsonl").with_name(f"{name}.publication.json")
        path.write_bytes(compact({"payload": payload, "signature": secret.sign(prefix + compact(payload)).hex()}))
        return path

    def resolution(self, secret=SECRET, review=None):
        snapshot = self.snapshot()
        review = review or {
            "snapshot_hash": digest(snapshot),
            "outcome": "no_effects",
            "effects_stopped": True,
            "rationale": "the shop has no such refund",
            "evidence": [{"reference": "ticket 12", "sha256": sha(b"ticket")}],
        }
        payload = {"version": 1, "operator_uid": 1000, "recorded_at": "2027-01-16T09:00:00Z"}
        payload |= {"snapshot": snapshot, "review": review}
        signature = secret.sign(b"symbi-invocation-resolution:v1\n" + compact(payload))
        return compact({"payload": payload, "signature": signature.hex()})


def completed(seed=0):
    run = Journal(seed=seed).think().call("get_order", "GET https://shop.example.com/orders/1001")
    return (
        run.think().deny("delete_order").think().call("refund", "POST https://shop.example.com/refunds").think().end()
    )


def interrupted(seed=1):
    run = (
        Journal(seed=seed, start_ms=NOON + 3_600_000)
        .think()
        .call("get_order", "GET https://shop.example.com/orders/1002")
    )
    return run.think().call("refund", "POST https://shop.example.com/refunds", crash=True)


def family():
    parent = Journal("planner", start_ms=NOON + 7_200_000).think()
    children = [parent.delegate(name).call("search").end() for name in ("researcher", "writer")]
    return [parent.think().end(), *children]


def with_rarer_events():
    """A sound run with the events that the other histories lack. Five of its effects are recorded."""
    run, identity = Journal("managed"), uid("effect")
    hashes = {"request_hash": "a", "request_bytes": 1, "response_hash": "b", "response_bytes": 1}
    about, usage = {"run_key": "run", "call_fingerprint": "call"}, _usage(1, 1)
    names = dict.fromkeys(("path", "parent_path", "candidate_name", "target_name", "sha256"), "report.txt")
    intent = {"publication_id": identity, "parent_identity": [1, 2], "candidate_identity": [1, 3], "bytes": 1, **names}
    tokens = dict.fromkeys(("limit", "reserved_tokens", "uncertain_tokens", "available_tokens"), 0)
    run.add("InferenceRequested", request_id="1", endpoint="/v1", model="m", reserved_output_tokens=1, **hashes)
    run.add("InferenceCompleted", request_id="1", status=200, **hashes)
    run.add("DirectInferenceRequested", call_id="2", operation="ask", provider="p", model="m", **hashes)
    run.add("DirectInferenceResponseReceived", call_id="2", **hashes)
    run.add("DirectInferenceFinished", call_id="2", reason="Completed", usage=usage, finish_reason="stop", **hashes)
    run.add("ToolEffect", effect={"FilePublicationPrepared": {"intent": intent}}, **about)
    run.add("ToolEffect", effect={"FilePublicationFinished": {"publication_id": identity, "confirmed": True}}, **about)
    run.add("ResponseDeliveryStarted", fingerprint="3", **hashes)
    run.add("ResponseDeliveryFinished", fingerprint="3", confirmed=True)
    run.add("RecoveryTriggered", iteration=0, tool_name="t", strategy={"Fallback": {"alternatives": []}}, error=PRIVATE)
    run.add("ToolsDispatched", iteration=0, tool_count=1, duration=_duration(5))
    run.add("ObservationsCollected", iteration=0, observation_count=1)
    run.add("BudgetUpdated", budget={"root_id": run.root_id, "scope": 0, "usage": usage, "exceeded": False, **tokens})
    return run.think().add("ImprovementOutput", output=PRIVATE).end()
