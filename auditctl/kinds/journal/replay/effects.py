"""Pairs the start of each effect with its finish."""

from auditctl.kinds.journal import rules
from auditctl.kinds.journal.read.records import Break

# These only cost tokens. Every other kind is a side effect, which a retry would repeat.
INFERENCES = frozenset(("inference", "direct_inference", "shared_inference"))
NOUNS = {
    "tool_dispatch": "tool",
    "network_request": "request",
    "file_publication": "file",
    "delegation": "delegation",
    "response_delivery": "delivery",
    **dict.fromkeys(INFERENCES, "model call"),
}


class Effect:
    """Something that a run did outside itself, such as a request or a model call.

    `start` and `finish` are sequence numbers. `text` is the recorded error, which only --show-text prints.
    """

    __slots__ = ("finish", "http_status", "id", "kind", "label", "method", "recorded", "start", "text", "url")

    def __init__(self, kind: str, id: str, start: int, label: str | None) -> None:
        self.kind, self.id, self.start, self.label = kind, id, start, label
        self.finish: int | None = None
        self.recorded = False
        self.http_status: int | None = None
        self.text: str | None = None
        self.method: str | None = None  # of a request, whose label is the method and the printable part of the URL
        self.url: str | None = None

    @property
    def outcome(self) -> str:
        """Whether a result was recorded, in the words of the report."""
        return "result_recorded" if self.recorded else "unknown"


class Effects:
    """The effects of one run. Each is known by a tuple that starts with its kind and ends with its id."""

    def __init__(self) -> None:
        self.all: list[Effect] = []
        self._known: dict[tuple[str, ...], Effect] = {}

    def start(self, identity: tuple[str, ...], sequence: int, label: str | None) -> Effect:
        """Record the start of an effect, or raise Break if it had already started."""
        earlier = self._known.get(identity)
        # The model picks a delegation's call id, and some models repeat them.
        if earlier and not (earlier.kind == "delegation" and earlier.finish is not None):
            raise Break(rules.EFFECT, f"this {earlier.kind} had already started, in record {earlier.start + 1}")
        effect = self._known[identity] = Effect(identity[0], identity[-1], sequence, label)
        self.all.append(effect)
        return effect

    def finish(self, identity: tuple[str, ...], sequence: int, recorded: bool, text: str | None = None) -> Effect:
        """Record the end of an effect, or raise Break if it never started or had already finished."""
        effect = self._known.get(identity)
        if effect is None:
            raise Break(rules.EFFECT, f"a {identity[0]} finishes that never started")
        if effect.finish is not None:
            raise Break(rules.EFFECT, f"this {effect.kind} had already finished, in record {effect.finish + 1}")
        effect.finish, effect.recorded, effect.text = sequence, recorded, text
        return effect
