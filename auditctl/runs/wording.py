"""The words for a run and its calls, which the views of kinds and of commands share."""

import json
from typing import Any

from auditctl.runs.rows import CallMembers, Request, TokenParts
from auditctl.text.wording import listing, short_request, shorten


def call_name(call: CallMembers) -> str:
    """Write a call's tool, followed by its arguments if they were asked for."""
    name, arguments = call["tool"] or "(unnamed)", call.get("arguments")
    if type(arguments) is dict:
        return " ".join((name, *(f"{key}={_value(value)}" for key, value in arguments.items())))
    return name if arguments is None else f"{name} {_value(arguments)}"


def _value(value: Any) -> str:
    return shorten(value if type(value) is str else json.dumps(value, ensure_ascii=False), 200)


def call_targets(call: CallMembers, in_full: bool = False) -> str:
    """Write the first few of the programs that a call ran, the requests that it sent and the files that it named."""
    sent = (_request(request, in_full) for request in call["requests"])
    # A stored report of 0.2.0 has no programs or files under these names.
    written = (f"wrote {path}" for path in call.get("writes", ()))
    named = (*call.get("programs", ()), *sent, *written, *call.get("reads", ()))
    return listing((shorten(text, 300 if in_full else 100) for text in named if text), 20 if in_full else 4)


def _request(request: Request, with_host: bool) -> str:
    method, url = request["method"], request["url"]
    if method is None:
        return url
    return f"{method} {url}" if with_host else short_request(method, url)


def call_result(call: CallMembers) -> str:
    """Say in a word or two what came of a call."""
    statuses = dict.fromkeys(f"HTTP {request['http_status']}" for request in call["requests"] if request["http_status"])
    if call["outcome"] == "unknown":
        return f"UNKNOWN ({listing(statuses, 3)})" if statuses else "UNKNOWN"
    if denier := call.get("denied_by"):
        return f"denied by {denier}"
    return listing(statuses, 3) or ("error" if call.get("error") else call["outcome"])


def short_id(run_id: str | None) -> str:
    """Return the start of a run's id, which is enough for --run. An id in two parts keeps the start of both."""
    return "/".join(part[:8] for part in (run_id or "-").split("/")[:2])


def token_parts(tokens: TokenParts) -> dict[str, int]:
    """Return the parts of a run's tokens, under the words for each."""
    return {
        "input": tokens["input"],
        "output": tokens["output"],
        "read from the cache": tokens["cache_read"],
        "written to it": tokens["cache_write"],
    }
