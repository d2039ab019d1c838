"""The words for a run and its calls, which the views of kinds and of commands share."""

import json
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from auditctl.effects.model import ON_REPOSITORIES, Effect
from auditctl.effects.places import with_tilde
from auditctl.runs.rows import CallMembers, EffectRow, Request, TokenParts
from auditctl.text.wording import listing, short_request, shorten

_NOT_SHOWN = "a path that the record does not show"
# For each effect: its verb as done and as asked for, and what follows if it has no target.
_VERBS = {
    "read": ("read", "read", _NOT_SHOWN),
    "write": ("wrote", "write", _NOT_SHOWN),
    "delete": ("deleted", "delete", _NOT_SHOWN),
    "fetch": ("fetched from", "fetch from", "the network"),
    "send": ("sent to", "send to", "a service"),
    "commit": ("committed", "commit", ""),
    "repository": ("changed", "change", "the repository"),
    "discard": ("discarded", "discard", "work"),
    "push": ("pushed", "push", ""),
    "install": ("installed", "install", "packages"),
    "test": ("tested with", "test with", "a program"),
    "run": ("ran", "run", "a command that cannot be read"),
}
_ELSEWHERE = {"scratch": "in a temporary folder", "home": "outside the project", "outside": "outside the project"}


def effect_words(effect: Effect, is_done: bool = True) -> str:
    """Say what an effect did, or that it was asked for."""
    row = EffectRow(does=effect.does, target=effect.target, place=effect.place)
    return _effects_words([row], True, 1) if is_done else f"asked to {_effects_words([row], False, 1)}"


def _effects_words(effects: Sequence[EffectRow], is_done: bool, most: int, *, by_git: bool = False) -> str:
    phrases = []
    for does, same in groupby(effects, lambda effect: effect["does"]):
        done, asked, nothing = _VERBS.get(does, (does, does, ""))
        objects = dict.fromkeys(_object_of(effect, nothing) for effect in same)
        verb = f"git {done}" if by_git and does in ON_REPOSITORIES else done
        phrases.append(f"{verb if is_done else asked} {listing(objects, most)}".strip())
    return "; ".join(phrases[: most + 1]) + ("; and more" if len(phrases) > most + 1 else "")


def _object_of(effect: EffectRow, nothing: str) -> str:
    target = effect["target"]
    if target is None:
        return f"{nothing} {_ELSEWHERE.get(effect['place'] or '', '')}".strip()
    if effect["does"] not in ("read", "write", "delete"):
        return shorten(target, 100)
    return "the project" if target == "." else shorten(with_tilde(target), 300)


def asked_for(call: CallMembers, most: int = 3) -> str:
    """Say what a call asked for, as in "delete ./migrations"."""
    return _effects_words(call["effects"], False, most) or f"call {call['tool']}"


def call_deeds(call: CallMembers, in_full: bool = False) -> str:
    """Say in words what a call did. One that took no effect only asked for it."""
    most = 20 if in_full else 3
    sent = [_request(request, in_full) for request in call["requests"] if request["method"] is not None]
    # A report of 0.3.0 or earlier has no effects.
    effects = [one for one in call.get("effects", ()) if not (sent and one["does"] in ("fetch", "send"))]
    effects = [one for one in effects if (one["does"], one["target"]) != ("run", call["tool"])]
    is_done = call.get("took_effect", True)
    words = _effects_words(effects, is_done, most, by_git="git" in call.get("programs", ()))
    if words and not is_done:
        words = f"asked to {words}"
    named = [one["url"] for one in call["requests"] if one["method"] is None and one["url"] != "*"]
    is_unsaid = in_full or not any(one["does"] in ("fetch", "send") for one in effects)
    urls = f"named {listing((shorten(url, 100) for url in named), most)}" if named and is_unsaid else ""
    return "; ".join(filter(None, (listing(sent, most), words, urls))) or listing(call.get("programs", ()), most)


def _request(request: Request, with_host: bool) -> str:
    method, url = request["method"] or "", request["url"]
    return shorten(f"{method} {url}", 300) if with_host else shorten(short_request(method, url), 100)


def call_name(call: CallMembers) -> str:
    """Write a call's tool, followed by its arguments if they were asked for."""
    return with_arguments(call["tool"] or "(unnamed)", call.get("arguments"))


def with_arguments(name: str, arguments: Any) -> str:
    """Write a name, followed by any arguments."""
    if type(arguments) is dict:
        return " ".join((name, *(f"{key}={_value(value)}" for key, value in arguments.items())))
    return name if arguments is None else f"{name} {_value(arguments)}"


def _value(value: Any) -> str:
    return shorten(value if type(value) is str else json.dumps(value, ensure_ascii=False), 200)


def call_result(call: CallMembers) -> str:
    """Say in a word or two what came of a call."""
    statuses = dict.fromkeys(f"HTTP {request['http_status']}" for request in call["requests"] if request["http_status"])
    if call["outcome"] == "unknown":
        return f"UNKNOWN ({listing(statuses, 3)})" if statuses else "UNKNOWN"
    if denier := call.get("denied_by"):
        return f"denied by {denier}"
    return listing(statuses, 3) or ("error" if call.get("error") else call["outcome"])


def token_parts(tokens: TokenParts) -> dict[str, int]:
    """Return the parts of a run's tokens, under the words for each."""
    return {
        "input": tokens["input"],
        "output": tokens["output"],
        "read from the cache": tokens["cache_read"],
        "written to it": tokens["cache_write"],
    }
