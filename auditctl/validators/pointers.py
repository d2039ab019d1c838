"""Places inside a JSON value."""

from collections.abc import Iterator
from typing import Any

from auditctl.text.secrets import assigns_secret, find_secret, suspicion

Json = dict[str, Any]  # an object from evidence, whose members are only known once a shape has been checked
Path = tuple[str | int, ...]


def pointer(path: Path) -> str:
    """Return a path as an RFC 6901 pointer."""
    return "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in path)


def containers(root: Any) -> Iterator[tuple[list[str | int], Any]]:
    """Each object and array in document order, with its path. The path is reused: copy it to keep it."""
    if type(root) not in (dict, list):
        return
    path: list[str | int] = []
    yield path, root
    stack = [children(root)]
    while stack:
        for step, value in stack[-1]:
            if type(value) is dict or type(value) is list:
                path.append(step)
                yield path, value
                stack.append(children(value))
                break
        else:
            stack.pop()
            del path[-1:]


def children(container: Any) -> Iterator[tuple[str | int, Any]]:
    """Return the names and values of an object, or the indices and items of an array."""
    return iter(container.items()) if type(container) is dict else enumerate(container)


def secrets_in(root: Any) -> Iterator[tuple[Path, str]]:
    """The place of each string or member name that has a secret, and the name of its shape."""
    suspect = suspicion(root)
    if suspect is None:
        return
    if type(root) is str and (shape := find_secret(root)):
        yield (), shape
    for path, container in containers(root):
        for step, value in children(container):
            shape = find_secret(value) if type(value) is str and suspect(value) else None
            if type(step) is str and suspect(step):
                assigned = type(value) is str and assigns_secret(step, value)
                shape = shape or find_secret(step) or ("an assigned secret" if assigned else None)
            if shape:
                yield (*path, step), shape


def dig(value: Any, *names: str) -> Any:
    """The value under these member names, or None where the way is not all objects."""
    for name in names:
        if type(value) is not dict:
            return None
        value = value.get(name)
    return value


def dig_text(value: Any, *names: str) -> str | None:
    """Return the string under these member names, or None if anything else is there."""
    found = dig(value, *names)
    return found if type(found) is str else None


def dig_objects(value: Any, *names: str) -> list[dict[str, Any]]:
    """The objects in the array under these member names."""
    found = dig(value, *names)
    return [item for item in found if type(item) is dict] if type(found) is list else []
