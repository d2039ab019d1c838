"""The replay of a token budget, one rule at a time. Every journal here is signed with the real key."""

import pytest

from tests.harness import check, codes
from tests.producers.common import uid
from tests.producers.journal import Journal

NIL = "00000000-0000-0000-0000-000000000000"
LARGEST = 2**32 - 1


class Budget(Journal):
    """A run whose reservations and settlements are given one by one."""

    def __init__(self, limit=1000):
        super().__init__(limit=limit)
        self.limit = limit

    def reserve(self, name, tokens_in=60, tokens_out=40, below=(), **changes):
        """`below` has the number and limit of each scope under the root, from the top down."""
        ancestors = [{"scope": 0, "parent": None, "limit": self.limit}]
        for scope, limit in below:
            ancestors.insert(0, {"scope": scope, "parent": ancestors[0]["scope"], "limit": limit})
        reservation = {"id": uid(name), "root_id": self.root_id, "agent_id": self.agent_id, "ancestors": ancestors}
        reservation |= {"input_tokens": tokens_in, "output_tokens": tokens_out, "iteration": 0, "request_bytes": 1}
        reservation |= {"provider": "p", "model": "m", "request_hash": "h"}
        return self.add("BudgetReservationStarted", reservation=reservation | changes)

    def settle(self, name, prompt=50, completion=20, total=None, outcome="confirmed", root_id=None):
        total = prompt + completion if total is None else total
        usage = {"prompt_tokens": prompt, "completion_tokens": completion, "total_tokens": total}
        about = {"root_id": root_id or self.root_id, "reservation_id": uid(name)}
        return self.add("BudgetReservationFinished", usage=usage, outcome=outcome, **about)


def opened_as(**body):
    run = Budget()
    run.entries[1]["event"] = body
    return run


def scope(number, parent, limit):
    return {"scope": number, "parent": parent, "limit": limit}


BROKEN = {
    "opened twice": Budget().add("BudgetOpened", root_id=uid("again"), limit=1),
    "opened with no id": opened_as(BudgetOpened={"root_id": NIL, "limit": 1}),
    "never opened": opened_as(StepLimitReached={}).reserve("a"),
    "reservation with no id": Budget().reserve("a", id=NIL),
    "no output tokens": Budget().reserve("a", 60, 0),
    "amount past 32 bits": Budget(LARGEST).reserve("a", LARGEST, 1),
    "one more than the limit": Budget().reserve("a", 961),
    "one more than is not reserved": Budget().reserve("a").reserve("b", 861),
    "one more than is not used": Budget().reserve("a").settle("a").reserve("b", 891),
    "one more than is not uncertain": Budget().reserve("a").settle("a", 0, 0, outcome="unknown").reserve("b", 861),
    "anything after an overrun": Budget().reserve("a").settle("a", 10, 41, outcome="exceeded").reserve("b", 0, 1),
    "more than a child's limit": Budget().reserve("a", below=[(1, 99)]),
    "no ancestors": Budget().reserve("a", ancestors=[]),
    "another root scope": Budget().reserve("a", ancestors=[scope(1, None, 1000)]),
    "a parent that is not next": Budget().reserve("a", ancestors=[scope(2, 1, 500), scope(0, None, 1000)]),
    "a scope past the last": Budget().reserve("a", below=[(4096, 500)]),
    "a limit above the parent's": Budget().reserve("a", below=[(1, 1001)]),
    "a limit above the nearest parent's": Budget().reserve("a", below=[(1, 900), (2, 500), (3, 501)]),
    "a scope that moves": Budget().reserve("a", below=[(1, 500), (2, 500)]).reserve("b", below=[(2, 500)]),
    "a limit that changes": Budget().reserve("a", below=[(1, 500)]).reserve("b", below=[(1, 400)]),
    "settled in another budget": Budget().reserve("a").settle("a", root_id=uid("other")),
    "a total below its parts": Budget().reserve("a").settle("a", 50, 20, 69),
    "a total above the amount": Budget().reserve("a").settle("a", 61, 40),
    "more output than reserved": Budget().reserve("a").settle("a", 10, 41),
    "no usage, but confirmed": Budget().reserve("a").settle("a", 0, 0),
    "only a prompt, but unknown": Budget().reserve("a").settle("a", 1, 0, 0, "unknown"),
    "only a completion, but unknown": Budget().reserve("a").settle("a", 0, 1, 0, "unknown"),
    "only a total, but unknown": Budget().reserve("a").settle("a", 0, 0, 1, "unknown"),
}
SOUND = {
    "exactly the limit": Budget().reserve("a", 960).settle("a", 960, 40),
    "exactly what is left": Budget().reserve("a").settle("a").reserve("b", 890).settle("b"),
    "the largest amount": Budget(LARGEST).reserve("a", LARGEST - 40).settle("a"),
    "the last scope, with its parent's limit": Budget().reserve("a", below=[(4095, 1000)]).settle("a"),
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_ledger_that_does_not_add_up_breaks_at_its_last_record(name):
    run = BROKEN[name]
    result = check(run.data())
    assert (codes(result), result.facts["break_line"]) == ({"ledger"}, len(run.entries))


@pytest.mark.parametrize("name", SOUND)
def test_a_ledger_at_its_bounds_is_sound(name):
    assert codes(check(SOUND[name].data())) == {"no-end"}


def test_each_scope_is_charged_for_its_descendants():
    run = Budget().reserve("a", below=[(1, 900), (2, 800)]).settle("a").reserve("b", 500).settle("b", 400, 30, 440)
    run.reserve("c", below=[(1, 900)]).settle("c", 0, 0, outcome="unknown").reserve("d", 10, 5)
    facts = check(run.data()).facts
    states = [(*one["usage"].values(), one["uncertain_tokens"], one["available_tokens"]) for one in facts["ledger"]]
    assert states == [(450, 50, 510, 115, 375), (50, 20, 70, 100, 375), (50, 20, 70, 0, 375)]
    assert [(one["exceeded"], one["reserved_tokens"]) for one in facts["ledger"]] == [(False, 0)] * 3
    assert facts["tokens"] == {"used": 510, "uncertain": 115}
    assert facts["models"] == {"m": {"prompt_tokens": 450, "completion_tokens": 50, "total_tokens": 510}}


def test_an_overrun_is_charged_in_full_and_closes_every_scope():
    run = Budget().reserve("a", below=[(1, 500)]).settle("a").reserve("b").settle("b", 90, 30, 5, "exceeded")
    result = check(run.end().data())
    assert (codes(result), result.facts["tokens"]["used"]) == ({"budget-exceeded"}, 190)
    assert [(one["exceeded"], one["available_tokens"]) for one in result.facts["ledger"]] == [(True, 0)] * 2
