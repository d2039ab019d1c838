"""Counts the tokens of a Claude Code run, each response once."""

from typing import Any

from auditctl.kinds.transcript.builder import RunBuilder
from auditctl.kinds.transcript.values import text, tokens
from auditctl.runs.model import Rate, Tokens, Usage
from auditctl.validators.pointers import Json, dig, dig_objects

_USAGE = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
_MODEL_USAGE = ("inputTokens", "outputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")
# How full its usage is, that usage, its model, its time and its line.
_Response = tuple[tuple[int, int], Json, str | None, str | None, int | None]


class UsageReader:
    """The usage of one run. A stream's responses have only a placeholder for their output, so its totals count."""

    def __init__(self, run: RunBuilder) -> None:
        self._run = run
        self._responses: dict[object, _Response] = {}
        self._so_far: list[Usage] = []  # of the responses before the last end of a turn
        self._turns: list[Usage] = []
        self._by_model: list[Usage] = []
        self._before_restarts: list[Usage] = []

    def read_response(self, message: Json, line: int | None, time: str | None) -> None:
        """One response is written as a line for each of its blocks, and only the fullest has its true output."""
        model, usage = message.get("model"), message.get("usage")
        if model == "<synthetic>":  # the runtime's own line about a failure
            return
        model = self._run.note_model(model)
        if type(usage) is not dict:
            return
        identity, advice = text(message.get("id")), usage.get("iterations")
        fullness = self._run.count(usage.get("output_tokens")), len(advice) if type(advice) is list else 0
        known = self._responses.get(identity)
        if known is None or fullness > known[0]:
            self._responses[identity or object()] = fullness, usage, model, time, line

    def _of_responses(self) -> list[Usage]:
        found = []
        for key, (_, usage, model, time, line) in self._responses.items():
            identity = text(key)
            found.append(Usage(self._tokens(usage, _USAGE), model, time, line, None, identity, self._rate(usage)))
            for number, turn in enumerate(dig_objects(usage, "iterations")):
                if turn.get("type") == "advisor_message":  # the other sorts only break the usage down
                    advisor, own_id = self._run.note_model(turn.get("model")), identity and f"{identity}/{number}"
                    found.append(Usage(self._tokens(turn, _USAGE), advisor, time, line, None, own_id, self._rate(turn)))
        return found

    def read_totals(self, result: Json, line: int | None, time: str | None) -> None:
        """Read the totals that end a turn of a stream."""
        self._so_far += self._of_responses()
        self._responses.clear()
        if type(usage := result.get("usage")) is dict:
            rate = (self._rate(usage) or Rate())._replace(largest_input=self._largest_input(None))
            self._turns.append(Usage(self._tokens(usage, _USAGE), None, time, line, rate=rate))
        by_model = result["modelUsage"] if type(result.get("modelUsage")) is dict else {}
        totals = [self._of_model(key, usage, result, line, time) for key, usage in by_model.items()]
        used = sum(usage.tokens.used for usage in totals)
        if 0 < used < sum(usage.tokens.used for usage in self._by_model):
            self._before_restarts += self._by_model  # a running total that goes down has been started anew
        if used:
            self._by_model = totals

    def _of_model(self, key: str, usage: Any, result: Json, line: int | None, time: str | None) -> Usage:
        run = self._run
        model = run.note_model(key.removesuffix("[1m]"))
        own = [one for one in self._so_far if one.model == model]
        rates = [one.rate for one in own if one.rate] + [self._rate(result.get("usage")) if own else None]
        hour_cache_write, searches = run.counts(usage, "cacheCreationEphemeral1hInputTokens", "webSearchRequests")
        rate = Rate(
            hour_cache_write or sum(one.rate.hour_cache_write for one in own if one.rate),
            tuple(dict.fromkeys(name for rate in rates if rate for name in rate.surcharges)),
            searches=searches,
            largest_input=self._largest_input(model),
        )
        return Usage(self._tokens(usage, _MODEL_USAGE), model, time, line, rate=rate)

    def _largest_input(self, model: str | None) -> int:
        own = (one.tokens for one in self._so_far if model in (None, one.model))
        return max((amount.used - amount.output for amount in own), default=0)

    def _tokens(self, usage: Any, names: tuple[str, str, str, str]) -> Tokens:
        return tokens(*map(self._run.count, map(usage.get, names))) if type(usage) is dict else Tokens()

    def _rate(self, usage: Any) -> Rate | None:
        if type(usage) is not dict or not self._run.notes.is_priced:
            return None
        for_an_hour = self._run.count(dig(usage, "cache_creation", "ephemeral_1h_input_tokens"))
        searches = self._run.count(dig(usage, "server_tool_use", "web_search_requests"))
        surcharges = ("fast",) * (usage.get("speed") == "fast") + ("us",) * (usage.get("inference_geo") == "us")
        return Rate(for_an_hour, surcharges, None, searches) if for_an_hour or searches or surcharges else None

    def all(self) -> list[Usage]:
        """Return the run's usage, from the best source that it has."""
        if self._by_model:
            return [*self._before_restarts, *self._by_model]
        if any(usage.tokens.used for usage in self._turns):
            return self._turns
        return self._so_far + self._of_responses()
