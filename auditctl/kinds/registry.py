"""Every kind, by name. A kind's code is imported when it is first needed."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

from auditctl.kinds import marks
from auditctl.model.errors import UsageError
from auditctl.model.rules import DECLARED, Rule
from auditctl.wording import suggestion

if TYPE_CHECKING:
    from auditctl.config.context import Context, Outcome
    from auditctl.evidence.source import Source
    from auditctl.model.findings import Findings
    from auditctl.model.report import Result
    from auditctl.model.views import View
    from auditctl.validators.shapes import Record

    Check = Callable[[Source, Context, Findings], Outcome]


class Kind(NamedTuple):
    """`folder` has the modules `rules`, `check` and `view`, the last two with a function named for the kind. A kind
    with a section in the policy also has `gate`, which declares its `SECTION`."""

    name: str
    folder: str
    claims: Callable[[Any], object] | None = None  # whether a JSON value is of this kind
    signed: bool = False
    gated: bool = False

    def _module(self, name: str) -> Any:
        return _load(f"auditctl.kinds.{self.folder}.{name}")

    @property
    def check(self) -> Check:
        function: Check = getattr(self._module("check"), f"check_{self.name}")
        return function

    def view(self, result: Result) -> View:
        view: View = getattr(self._module("view"), f"view_{self.name}")(result)
        return view

    def load_rules(self) -> None:
        self._module("rules")


_load = cache(import_module)

KINDS = {
    kind.name: kind
    for kind in (
        Kind("journal", "journal", signed=True, gated=True),
        Kind("projection", "projection", marks.is_projection, gated=True),
        Kind("package", "package"),
        Kind("capsule", "capsule", marks.is_capsule, signed=True, gated=True),
        Kind("catalog", "catalog", marks.is_catalog, gated=True),
        Kind("portfolio", "portfolio", marks.portfolio_form),
        Kind("backend", "portfolio"),
        Kind("receipt", "receipt", marks.receipt_form),
        Kind("routing", "routing", marks.routing_form),
    )
}


def policy_sections() -> dict[str, Record]:
    return {name: kind._module("gate").SECTION for name, kind in KINDS.items() if kind.gated}


def all_rules() -> list[Rule]:
    """Those of no kind first, then kind by kind."""
    for kind in KINDS.values():
        kind.load_rules()
    order = ["input", "trust", "policy", *KINDS]
    return sorted(DECLARED.values(), key=lambda rule: (order.index(rule.code.partition("/")[0]), rule.code))


def find_rule(code: str) -> Rule | None:
    if kind := KINDS.get(code.partition("/")[0]):
        kind.load_rules()
    return DECLARED.get(code)


def require_rule(code: str) -> Rule:
    if rule := find_rule(code):
        return rule
    raise UsageError(f"there is no finding code '{code}'.{suggestion(code, (rule.code for rule in all_rules()))}")


def check_waivable(code: str) -> None:
    rule = require_rule(code)
    if not rule.waivable:
        raise UsageError(
            f"{code} has the level {rule.level}; only findings of level attention or warning, and trust/unsigned, "
            "can be waived"
        )
