"""The formats `json` and `jsonl`."""

import math
from collections.abc import Iterator
from typing import Any

import orjson

from auditctl.model.report import Report, Result
from auditctl.reporters.inert import inert_json

_AT_ONCE = 100


def dump(value: Any, *, indent: bool = True) -> str:
    """Return a value as JSON text with a final line end. Hidden characters are written as escapes."""
    try:
        text = orjson.dumps(value, option=orjson.OPT_INDENT_2 if indent else 0).decode()
    except TypeError:  # a lone surrogate, a very long integer or deep nesting
        import json

        layout: dict[str, Any] = {"indent": 2} if indent else {"separators": (",", ":")}
        text = json.dumps(_finite(value), ensure_ascii=False, **layout)
    return inert_json(text) + "\n"


def _finite(value: Any) -> Any:
    if isinstance(value, dict):
        return dict(zip(value, map(_finite, value.values()), strict=True))
    if isinstance(value, list | tuple):
        return list(map(_finite, value))
    return None if isinstance(value, float) and not math.isfinite(value) else value


def as_json(report: Report) -> Iterator[str]:
    """Yield the whole report as one JSON document. A long list comes in pieces, so that it is never held whole."""
    for number, (name, value) in enumerate(report.to_json().items()):
        yield ",\n" if number else "{\n"
        if not isinstance(value, list) or len(value) <= _AT_ONCE:
            yield dump({name: value})[len("{\n") : -len("\n}\n")]
            continue
        opening = f'{{\n  "{name}": [\n'
        for start in range(0, len(value), _AT_ONCE):
            items = dump({name: value[start : start + _AT_ONCE]})[len(opening) : -len("\n  ]\n}\n")]
            yield (",\n" if start else opening[len("{\n") :]) + items
        yield "\n  ]"
    yield "\n}\n"


def as_jsonl(report: Report) -> Iterator[str]:
    """Yield the report with one result on each line, in pieces, so that a large one is never held whole.

    If the report lists runs, calls or risks, each result has those of its file.
    """
    names = [name for name in ("runs", "calls", "risks") if name in report.answers]
    listed: dict[str, dict[str, list[Any]]] = {name: {} for name in names}
    for name, by_path in listed.items():
        for row in report.answers[name]:
            by_path.setdefault(row["path"], []).append(row)

    def line(result: Result) -> str:
        own = {name: by_path.pop(result.path, []) for name, by_path in listed.items()}
        return dump(result.to_json() | own, indent=False)

    for start in range(0, len(report.results), _AT_ONCE):
        yield "".join(map(line, report.results[start : start + _AT_ONCE]))
