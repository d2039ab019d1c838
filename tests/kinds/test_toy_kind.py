"""A new kind needs only a detector and a Kind. This one gets everything else from the core."""

import gzip
from dataclasses import replace
from typing import Annotated, TypedDict

import jsonschema
import pytest

from auditctl.config.drafting import Learned
from auditctl.kinds.base import CrossChecked, HasSection, Kind, Outcome
from auditctl.kinds.detector import Detector, Signs
from auditctl.kinds.registry import KINDS
from auditctl.model import rules
from auditctl.model.views import Fields, View
from auditctl.validators.shapes import Omissible, closed, integer, record
from tests.cli.test_commands import FORMATS
from tests.harness import A_SECRET, SIGNED, save


class TicketFacts(TypedDict):
    """The facts of a ticket."""

    number: Annotated[int, "Its number."]
    seats: int
    holder: str


class TicketKind(Kind, HasSection, CrossChecked):
    section = closed(max_seats=Omissible(integer(0)))

    def __init__(self):
        declare = rules.Rules("ticket")
        self.malformed = declare.error("shape", "The ticket is malformed.", "Get it again.")
        self.twice = declare.attention("twice", "Two tickets have one number.", "Cancel one.")
        self.too_many = rules.Rules("policy").attention("seats", "The ticket has too many seats.", "Split it.")

    def check(self, source, context, out):
        ticket = source.json().value
        is_sound = out.add_faults(self.malformed, record(ticket=integer(1), seats=integer(1)).faults(ticket))
        return Outcome(ticket if is_sound else None)

    def gate(self, model, demands, context, out):
        if model["seats"] > demands["max_seats"]:
            out.add(self.too_many, f"it has {model['seats']} seats", ("seats",))

    def facts(self, model, context):
        return {"number": model["ticket"], "seats": model["seats"], "holder": model.get("holder", "nobody")}

    def learn(self, results, runs):
        return Learned()

    def across(self, results, context, out):
        numbers = [result.facts.get("number") for result in results]
        for result, number in zip(results, numbers, strict=True):
            if numbers.count(number) > 1:
                out.on(result).add(self.twice, f"another ticket has the number {number}")

    def view(self, facts, result):
        return View(f"admits {facts['seats']}", [Fields([("Holder", facts["holder"])])])


def is_ticket(value):
    return isinstance(value, dict) and "ticket" in value


TICKET = Detector("ticket", "a box office", f"{__name__}:TicketKind", f"{__name__}:TicketFacts", Signs(json=is_ticket))


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    declared = set(rules.DECLARED)
    monkeypatch.setitem(KINDS, "ticket", replace(TICKET))
    save("in/a.json", {"ticket": 1, "seats": 2, "holder": f"key {A_SECRET}"})
    save("in/deeper/b.json.gz", gzip.compress(b'{"ticket": 2, "seats": 9}'))
    save("policy.toml", "version = 1\n[ticket]\nmax_seats = 4\n")
    yield
    for code in rules.DECLARED.keys() - declared:
        if code.startswith("ticket/") or code == "policy/seats":
            del rules.DECLARED[code]


def test_it_is_searched_for_masked_and_held_to_its_schema(auditctl):
    ran = auditctl.json("inspect", "in", "--kind", "ticket")
    assert (ran.code, [result["kind"] for result in ran.report["results"]]) == (0, ["ticket", "ticket"])
    assert ran.facts == {"number": 1, "seats": 2, "holder": "key [masked]"}
    schema, report = auditctl("schema").report, ran.report
    jsonschema.validate(report, schema)
    report["results"][0]["facts"]["seats"] = "two"
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(report, schema)


def test_its_faults_decide_the_verdict_and_are_explained(auditctl):
    assert auditctl.json("inspect", save("bad.json", {"ticket": 0, "seats": 1})).codes == ["ticket/shape"]
    assert auditctl.json("inspect", "in", *SIGNED).codes == ["trust/unsigned"] * 2
    assert "Cancel one." in auditctl("explain", "ticket/twice").out
    assert "ticket (a box office)" in auditctl("--help").flat


def test_the_policy_gates_it_and_waivers_lift_that(auditctl):
    assert auditctl.json("inspect", "in", "--policy", "policy.toml").codes == ["policy/seats"]
    assert auditctl("inspect", "in", "--policy", "policy.toml", "--allow", "policy/seats").code == 0
    waiver = '[[waiver]]\ncode = "policy/seats"\npath = "*/b.*"\nreason = "a group"\nexpires = 2999-01-01\n'
    waiving = save("waiving.toml", "version = 1\n[ticket]\nmax_seats = 4\n" + waiver)
    assert auditctl("inspect", "in", "--policy", waiving).code == 0
    assert "policy/required" in auditctl.json("inspect", "absent", "--policy", "policy.toml").codes
    assert auditctl("inspect", "in", "--policy", save("typo.toml", "version = 1\n[ticket]\nmax_seat = 4")).code == 64


@pytest.mark.parametrize("form", FORMATS)
def test_every_format_shows_it(auditctl, form):
    ran = auditctl("inspect", "in", "--policy", "policy.toml", "--format", form)
    assert (ran.code, "it has 9 seats" in ran.flat, A_SECRET in ran.out) == (2, True, False)


def test_merge_runs_its_check_across_shares(auditctl):
    save("in/deeper/b.json.gz", {"ticket": 1, "seats": 1})
    for index in (1, 2):
        assert auditctl.json("inspect", "in", "--shard", f"{index}/2", "--output", f"{index}.json").code == 0
    merged = auditctl.json("merge", "1.json", "2.json")
    assert (merged.codes, merged) == (["ticket/twice"] * 2, auditctl.json("inspect", "in"))
    assert "admits 2" in auditctl("merge", "1.json", "2.json").out
