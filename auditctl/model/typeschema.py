"""Turns the TypedDicts that declare a kind's facts into JSON Schema."""

from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NotRequired, Union, get_args, get_origin, get_type_hints, is_typeddict

from auditctl.validators.pointers import Json

_SCALARS: dict[object, str] = {str: "string", int: "integer", float: "number", bool: "boolean", NoneType: "null"}


def schema_of(declared: Any, definitions: dict[str, Json]) -> Json:
    """Return the schema of a type. Each TypedDict is added to `definitions` under its name, and referred to.

    A member's description is the text in its `Annotated`, and a TypedDict's is its docstring.
    """
    origin, arguments = get_origin(declared), get_args(declared)
    if declared is Any:
        return {}
    if origin is NotRequired:
        return schema_of(arguments[0], definitions)
    if origin is Annotated:
        return {"description": arguments[1], **schema_of(arguments[0], definitions)}
    if origin is Literal:
        return {"enum": list(arguments)}
    if origin in (Union, UnionType):
        return {"anyOf": [schema_of(choice, definitions) for choice in arguments]}
    if origin is list:
        return {"type": "array", "items": schema_of(arguments[0], definitions)}
    if origin is dict:
        return {"type": "object", "additionalProperties": schema_of(arguments[1], definitions)}
    if is_typeddict(declared):
        definitions[declared.__name__] = _object_schema(declared, definitions)
        return {"$ref": f"#/$defs/{declared.__name__}"}
    return {"type": _SCALARS[declared]}


def _object_schema(declared: Any, definitions: dict[str, Json]) -> Json:
    members = get_type_hints(declared, include_extras=True)
    return {
        "description": " ".join(declared.__doc__.split()),
        "type": "object",
        "required": [name for name in members if name in declared.__required_keys__],
        "properties": {name: schema_of(member, definitions) for name, member in members.items()},
    }
