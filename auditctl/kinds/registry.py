"""Lists every kind of evidence. This is the only module of the core that names one."""

from __future__ import annotations

from collections.abc import Callable, Collection
from importlib import import_module
from typing import TYPE_CHECKING

from auditctl.config.context import Context
from auditctl.evidence.names import split_name
from auditctl.evidence.paths import portable
from auditctl.kinds.attestation.detect import ATTESTATION
from auditctl.kinds.base import HasSection
from auditctl.kinds.capsule.detect import CAPSULE
from auditctl.kinds.catalog.detect import CATALOG
from auditctl.kinds.continuity.detect import CONTINUITY
from auditctl.kinds.detector import Detector
from auditctl.kinds.journal.detect import JOURNAL
from auditctl.kinds.package.detect import PACKAGE
from auditctl.kinds.portfolio.detect import BACKEND, PORTFOLIO
from auditctl.kinds.projection.detect import PROJECTION
from auditctl.kinds.proof.detect import PROOF
from auditctl.kinds.receipt.detect import RECEIPT
from auditctl.kinds.routing.detect import ROUTING
from auditctl.kinds.transcript.detect import TRANSCRIPT
from auditctl.model.errors import UsageError
from auditctl.model.rules import DECLARED, Rule
from auditctl.text.wording import suggestion

if TYPE_CHECKING:
    from auditctl.evidence.source import Source
    from auditctl.validators.shapes import Record

# To add a kind, list its detector here. Help and the manual give the kinds in this order.
_DETECTORS = (
    JOURNAL,
    TRANSCRIPT,
    PROJECTION,
    PACKAGE,
    CAPSULE,
    PROOF,
    CONTINUITY,
    CATALOG,
    PORTFOLIO,
    BACKEND,
    RECEIPT,
    ROUTING,
    ATTESTATION,
)
KINDS = {detector.name: detector for detector in _DETECTORS}
_SEAL_RULES = "auditctl.model.sealrules"


def first_detector(test: Callable[[Detector], bool]) -> Detector | None:
    """Return the first detector that passes a test, if any does."""
    return next(filter(test, KINDS.values()), None)


def is_any_asked_for(context: Context) -> bool:
    """Whether a run asks for a kind that has no name of its own, and so could be in any archive."""
    return any(detector.how_to_ask and detector.is_asked_for(context) for detector in KINDS.values())


def named_by(source: Source) -> Detector | None:
    """Return the kind that a file is of by its name alone, or by the name of the file that it is a link to."""
    for file in dict.fromkeys((source, source.resolved())):
        name = split_name(file.name).bare
        for detector in KINDS.values():
            if detector.signs.name(name, file.folder_name):
                return detector
    return None


def is_named_as_evidence(path: str) -> bool:
    """Whether a path inside an archive has a name that only evidence has."""
    folder, _, name = path.lower().rpartition("/")
    name, folder = split_name(name).bare, folder.rpartition("/")[2]
    return any(detector.signs.name(name, lambda: folder) for detector in KINDS.values())


def companion_of(source: Source) -> Detector | None:
    """Return the kind that reads this file as a companion of its evidence."""
    return first_detector(lambda detector: detector.files.is_companion(source))


def is_private_key(path: str) -> bool:
    """Whether the path has a name under which some producer keeps its private key."""
    name = path.lower().replace("\\", "/").rpartition("/")[2]  # an archive made on Windows may keep its separators
    return any(detector.files.is_private_key(name) for detector in KINDS.values())


def is_never_sealed(path: str) -> bool:
    """Whether the path is that of a producer's key, secret or lock."""
    return is_private_key(path) or any(
        detector.files.is_never_sealed(portable(path).lower()) for detector in KINDS.values()
    )


def key_file_objection(name: str, text: str) -> str | None:
    """Say why no public key may be taken from a file, if any kind knows a reason."""
    objections = (detector.files.key_file_objection(name, text) for detector in KINDS.values())
    return next(filter(None, objections), None)


def policy_sections(names: Collection[str] | None = None) -> dict[str, Record]:
    """Return the shapes of the policy's sections. If all the given names are sections, only their kinds are loaded."""
    wanted = [detector for detector in KINDS.values() if names is None or detector.name in names]
    sections = {one.name: one.kind.section for one in wanted if isinstance(one.kind, HasSection)}
    if names is not None and len(sections) < len(names):
        return policy_sections()
    return sections


def _load(detector: Detector) -> None:
    import_module(detector.implementation.partition(":")[0])


def all_rules() -> list[Rule]:
    """Return every rule: first those of no kind, then those of each kind in turn."""
    import_module(_SEAL_RULES)
    for detector in KINDS.values():
        _load(detector)
    order = ["input", "trust", "policy", "seal", *KINDS]
    return sorted(DECLARED.values(), key=lambda rule: (order.index(rule.code.partition("/")[0]), rule.code))


def find_rule(code: str) -> Rule | None:
    """Return the rule with this code, loading no more kinds than it takes to find it."""
    if code.startswith("seal/"):
        import_module(_SEAL_RULES)
    owner = KINDS.get(code.partition("/")[0])
    for detector in [owner] if owner else KINDS.values():
        if code not in DECLARED:
            _load(detector)
    return DECLARED.get(code)


def require_rule(code: str) -> Rule:
    """Return the rule with this code, or raise UsageError with a suggestion."""
    if rule := find_rule(code):
        return rule
    hint = suggestion(code, (rule.code for rule in all_rules()))
    raise UsageError(f"there is no finding code '{code}'.{hint}")


def check_waivable(code: str) -> None:
    """Raise UsageError unless findings with this code may be waived."""
    rule = require_rule(code)
    if not rule.waivable:
        raise UsageError(
            f"{code} has the level {rule.level}; only findings of level attention or warning, and trust/unsigned, "
            "can be waived"
        )
