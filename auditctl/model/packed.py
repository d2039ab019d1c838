"""Keeps the facts of a result as bytes, so that tens of thousands of results fit in memory."""

import pickle
import zlib
from dataclasses import fields
from functools import lru_cache
from typing import Any

from auditctl.model.report import Result


@lru_cache(maxsize=4)
def _unpacked(data: bytes) -> dict[str, Any]:
    facts: dict[str, Any] = pickle.loads(zlib.decompress(data))
    return facts


class PackedResult(Result):
    """A result whose facts are unpacked when they are read. They must not be changed."""

    __slots__ = ("_packed",)
    _packed: bytes

    @property
    def facts(self) -> dict[str, Any]:
        """What the evidence says."""
        return _unpacked(self._packed)

    @facts.setter
    def facts(self, facts: dict[str, Any] | bytes) -> None:
        data = facts if isinstance(facts, bytes) else zlib.compress(pickle.dumps(facts), level=1)
        object.__setattr__(self, "_packed", data)

    def __reduce__(self) -> tuple[Any, ...]:
        return PackedResult, tuple(self._packed if name == "facts" else getattr(self, name) for name in _FIELDS)


_FIELDS = [declared.name for declared in fields(Result)]


def packed(result: Result) -> Result:
    """Return the same result with its facts packed."""
    return PackedResult(*(getattr(result, name) for name in _FIELDS))
