"""Digests, identifiers and edits for the simulators."""

import copy
import hashlib
import json
import uuid

DROP = Ellipsis  # in an edit, it removes the member
NOON = 1_800_014_400_000  # 2027-01-15T12:00:00Z


def compact(value):
    """Equals each producer's canonical form for ASCII names and plain decimals, which is all that is simulated."""
    return json.dumps(value, ensure_ascii=False, sort_keys=True, separators=(",", ":")).encode(
        "utf-8", "backslashreplace"
    )


def pretty(value):
    return json.dumps(value, indent=2).encode() + b"\n"


def sha(data):
    return hashlib.sha256(data if isinstance(data, bytes) else compact(data)).hexdigest()


def digest(value):
    return "sha256:" + sha(value)


def uid(*parts):
    return str(uuid.uuid5(uuid.NAMESPACE_OID, repr(parts)))


def without(value, *names):
    return {name: member for name, member in value.items() if name not in names}


def edited(document, edits):
    """A copy with each pointer set to its value, or to what a function makes of the old one. `-` appends."""
    document = copy.deepcopy(document)
    for pointer, value in edits.items():
        *way, last = (step.replace("~1", "/") for step in pointer.split("/")[1:])
        holder = document
        for step in way:
            holder = holder[int(step) if isinstance(holder, list) else step]
        if last == "-":
            holder.append(value)
            continue
        key = int(last) if isinstance(holder, list) else last
        if value is DROP:
            del holder[key]
        else:
            holder[key] = value(holder[key]) if callable(value) else value
    return document
