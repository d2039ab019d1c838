"""Works out what tokens cost, from a price list in LiteLLM's form."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from auditctl.evidence import limits
from auditctl.evidence.jsontext import parse_json
from auditctl.evidence.settings import read_setting
from auditctl.model.errors import Unreadable, UsageError
from auditctl.runs.accounts import Account
from auditctl.runs.model import Tokens, Usage
from auditctl.validators.shapes import OBJECT, Maybe, each, number, record

_PRICE = number(0, 1_000_000)
_ENTRY = record(
    **each(_PRICE, "input_cost_per_token output_cost_per_token"),
    **each(Maybe(_PRICE), "cache_read_input_token_cost cache_creation_input_token_cost"),
)


class Price(NamedTuple):
    """What one token of each sort costs on one model."""

    input: float
    output: float
    cache_read: float
    cache_write: float

    def of(self, tokens: Tokens) -> float:
        """Return the cost of the used tokens. Those that are in none of the parts, such as reasoning, are output."""
        output = max(tokens.used - tokens.input - tokens.cache_read - tokens.cache_write, tokens.output)
        cached = tokens.cache_read * self.cache_read + tokens.cache_write * self.cache_write
        return tokens.input * self.input + output * self.output + cached


Prices = Mapping[str, Price]


def load_prices(path: str) -> Prices:
    """Read a price list, or raise UsageError. An entry that does not price tokens is passed over."""
    try:
        document = parse_json(read_setting(path, "the price list", limits.FILE_BYTES)).strict().value
    except Unreadable as refusal:
        raise UsageError(f"the price list {path} cannot be read: {refusal.message}") from None
    entries = document.items() if OBJECT.holds(document) else ()
    prices = {model: _price(entry) for model, entry in entries if _ENTRY.holds(entry)}
    if not prices:
        example = '{"MODEL": {"input_cost_per_token": 3e-06, "output_cost_per_token": 1.5e-05}}'
        raise UsageError(f"the price list {path} prices no model; it should read like {example}")
    return prices


def _price(entry: Mapping[str, float | None]) -> Price:
    def cost(name: str) -> float:
        # A cached token that has no price of its own costs what any input does, and is never free.
        own = entry.get(name)
        return (entry["input_cost_per_token"] or 0) if own is None else own

    names = "input_cost_per_token output_cost_per_token cache_read_input_token_cost cache_creation_input_token_cost"
    return Price(*map(cost, names.split()))


def cost_of(account: Account, spent: Iterable[Usage], prices: Prices) -> float | None:
    """Return the cost of some of a run's usage, or None if it is unrecorded or a model has no price."""
    if account.tokens is None:
        return None
    models = account.models
    only_model = models[0] if len(models) == 1 else None
    total = 0.0
    for usage in spent:
        if price := prices.get(usage.model or only_model or ""):
            total += price.of(usage.tokens)
        elif usage.model or any(usage.tokens):
            return None
    return round(total, 10)
