"""A small fleet: three days of runs in three projects, and a queue of customers' packages."""

from tests.producers import package
from tests.producers.common import NOON
from tests.producers.journal import Journal

HOUR = 3_600_000
SHOP = "https://shop.example.com"


def _start(number):
    return NOON - 48 * HOUR + number * 7 * HOUR + number * 61_000


def support(number):
    run = Journal("support", number, start_ms=_start(number)).think(700 + 90 * number)
    run.call("get_order", f"GET {SHOP}/orders/{1000 + number}").think(1100)
    if number == 3:
        return run.call("refund", f"POST {SHOP}/refunds", approver="Duty manager", crash=True)
    if number == 5:
        run.deny("delete_order")
    if number % 2 == 0:
        run.call("refund", f"POST {SHOP}/refunds", approver="Duty manager")
    return run.think(1300).end()


def triage(number):
    run = Journal("triage", number, start_ms=_start(number) + HOUR).think(500, model="example-small")
    if number in (2, 6):
        return run.call("get_ticket", "GET https://desk.example.com/tickets/7", 503, error="unavailable").end(
            "UnconfirmedEffects"
        )
    run.call("get_ticket", f"GET https://desk.example.com/tickets/{number}").think(650, model="example-small")
    return run.end("MaxIterations" if number == 4 else "Completed")


def research(number):
    lead = Journal("planner", number + 1, start_ms=_start(number * 3) + 2 * HOUR).think(1500)
    child = lead.delegate("researcher", approved=True).call("search", "GET https://search.example.org/q")
    lead.think(1900, 800, run=child).think(1700, 600, run=child)
    return [lead.think(1200).end(), child.end()]


def projects():
    return {
        "shop": [support(number) for number in range(8)],
        "helpdesk": [triage(number) for number in range(8)],
        "research": [run for number in range(3) for run in research(number)],
    }


def runs():
    """The journals by their paths, and the claim of the run that crashed."""
    files = {
        f"{name}/.symbiont/governed/{run.file_name}": run.data() for name, own in projects().items() for run in own
    }
    crashed = support(3)
    return files | {f"shop/.symbiont/invocations/{crashed.claim_hash}.jsonl": crashed.claim()}


def tickets():
    endings = {
        "T4101": ("submitted",),
        "T4102": ("submitted", package.TIMEOUT),
        "T4103": (package.TIMEOUT,),
        "T4104": ("submitted", {"reason": "no_progress", "progress_reason": "repeated_tool_error"}),
        "T4105": ("submitted", None),
    }
    sealed = {name: package.sealed(package.session(None, turns)) for name, turns in endings.items()}
    sealed["T4106"] = sealed["T4102"]
    sealed["T4107"] = {**sealed["T4103"], "notes.txt": b"added by the customer"}
    return {f"{name}.zip": package.zipped(members) for name, members in sealed.items()}
