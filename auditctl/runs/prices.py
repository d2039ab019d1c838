"""Works out what tokens cost, from a price list in LiteLLM's form."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from auditctl.evidence import limits
from auditctl.evidence.jsontext import parse_json
from auditctl.evidence.settings import read_setting
from auditctl.model.errors import Unreadable, UsageError
from auditctl.runs.accounts import Account
from auditctl.runs.model import Rate, Usage
from auditctl.validators.pointers import Json, dig
from auditctl.validators.shapes import OBJECT, Maybe, each, number, record

_INPUT, _OUTPUT = "input_cost_per_token", "output_cost_per_token"
_CACHE_READ, _CACHE_WRITE = "cache_read_input_token_cost", "cache_creation_input_token_cost"
_HOUR_CACHE_WRITE = f"{_CACHE_WRITE}_above_1hr"
_PRICE = number(0, 1_000_000)
_ENTRY = record(**each(_PRICE, f"{_INPUT} {_OUTPUT}"), **each(Maybe(_PRICE), f"{_CACHE_READ} {_CACHE_WRITE}"))
_LONG_CONTEXT = re.compile(rf"{_INPUT}_above_([0-9]{{1,6}})k_tokens")
_USUAL = Rate()


class _Unpriced(Exception):
    """The usage shows a rate for which the list has no price."""


class Price:
    """What one model's tokens cost. The list has further members for dearer rates, named by a suffix."""

    def __init__(self, entry: Json) -> None:
        self._entry = entry
        matches = map(_LONG_CONTEXT.fullmatch, entry)
        self._thresholds = sorted((int(match[1]) for match in matches if match), reverse=True)

    def of(self, usage: Usage) -> float | None:
        """Return the cost of a usage, or None if it shows a rate that has no price."""
        try:
            return self._cost(usage, usage.rate or _USUAL)
        except _Unpriced:
            return None

    def _cost(self, usage: Usage, rate: Rate) -> float:
        tokens = usage.tokens
        all_input = tokens.input + tokens.cache_read + tokens.cache_write
        size = all_input if rate.largest_input is None else rate.largest_input
        suffix = next((f"_above_{limit}k_tokens" for limit in self._thresholds if size > limit * 1000), "")
        if suffix and rate.largest_input is not None:  # a sum does not say which of its tokens were the dearer ones
            raise _Unpriced
        suffix += f"_{rate.tier}" if rate.tier else ""
        for_an_hour = min(rate.hour_cache_write, tokens.cache_write)
        amounts = {
            _INPUT: tokens.input,
            _OUTPUT: max(tokens.used - all_input, tokens.output),  # with tokens that are in no part, such as reasoning
            _CACHE_READ: tokens.cache_read,
            _CACHE_WRITE: tokens.cache_write - for_an_hour,
            _HOUR_CACHE_WRITE: for_an_hour,
        }
        cost = sum(amount * self._per_token(name, suffix) for name, amount in amounts.items() if amount)
        for surcharge in rate.surcharges:
            cost *= _known(dig(self._entry, "provider_specific_entry", surcharge))
        if rate.searches:
            fee = self._entry.get("search_context_cost_per_query")
            cost += rate.searches * _known(dig(fee, "search_context_size_medium") if type(fee) is dict else fee)
        return cost

    def _per_token(self, name: str, suffix: str) -> float:
        # A cached token that has no price of its own costs what any input does, and is never free.
        if name in (_CACHE_READ, _CACHE_WRITE) and self._entry.get(name) is None:
            name = _INPUT
        return _known(self._entry.get(name + suffix))


def _known(price: Any) -> float:
    if not _PRICE.holds(price):
        raise _Unpriced
    return float(price)


Prices = Mapping[str, Price]


def load_prices(path: str) -> Prices:
    """Read a price list, or raise UsageError. An entry that does not price tokens is passed over."""
    try:
        document = parse_json(read_setting(path, "the price list", limits.FILE_BYTES)).strict().value
    except Unreadable as refusal:
        raise UsageError(f"the price list {path} cannot be read: {refusal.message}") from None
    entries = document.items() if OBJECT.holds(document) else ()
    prices = {model: Price(entry) for model, entry in entries if _ENTRY.holds(entry)}
    if not prices:
        example = '{"MODEL": {"input_cost_per_token": 3e-06, "output_cost_per_token": 1.5e-05}}'
        raise UsageError(f"the price list {path} prices no model; it should read like {example}")
    return prices


def cost_of(account: Account, spent: Iterable[Usage], prices: Prices) -> float | None:
    """Return the cost of some of a run's usage, or None if it is unrecorded or a model or a rate has no price."""
    if account.tokens is None:
        return None
    models = account.models
    only_model = models[0] if len(models) == 1 else None
    total = 0.0
    for usage in spent:
        price = prices.get(usage.model or only_model or "")
        cost = price.of(usage) if price else None
        if cost is None and (usage.model or any(usage.tokens)):
            return None
        total += cost or 0
    return round(total, 10)
