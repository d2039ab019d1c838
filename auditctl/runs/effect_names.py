"""The names by which a policy or a filter speaks of effects: NAME, or NAME:PLACE."""

from collections.abc import Iterable

from auditctl.effects.model import ON_FILES, ON_REPOSITORIES, Does, Effect, Place
from auditctl.model.errors import UsageError
from auditctl.text.quoting import quote
from auditctl.text.wording import suggestion


def require_effect_names(where: str, entries: Iterable[str]) -> None:
    """Raise UsageError for an entry that no effect can match."""
    for entry in entries:
        name, colon, place = entry.partition(":")
        if name not in tuple(Does):
            hint = suggestion(name, Does) or f" The effects are {', '.join(Does)}."
            raise UsageError(f"{where}: {quote(entry)} names no effect.{hint}")
        if colon and name not in ON_FILES | ON_REPOSITORIES:
            raise UsageError(f"{where}: {quote(entry)} can match nothing, because '{name}' has no place")
        if colon and place not in tuple(Place):
            hint = suggestion(place, Place) or f" The places are {', '.join(Place)}."
            raise UsageError(f"{where}: {quote(entry)} names no place.{hint}")


def is_certainly(effect: Effect, entry: str) -> bool:
    """Whether an effect is what an entry names."""
    name, _, place = entry.partition(":")
    return effect.does == name and place in ("", effect.place)


def may_be(effect: Effect, entry: str) -> bool:
    """Whether it is that, or could be because its place is unknown."""
    return is_certainly(effect, entry) or (effect.place is Place.UNKNOWN and effect.does == entry.partition(":")[0])
